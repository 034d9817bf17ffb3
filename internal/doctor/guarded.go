package doctor

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/api"
)

// Guarded says, of each agent that is installed or connected, whether it would
// run the firewall outside any project. It is what a laptop reports to its team.
func Guarded(s *install.Session) []api.AgentState {
	var states []api.AgentState
	for _, agent := range registry.All() {
		rows, _ := rowsAt(s, agent, s.Host.Home, s.Host.Home)
		rows = slices.DeleteFunc(rows, func(r Row) bool {
			appliesEverywhere := r.Scope == agents.User || r.Scope == agents.Managed
			return !isFirewall(r) || !appliesEverywhere
		})
		if len(rows) == 0 && !agent.Detect(s.Host) {
			continue
		}
		found := api.AgentState{ID: agent.Info().ID, State: stateNotConnected}
		for _, row := range rows {
			if !found.Guarded {
				found = stateOf(row)
			}
		}
		states = append(states, found)
	}
	return states
}

// stateOf judges a row apart from the folder that it was made for: people trust their projects, and seldom their home.
func stateOf(row Row) api.AgentState {
	if row.works() {
		return api.AgentState{ID: row.Agent, Guarded: true, State: row.State}
	}
	for _, cause := range row.causes {
		if isProblem(cause) && !cause.ofFolder {
			return api.AgentState{ID: row.Agent, State: cause.State}
		}
	}
	return api.AgentState{ID: row.Agent, Guarded: true, State: stateActive, Only: "in trusted folders"}
}
