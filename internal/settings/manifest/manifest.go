// Package manifest reads .vanzik.yaml, in which a team declares its guard once
// for all its agents.
package manifest

import (
	"slices"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// FileName is the manifest's name at the top of a project.
const FileName = ".vanzik.yaml"

// Manifest says which hooks the agents' settings should hold.
type Manifest struct {
	File   string
	Agents []agents.Agent
	Scope  agents.Scope

	// Own says which of Vanzik's own hooks are wanted.
	Own      map[feature.Kind]bool
	FailMode hookargs.Mode

	Hooks  []Hook
	Accept []Acceptance
}

// Hook is one of the team's own hooks.
type Hook struct {
	Name    string
	Event   agents.Event
	Tools   agents.Tools
	Command string
	Timeout time.Duration
	// Agents limits the hook to some of the manifest's agents, by id.
	Agents []string
	Line   int
}

// Acceptance silences findings of `vanzik verify`.
type Acceptance struct {
	Rule string
	// File and Match narrow it to one file, and to findings whose message holds that text.
	File, Match string
	Reason      string
	Line        int
}

// Declared is a hook that an agent should have.
type Declared struct {
	agents.Hook
	// Kind is empty for the team's own hooks.
	Kind feature.Kind
	Line int
}

// For returns the hooks that the manifest declares for one of its agents. Each of
// Vanzik's own applies to the agents that support it.
func (m *Manifest) For(agent agents.Agent) []Declared {
	id := agent.Info().ID
	var all []Declared
	for _, f := range feature.OwnHooks() {
		if m.Own[f.Kind] && f.Supports(agent) {
			all = append(all, Declared{Hook: f.Own.Hook(id, m.FailMode), Kind: f.Kind})
		}
	}
	for _, h := range m.Hooks {
		if len(h.Agents) == 0 || slices.Contains(h.Agents, id) {
			all = append(all, Declared{Line: h.Line, Hook: agents.Hook{
				Event: h.Event, Tools: h.Tools, Command: h.Command, Timeout: h.Timeout, Name: h.Name,
			}})
		}
	}
	return all
}
