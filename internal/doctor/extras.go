package doctor

import (
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// Lack is a hook that should come with another, and is missing or does not run.
type Lack struct {
	Hook    feature.Kind `json:"hook"`
	Message string       `json:"message"`
	Fix     string       `json:"fix"`
}

// lacks returns what a guard goes without. An entry in any scope does the job.
func lacks(p posture.Posture, g posture.Guard) []Lack {
	var all []Lack
	for _, row := range feature.Extras(p.Agent, g.Kind) {
		entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e posture.Entry) bool { return e.Kind != row.Kind })
		if len(entries) == 0 {
			command := feature.Of(g.Kind).Own.Install(p.Agent.Info().ID)
			if g.Scope != agents.User {
				command += " --scope " + string(g.Scope)
			}
			all = append(all, Lack{row.Kind, fmt.Sprintf("the %s hook is missing, so %s", row.Kind, row.Own.Without), "run `" + command + "`"})
			continue
		}
		notes := p.Stopping(posture.Guard{Kind: row.Kind, Entries: entries})
		isUntrusted := func(n agents.Note) bool { return n.Kind == agents.NotLoaded && p.Agent.Info().NeedsTrust }
		// Where the guard itself awaits review, one review serves both.
		if i := slices.IndexFunc(notes, isUntrusted); i >= 0 && len(p.Stopping(g)) == 0 {
			all = append(all, Lack{row.Kind, fmt.Sprintf("the %s hook is %s, so %s", row.Kind, notes[i].State, row.Own.Without), notes[i].Fix})
		}
	}
	return all
}
