// Package manifest reads .vanzik.yaml, in which a team declares its agents'
// settings once for all of them, and plans the edits that put it in force.
package manifest

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// FileName is the manifest's name at the top of a project.
const FileName = ".vanzik.yaml"

// Manifest says what the agents' settings should hold.
type Manifest struct {
	File   string
	Agents []agents.Agent
	Scope  agents.Scope
	// Lines has the line of each top-level key that is written.
	Lines map[string]int

	// Own says which of Vanzik's own hooks are wanted.
	Own      map[feature.Kind]bool
	FailMode hookargs.Mode

	Hooks []Hook
	// Values are the servers, permissions and settings.
	Values []feature.Declaration
	// ServerKeys are the keys under mcp_servers, which need not be the servers' names.
	ServerKeys []string
	Accept     []Acceptance
}

// New returns a manifest in which every key has its default.
func New(file string) *Manifest {
	m := &Manifest{File: file, Scope: agents.Project, Lines: map[string]int{}, Own: map[feature.Kind]bool{}, FailMode: hookargs.FailOpen}
	for _, f := range feature.OwnHooks() {
		m.Own[f.Kind] = f.Own.ByDefault
	}
	return m
}

// Hook is one of the team's own hooks.
type Hook struct {
	feature.TeamHook
	feature.Audience
	Line int
}

// Acceptance silences findings of `vanzik verify`.
type Acceptance struct {
	Rule string
	// File and Match narrow it to one file, and to findings whose message holds that text.
	File, Match string
	Reason      string
	Line        int
}

// Has reports whether an agent is one of the manifest's.
func (m *Manifest) Has(agent agents.Agent) bool {
	return slices.ContainsFunc(m.Agents, func(a agents.Agent) bool { return a.Info().ID == agent.Info().ID })
}

// OwnHook returns one of Vanzik's hooks, if the manifest declares it for an agent that supports it.
func (m *Manifest) OwnHook(agent agents.Agent, kind feature.Kind) (agents.Hook, bool) {
	row := feature.Of(kind)
	if !m.Own[kind] || !m.Has(agent) || !row.Supports(agent) {
		return agents.Hook{}, false
	}
	return row.Own.Hook(agent.Info().ID, m.FailMode), true
}

// HooksFor returns the team's hooks that are meant for one of the manifest's agents.
func (m *Manifest) HooksFor(agent agents.Agent) []Hook {
	return slices.DeleteFunc(slices.Clone(m.Hooks), func(h Hook) bool { return !h.Has(agent) })
}

// Rendering is a declaration in one agent's terms.
type Rendering struct {
	feature.Declaration
	Values []feature.Value
	// Err says that the agent cannot express it. There are no values then.
	Err error
}

// Render returns the values that are meant for one of the manifest's agents.
func (m *Manifest) Render(t feature.Target) []Rendering {
	var all []Rendering
	skipped := map[string]error{}
	for _, d := range m.Values {
		if !d.Has(t.Agent) {
			continue
		}
		values, err := feature.Render(t, d.Spec)
		switch spec := d.Spec.(type) {
		case feature.Server:
			skipped[spec.Name] = err
		case feature.Setting:
			// An option alone would be a server without a command, which some agents refuse to start with.
			if server, ok := feature.ServerOption(t, spec); ok && skipped[server] != nil {
				continue
			}
		}
		all = append(all, Rendering{d, values, err})
	}
	return all
}

// UsesGateway reports whether any server is routed through the gateway.
func (m *Manifest) UsesGateway() bool {
	return slices.ContainsFunc(m.Values, func(d feature.Declaration) bool {
		server, ok := d.Spec.(feature.Server)
		return ok && server.Gateway
	})
}
