package setup

import (
	"os"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Connection is the connecting of some agents, which connect, setup and the menu share.
type Connection struct {
	Agents []agents.Agent
	Scope  agents.Scope
	// Mode is empty to keep each entry's own.
	Mode     hookargs.Mode
	NoPolicy bool
	// Team is the one that the managed scope binds every user to.
	Team state.Team
}

// Plan adds the agents' entries, and their rules, to the session.
func (c Connection) Plan(s *install.Session) (Rules, error) {
	config, err := s.Dir().Config()
	if err != nil {
		return Rules{}, err
	}
	// What is committed or managed does not depend on one person's choice in setup.
	var fallback hookargs.Mode
	if c.Scope == agents.User || c.Scope == agents.Local {
		fallback = hookargs.Mode(config.FailMode)
	}
	for _, agent := range c.Agents {
		if err := c.connect(s, agent, fallback); err != nil {
			return Rules{}, err
		}
	}
	if c.NoPolicy || c.Scope == agents.Managed || s.Dir() == "" {
		return Rules{}, nil
	}
	var ids []string
	for _, agent := range c.Agents {
		ids = append(ids, agent.Info().ID)
	}
	return PlanBlocks(s, ids...)
}

// Disconnect plans the removal of the agents' firewall entries in a scope.
func Disconnect(s *install.Session, list []agents.Agent, scope agents.Scope) error {
	for _, agent := range list {
		main, err := s.Place(agent, scope)
		if err != nil {
			return err
		}
		for _, place := range install.WithOtherFiles(s.Host, main) {
			if _, err := s.RemoveOurs(place, feature.Firewall); err != nil {
				return hint.Wrap(err, "nothing was written; mend the file, then run the command again")
			}
		}
	}
	return nil
}

// ExtendPolicy is [PlanBlocks] for a command that creates no policy: it adds to the user's, if there is one.
func ExtendPolicy(s *install.Session, scope agents.Scope, ids ...string) (Rules, error) {
	if s.Dir() == "" || len(ids) == 0 || scope == agents.Managed {
		return Rules{}, nil
	}
	if _, err := os.Stat(s.Dir().Policy()); err != nil {
		return Rules{}, nil
	}
	return PlanBlocks(s, ids...)
}
