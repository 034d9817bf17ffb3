package verify

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// target returns an agent's committed settings in the folder that is checked.
func (r *run) target(agent agents.Agent) feature.Target {
	return feature.Target{Agent: agent, Host: r.files.site(r.Dir).Host, Scope: agents.Project}
}

// declaredValues checks that the manifest's servers, permissions and settings are in force.
func (r *run) declaredValues() {
	r.values = &feature.Files{Read: r.files.read}
	var earlier []rendered
	for _, agent := range r.manifest.Agents {
		if !r.declares(agent) {
			continue
		}
		t := r.target(agent)
		declarations := r.manifest.Render(t)
		for _, d := range declarations {
			if !r.values.HoldsAll(t, d.Values) {
				sharer := r.sharerOf(earlier, d.Values[0])
				if sharer == nil {
					r.drifted(agent, d)
					continue
				}
				message := fmt.Sprintf("%s shares this file with %s, and would need %s written in another way", agent.Info().Name, sharer.Info().Name, d.Spec)
				r.add(agent, entryIgnored, findings.Warning, r.valuePlace(d.Values[0].At), message, "give each agent a file of its own, or declare for both what they spell alike")
			}
			// What runs for a server at an address is a helper, which no declaration names.
			if server, ok := d.Spec.(feature.Server); ok && server.URL != "" && !server.Gateway {
				continue
			}
			for _, v := range d.Values {
				if !feature.Of(v.Kind).Values.InList {
					r.held = append(r.held, v.At)
				}
			}
		}
		earlier = append(earlier, rendered{t, declarations})
	}
}

// rendered is what the manifest declares for one agent.
type rendered struct {
	feature.Target
	declarations []manifest.Rendering
}

// sharerOf returns the earlier agent whose declared value is in the place of another's, or nil.
// Where agents share a file, apply writes a key as the first of them needs it.
func (r *run) sharerOf(earlier []rendered, v feature.Value) agents.Agent {
	if feature.Of(v.Kind).Values.InList {
		return nil
	}
	for _, other := range earlier {
		for _, d := range other.declarations {
			for _, theirs := range d.Values {
				if slices.Equal(theirs.At.Keys, v.At.Keys) && repo.RealPath(theirs.At.File) == repo.RealPath(v.At.File) && r.values.Holds(other.Target, theirs) {
					return other.Agent
				}
			}
		}
	}
	return nil
}

func (r *run) valuePlace(at agents.Location) findings.Place {
	position := r.values.Position(at)
	return r.place(at.File, position.Line, position.Column)
}

func (r *run) drifted(agent agents.Agent, d manifest.Rendering) {
	place := r.valuePlace(d.Values[0].At)
	message, fix := fmt.Sprintf("%s, which the manifest declares, is missing or differs", d.Spec), "run `vanzik apply`"
	if r.files.ignores(place.File) {
		message, fix = message+": git ignores this file, so teammates do not get it", "take the file out of .gitignore, and commit it"
	}
	r.add(agent, valueDrifted, findings.Error, place, message, fix)
}

// isDeclared reports whether a note is about a value that the manifest declares.
func (r *run) isDeclared(n agents.Note) bool {
	return slices.ContainsFunc(r.held, func(at agents.Location) bool {
		path := feature.PathOf(at.Keys)
		shared := min(len(path), len(n.Path))
		return at.File == n.File && shared > 0 && slices.Equal(path[:shared], n.Path[:shared])
	})
}

// teamHooks checks that the manifest's own hooks are in force.
func (r *run) teamHooks(p posture.Posture) {
	if !r.declares(p.Agent) || len(r.manifest.Hooks) == 0 {
		return
	}
	entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e posture.Entry) bool { return e.File.Scope != agents.Project })
	var hooks []install.Found
	for _, e := range entries {
		hooks = append(hooks, e.Found)
	}
	locked := manifest.Locked(r.manifest, p.Agent.Info().ID)
	file, _ := p.Agent.File(p.Host, agents.Project)
	for _, h := range r.manifest.HooksFor(p.Agent) {
		if err := r.manifest.Useless(p.Host, h); err != nil {
			r.add(p.Agent, manifestInvalid, findings.Error, r.place(r.manifest.File, h.Line, 0), err.Error(), "change the hook, or remove it")
		}
		wanted, _ := h.Entries(r.target(p.Agent))
		for _, want := range wanted {
			i := manifest.Match(p.Agent, h.TeamHook, want, hooks)
			if i < 0 {
				r.add(p.Agent, hookDrifted, findings.Error, r.hooksPlace(p, file), fmt.Sprintf("the manifest's hook `%s` is missing under %s", h.Command, want.Event), "run `vanzik apply`")
				continue
			}
			// A hook that was written by hand may have more fields than the manifest gives.
			e := entries[i]
			amended := feature.Amend(p.Agent.Layout(), e.Handler, want.Handler, slices.Contains(locked.Imported, e.Key))
			inForce := feature.Canonical(amended) == feature.Canonical(e.Handler)
			if locked.Wrote(e.Key) {
				inForce = isOneOf(p, e, wanted)
			}
			if !inForce {
				r.add(p.Agent, hookDrifted, findings.Error, r.entryPlace(e), fmt.Sprintf("the hook `%s` differs from the manifest's", h.Command), "run `vanzik apply`")
			}
		}
	}
}

// homeFolder captures a path to someone's home folder at the start of a word, and their name.
var homeFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s"'=(])((?:/home/|/Users/|(?:[A-Za-z]:|/mnt/[a-z]|/[a-z])[\\/]+Users[\\/]+)([\pL\pN][^\\/"']*)|/root)[\\/]`)
})

// otherHooks finds the faults in the committed hooks that are not Vanzik's.
func (r *run) otherHooks(p posture.Posture) {
	layout, name := p.Agent.Layout(), p.Agent.Info().Name
	for _, e := range p.Entries {
		if e.Kind != "" || e.File.Scope != agents.Project {
			continue
		}
		if m := homeFolder().FindStringSubmatch(e.Command); m != nil && !slices.Contains([]string{"linuxbrew", "Shared", "Public"}, m[2]) {
			r.add(p.Agent, hookHomePath, findings.Warning, r.entryPlace(e), fmt.Sprintf("the hook names %s, which teammates do not have", m[1]),
				"name the file from the project's folder, or from $HOME")
		}
		seconds := e.Timeout.Seconds()
		// Nobody means 30 ms or 5000 s, whereas 1800 s and 3600 s are round times.
		switch {
		case layout.TimeoutUnit == time.Millisecond && seconds > 0 && seconds < 1:
			r.add(p.Agent, hookTimeout, findings.Warning, r.entryPlace(e), fmt.Sprintf("the hook gets %v, since %s counts in milliseconds", e.Timeout, name),
				fmt.Sprintf("write %.0f for that many seconds", seconds*1e6))
		case layout.TimeoutUnit == time.Second && seconds >= 1000 && e.Timeout%(500*time.Second) == 0:
			r.add(p.Agent, hookTimeout, findings.Warning, r.entryPlace(e), fmt.Sprintf("the hook gets %v, since %s counts in seconds", e.Timeout, name),
				fmt.Sprintf("write %g for that many milliseconds", seconds/1000))
		}
	}
}
