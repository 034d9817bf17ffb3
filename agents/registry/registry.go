// Package registry lists the agents that Vanzik supports.
package registry

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/claudecode"
	"github.com/vanzik/vanzik/agents/codex"
	"github.com/vanzik/vanzik/agents/copilot"
	"github.com/vanzik/vanzik/agents/cursor"
	"github.com/vanzik/vanzik/agents/devin"
	"github.com/vanzik/vanzik/agents/droid"
	"github.com/vanzik/vanzik/agents/geminicli"
	"github.com/vanzik/vanzik/agents/opencode"
	"github.com/vanzik/vanzik/agents/qwen"
	"github.com/vanzik/vanzik/agents/windsurf"
)

// All returns every agent that can be connected.
func All() []agents.Agent {
	return []agents.Agent{
		claudecode.New(),
		cursor.New(),
		geminicli.New(),
		codex.New(),
		windsurf.New(),
		copilot.New(),
		qwen.New(),
		droid.New(),
		opencode.New(),
		devin.New(),
	}
}

// IDs returns the ids of [All].
func IDs() []string {
	var ids []string
	for _, agent := range All() {
		ids = append(ids, agent.Info().ID)
	}
	return ids
}

// Lookup returns the agent with an id.
func Lookup(id string) (agents.Agent, bool) {
	for _, agent := range All() {
		if agent.Info().ID == id {
			return agent, true
		}
	}
	return nil, false
}

// Sender returns the agent that sent a payload to the hook that was installed
// for another, or for itself.
func Sender(installedFor agents.Agent, p agents.Payload) agents.Agent {
	for _, agent := range All() {
		guest, ok := agent.(agents.Guest)
		if ok && slices.Contains(guest.RunsHooksOf(), installedFor.Info().ID) && agent.Recognises(p) {
			return agent
		}
	}
	return installedFor
}
