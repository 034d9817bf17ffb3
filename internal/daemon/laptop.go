package daemon

import (
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/local/teamlink"
	"github.com/vanzik/vanzik/server/api"
)

// openLink returns the link to the team that this machine has joined, or nil.
func openLink(opts Options, at *address) *teamlink.Link {
	own, _ := opts.Dir.Endpoint(func(string) string { return "" }) // Without the configuration, the policy's copy still holds.
	if own.Config.Team.URL == "" || !at.local {
		return nil
	}
	entries := newEntryWatch(opts)
	return teamlink.Open(teamlink.Options{Team: own.Team(), Log: opts.Log, Agents: func() []api.AgentState {
		session, err := entries.session()
		if err != nil {
			return []api.AgentState{{ID: "all", State: "record of installs unreadable"}}
		}
		return doctor.Guarded(session)
	}})
}
