// Package inquiry asks what the hook would say to one action, for check and explain.
package inquiry

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

// Question is one action, as a person types it.
type Question struct {
	Scope, Target, Action string
	Agent, Cwd            string
	PowerShell            bool
	// Arguments are those of an MCP call, as JSON.
	Arguments string
}

// Request returns the check that the question stands for.
func (q Question) Request() (req engine.Request, err error) {
	// A Windows folder is taken as it is, so that its rules can be tried anywhere.
	if !strings.HasPrefix(q.Cwd, "~") && strings.IndexByte(q.Cwd, ':') != 1 {
		if q.Cwd, err = filepath.Abs(q.Cwd); err != nil {
			return req, err
		}
	}
	req = engine.Request{Scope: q.Scope, Action: q.Action, AgentID: q.Agent, Meta: map[string]string{engine.MetaCwd: q.Cwd}}
	if q.PowerShell {
		req.Meta[engine.MetaShell] = engine.ShellPowerShell
	}
	if q.Arguments != "" {
		req.Meta[engine.MetaArguments] = q.Arguments
		if _, err := engine.Arguments(req); err != nil {
			return req, err
		}
	}
	isWeb := q.Scope == engine.ScopeNetwork || q.Scope == engine.ScopeBrowser || q.Scope == engine.ScopeData
	switch {
	case q.Scope == engine.ScopeFilesystem:
		req.Path = q.Target
		req.Action, err = hint.OneOf("action", cmp.Or(q.Action, engine.ActionRead), []string{engine.ActionRead, engine.ActionWrite, engine.ActionDelete})
	case q.Scope == engine.ScopeCost:
		if req.EstCost, err = strconv.ParseFloat(strings.TrimPrefix(q.Target, "$"), 64); err != nil {
			err = fmt.Errorf("%q is not a cost in dollars, such as 0.25", q.Target)
		}
	case !isWeb:
		req.Command = q.Target
	case strings.Contains(q.Target, "/"):
		req.URL = q.Target
	default:
		req.Domain = q.Target
	}
	return req, err
}

// Answer is the verdict on a request, with what the person should know about it.
type Answer struct {
	engine.Explanation
	Notes []string
}

// Ask judges a request by base with all other layers around it, as the hook would here.
func Ask(host agents.Host, dir state.Dir, base *engine.Policy, req engine.Request) Answer {
	policy, notes := inForce(host, dir, base, req)
	_, limited := policy.CostLimits(req)
	if !limited && !slices.ContainsFunc(policy.Rules(req.AgentID), func(r engine.RuleInfo) bool { return r.Scope == req.Scope }) {
		notes = append(notes, fmt.Sprintf("the policy has no rules for scope %q", req.Scope))
	}
	return Answer{policy.Explain(policyfile.Observer(host, dir)(req), engine.Env{}), notes}
}

// inForce returns the policy for a request's agent and folder, with notes on
// whose rules those are, and on what does not count.
func inForce(host agents.Host, dir state.Dir, base *engine.Policy, req engine.Request) (*engine.Policy, []string) {
	var notes []string
	if note := agentNote(base, req.AgentID); note != "" {
		notes = append(notes, note)
	}
	source := layers.New(dir, host.Home)
	source.Report = func(err error) { notes = append(notes, err.Error()) }
	policy := source.InForce(base, req)
	if project := source.Project(req.Meta[engine.MetaCwd]); project != nil && len(project.Untrusted()) > 0 {
		notes = append(notes, fmt.Sprintf("%s has exceptions that do not count until you run `vanzik trust`", project.File()))
	}
	return policy, notes
}

func agentNote(p *engine.Policy, agent string) string {
	known := p.Agents()
	switch {
	case p.HasAgent(agent), agent == "" && len(known) == 0:
		return ""
	case agent == "":
		return "the base rules applied; for a coding agent's, add --agent with one of " + strings.Join(known, ", ")
	}
	note := fmt.Sprintf("the policy has no block for %q, so the base rules apply", agent)
	if _, builtIn := configs.Block(agent); builtIn {
		return note + "; `vanzik policy add " + agent + "` adds it"
	}
	known = slices.Compact(slices.Sorted(slices.Values(append(known, configs.Agents()...))))
	for _, id := range known {
		if len(agent) > 2 && strings.HasPrefix(id, strings.ToLower(agent)) {
			return fmt.Sprintf("%s; did you mean %q?", note, id)
		}
	}
	return note + "; " + engine.Suggest(agent, known)
}

// Rules lists the exceptions and rules that judge an agent in the working directory.
func Rules(host agents.Host, dir state.Dir, base *engine.Policy, agent string) ([]engine.RuleInfo, []string) {
	policy, notes := inForce(host, dir, base, engine.Request{AgentID: agent, Meta: map[string]string{engine.MetaCwd: host.Dir}})
	project := layers.New(dir, host.Home).Project(host.Dir)
	var rules []engine.RuleInfo
	for _, e := range policy.Exceptions() {
		if e.Project != "" && (project == nil || !project.Is(e.Project)) {
			continue
		}
		rules = append(rules, engine.RuleInfo{
			ID: e.ID, Scope: e.Scope, Verdict: engine.Allow, Matches: "exception: " + strings.TrimSpace(e.Action+" "+e.Allow),
			Message: e.Message, Layer: e.Layer, File: e.File, Line: e.Line, Until: e.Until,
		})
	}
	return append(rules, policy.Rules(agent)...), notes
}
