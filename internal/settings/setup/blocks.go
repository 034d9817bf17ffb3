package setup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/api"
)

// ordinaryWork returns requests that no team means to deny a coding agent.
func ordinaryWork(agentID string) []engine.Request {
	meta := map[string]string{engine.MetaTransport: "setup", engine.MetaHome: "/home/you", engine.MetaCwd: "/home/you/project"}
	return []engine.Request{
		{Scope: engine.ScopeShell, Command: "npm test", AgentID: agentID, Meta: meta},
		{Scope: engine.ScopeFilesystem, Action: engine.ActionWrite, Path: "/home/you/project/README.md", AgentID: agentID, Meta: meta},
	}
}

// lacksBlock reports whether a denial is only for want of a rule.
func lacksBlock(d engine.Decision) bool {
	return d.Decision == engine.Deny && strings.HasSuffix(d.MatchedRule, ":default")
}

// requireBlocks refuses to connect agents that the team's policy would keep from all work.
func requireBlocks(list []agents.Agent, stopped func(engine.Request) bool) error {
	var ids []string
	var example string
	for _, agent := range list {
		for _, req := range ordinaryWork(agent.Info().ID) {
			if stopped(req) {
				ids, example = append(ids, req.AgentID), req.Target()
				break
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	err := fmt.Errorf("the team's policy has no block for %s, so it would deny ordinary work, such as `%s`", strings.Join(ids, ", "), example)
	return hint.Wrap(err, "nothing was written; ask its owner to run `vanzik policy add %s --policy FILE`, or connect only the other agents", strings.Join(ids, " "))
}

func stoppedBy(team *engine.Policy) func(engine.Request) bool {
	return func(req engine.Request) bool {
		return !team.HasAgent(req.AgentID) && lacksBlock(team.Decide(req, engine.Env{}))
	}
}

// LockedOut returns, sorted, the agents on a team's laptops that a policy would keep from all work.
func LockedOut(team *engine.Policy, fleet []api.Laptop) []string {
	inUse := map[string]bool{}
	for _, laptop := range fleet {
		for _, agent := range laptop.Agents {
			inUse[agent.ID] = inUse[agent.ID] || agent.Guarded
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(inUse)), func(id string) bool {
		return !inUse[id] || !slices.ContainsFunc(ordinaryWork(id), stoppedBy(team))
	})
}

// RequireBlocks refuses to join with agents that the team's policy has no rules
// for. A server that hands out no policy is asked about the requests themselves.
func (c Choices) RequireBlocks(ctx context.Context, s *install.Session, named []agents.Agent) error {
	dir, list, j := s.Dir(), c.Agents(s, named), c.joining
	switch {
	case j == nil && c.Team.URL != "":
		return RequireTeamBlocks(dir, list)
	case j == nil || !j.tried:
		return nil
	case j.policy != nil:
		return requireBlocks(list, stoppedBy(j.policy))
	}
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	server := j.client(dir)
	return requireBlocks(list, func(req engine.Request) bool {
		d, err := server.Check(ctx, req)
		return err == nil && lacksBlock(d)
	})
}

// RequireTeamBlocks is the check of joining, for agents that are connected later.
func RequireTeamBlocks(dir state.Dir, list []agents.Agent) error {
	var bundle api.Bundle
	if err := dir.ReadJSON(state.TeamPolicyFile, &bundle); err != nil || bundle.Version == "" {
		return err
	}
	team, err := engine.Load("team policy", []byte(bundle.Text))
	if err != nil {
		return err
	}
	return requireBlocks(list, stoppedBy(team))
}
