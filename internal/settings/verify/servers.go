package verify

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// delivery is a variable, such as a token, that a server at an address receives.
type delivery struct{ variable, origin string }

// origin matches an address up to its path. A variable's default may hold slashes.
var origin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w+://)?(\$\{[^}]*\}|[^/?#])*`) })

func deliveries(s feature.Server) []delivery {
	if s.URL == "" {
		return nil
	}
	var all []delivery
	to := origin().FindString(s.URL)
	for _, text := range append(slices.Sorted(maps.Values(s.Headers)), s.URL) {
		variables, _ := agents.Variables(text)
		for _, v := range variables {
			isTheAddress := text == s.URL && v.String() == to
			if !isTheAddress {
				all = append(all, delivery{v.Name, to})
			}
		}
	}
	return all
}

// weakerServers finds the servers that have left the gateway, and the variables that go to another host.
// It reads the agents' files, so a declaration counts once it is applied, and is drift until then.
func (r *run) weakerServers() {
	row := feature.Of(feature.Servers)
	known, delivered := map[string]bool{}, map[delivery]bool{}
	gated := map[string][]feature.Server{}
	for _, agent := range registry.All() {
		for _, e := range r.base.values.Find(r.target(agent), row) {
			s := e.Specs[0].(feature.Server)
			known[s.Name] = true
			for _, d := range deliveries(s) {
				delivered[d] = true
			}
			if s.Gateway {
				gated[agent.Info().ID] = append(gated[agent.Info().ID], s)
			}
		}
	}
	for _, agent := range registry.All() {
		for _, e := range r.values.Find(r.target(agent), row) {
			s := e.Specs[0].(feature.Server)
			at := r.serverPlace(s.Name, e)
			isSame := func(old feature.Server) bool {
				return old.Name == s.Name || old.URL == s.URL && old.Command == s.Command && slices.Equal(old.Args, s.Args)
			}
			if !s.Gateway && slices.ContainsFunc(gated[agent.Info().ID], isSame) {
				r.add(agent, guardWeakened, findings.Error, at, fmt.Sprintf("%s no longer goes through the gateway, as it did in %s", s, r.Base), undoOrAccept)
			}
			for _, d := range deliveries(s) {
				if known[s.Name] && !delivered[d] { // A new server is plain to see, and a changed host is not.
					r.add(agent, permissionWidened, findings.Error, at, fmt.Sprintf("%s sends $%s to %s, which did not get it in %s", s, d.variable, d.origin, r.Base), undoOrAccept)
				}
			}
		}
	}
}

// serverPlace returns where a server is declared, or else where it is written.
func (r *run) serverPlace(name string, e feature.Existing) findings.Place {
	for _, d := range r.manifest.Values {
		// Another agent than the declared ones may read the same file.
		writesFile := func(agent agents.Agent) bool {
			at, _ := feature.Locate(r.target(agent), feature.Servers, e.At.Keys)
			return r.declares(agent) && d.Has(agent) && at.File == e.At.File
		}
		if s, ok := d.Spec.(feature.Server); ok && s.Name == name && slices.ContainsFunc(r.manifest.Agents, writesFile) {
			return r.place(r.manifest.File, d.Line, 0)
		}
	}
	return r.place(e.At.File, e.Line, e.Column)
}
