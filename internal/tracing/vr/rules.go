package vr

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// identify returns who is reading: as the environment says, or else the agent
// whose shell this is.
func identify(getenv func(string) string) (agent, session string) {
	id, session := surroundingAgent(getenv)
	return cmp.Or(getenv(EnvAgent), id, "unknown"), cmp.Or(getenv(EnvSession), session)
}

func surroundingAgent(getenv func(string) string) (id, session string) {
	for _, agent := range registry.All() {
		if c, ok := agent.(agents.Confinable); ok && getenv(c.SessionVariable()) != "" {
			return agent.Info().ID, getenv(c.SessionVariable())
		}
	}
	return "", ""
}

// rules say which files may be shown.
type rules struct {
	policy  *engine.Policy
	agentID string
	home    string
	root    string
	moved   engine.Moved
	store   string
}

func loadRules(o Options, in *repo.Repo, log trace.Log) (*rules, error) {
	// The base rules are for other programs, so an agent without a block of its
	// own gets another coding agent's.
	known := registry.IDs()
	surrounding, _ := surroundingAgent(o.Getenv)
	ids := slices.DeleteFunc([]string{surrounding, o.Getenv(EnvAgent)}, func(id string) bool { return !slices.Contains(known, id) })
	policy, id, err := policyfile.ForAgents(o.State, append(ids, known...))
	if err == nil {
		policy = layers.New(o.State, o.Home).InForce(policy, engine.Request{Meta: map[string]string{engine.MetaCwd: in.Root}})
	}
	return &rules{
		policy: policy, agentID: id, home: o.Home, root: in.Root, store: log.Store(),
		moved: engine.Moved{Path: string(o.State), Usual: "~/.vanzik"},
	}, err
}

// isTrace reports whether a path is the trace or a copy in its store.
func (r *rules) isTrace(path string) bool {
	return path == strings.TrimSuffix(r.store, trace.StoreSuffix) || strings.HasPrefix(path, r.store+string(filepath.Separator))
}

// check returns why the file at an absolute path may not be shown, or nil.
func (r *rules) check(path string) error {
	if r.isTrace(path) {
		return errors.New("this is the trace itself")
	}
	req := engine.Request{
		Scope: engine.ScopeFilesystem, Action: engine.ActionRead, Path: path,
		AgentID: r.agentID, Meta: map[string]string{engine.MetaCwd: r.root},
	}
	req = engine.Observe(req, r.home, r.moved)
	switch d := r.policy.Decide(req, engine.Env{}); d.Decision {
	case engine.Allow:
		return nil
	case engine.RequireApproval:
		return fmt.Errorf("the policy requires an approval, which the reader cannot ask for: %s (rule %s)", d.Reason, d.MatchedRule)
	default:
		return fmt.Errorf("denied by the policy: %s (rule %s)", d.Reason, d.MatchedRule)
	}
}
