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
		rows = slices.DeleteFunc(rows, func(r Row) bool { return !isFirewall(r) || r.Scope != agents.User && r.Scope != agents.Managed })
		if len(rows) == 0 && !agent.Detect(s.Host) {
			continue
		}
		found := api.AgentState{ID: agent.Info().ID, State: stateNotConnected}
		for _, row := range rows {
			if !found.Guarded {
				found.State, found.Guarded = row.State, row.State == stateActive || row.State == stateTrusted
			}
		}
		states = append(states, found)
	}
	return states
}
