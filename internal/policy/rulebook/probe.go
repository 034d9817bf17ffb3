package rulebook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/policy/inquiry"
)

// probes returns the calls that a draft is most plainly about, one for each connected agent.
func (p *pages) probes(d Draft) []engine.Request {
	actions := []string{d.Action}
	if d.Scope == engine.ScopeFilesystem && d.Action == "" {
		actions = []string{engine.ActionRead, engine.ActionWrite}
	}
	var probes []engine.Request
	for _, action := range actions {
		q := inquiry.Question{Scope: d.Scope, Target: d.Target, Action: action, Cwd: d.Cwd, PowerShell: d.PowerShell}
		req, err := q.Request()
		// A call with other arguments, or on another branch, is not what the draft is about.
		if err != nil || d.Arguments != nil || d.Branch != "" {
			continue
		}
		req = p.book.observe(req)
		for _, id := range judgedAgents(p.policy) {
			req.AgentID = id
			probes = append(probes, req)
		}
	}
	return probes
}

// judgedAgents returns the agents that have a block, or else "" for the base rules.
func judgedAgents(policy *engine.Policy) []string {
	if ids := policy.Agents(); ids != nil {
		return ids
	}
	return []string{""}
}

func (p *pages) decideAll(probes []engine.Request) []engine.Decision {
	decisions := make([]engine.Decision, len(probes))
	for i, req := range probes {
		decisions[i] = p.explain(req).Decision
	}
	return decisions
}

// exceptionEffect refuses an exception that changes nothing about a call that is stopped.
func exceptionEffect(d Draft, before, after []engine.Decision) (note string, err error) {
	var stands *engine.Decision
	helps := false
	for i := range after {
		helps = helps || after[i].Decision == engine.Allow && before[i].Decision != engine.Allow
		if after[i].Decision != engine.Allow && (stands == nil || after[i].Decision == engine.Deny) {
			stands = &after[i]
		}
	}
	switch {
	case stands == nil && !helps && len(after) > 0 && !strings.ContainsAny(d.Target, "*?"):
		return "your coding agents may do this already", nil
	case stands == nil:
		return "", nil
	}
	why := fmt.Sprintf("%s (%s)", stands.Reason, stands.MatchedRule)
	switch {
	case helps:
		return "in some cases a rule still applies: " + why, nil
	case stands.Layer == engine.LayerTeam:
		return "", hint.Wrap(errors.New("the team's policy stops this: "+why), "ask whoever keeps the team's policy; nothing was written")
	case stands.Decision == engine.Deny && !d.Force:
		return "", hint.Wrap(errors.New("a rule denies this: "+why), "to lift a denial, add --force; nothing was written")
	}
	return "", hint.Wrap(errors.New("this exception would not lift the rule: "+why),
		"no exception lifts the rules that protect Vanzik, nor a project's those for keys; a link needs an exception for where it leads")
}
