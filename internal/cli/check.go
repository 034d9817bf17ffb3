package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

const checkHelp = `TARGET is a command, a path, a URL or domain, an MCP tool as server:tool, or
a cost in dollars; "-" reads it from stdin. Nothing is run or audited, and no
server is needed. Exit status: 0 allowed, 3 needs approval, 4 denied.`

func newCheckCmd(a *app) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check SCOPE TARGET",
		Short: "Print the policy's verdict on one action",
		Long:  "Print the policy's verdict on one action.\n\n" + checkHelp,
		Example: `  vanzik check --agent codex shell 'git push -f'
  vanzik check --agent claude-code --action write filesystem /etc/hosts
  vanzik check network https://github.com/`,
		Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			p, req, err := a.checkRequest(f, args[0], args[1])
			if err != nil {
				return err
			}
			d := p.Decide(req, engine.Env{})
			if f.asJSON {
				return cmp.Or(a.printJSON(d), verdictStatus(d))
			}
			a.printDecision(d)
			return verdictStatus(d)
		},
	}
	f.register(cmd)
	return cmd
}

// checkFlags are the flags of check and explain.
type checkFlags struct {
	agent, cwd, policy, action string
	powerShell, asJSON         bool
}

func (f *checkFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.agent, "agent", "", "judge by this agent's block (default: the base rules)")
	cmd.Flags().StringVar(&f.cwd, "cwd", ".", "the `folder` that relative paths start at")
	cmd.Flags().StringVar(&f.policy, "policy", "", "the policy's `file` (default: yours, else the starter)")
	cmd.Flags().StringVar(&f.action, "action", "", "for files: read (the default), write or delete")
	cmd.Flags().BoolVar(&f.powerShell, "powershell", false, "the command is PowerShell")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
}

// loadPolicy returns the policy in file, or else the user's.
func (a *app) loadPolicy(file string) (*engine.Policy, error) {
	if file != "" {
		return policyfile.LoadFile(file)
	}
	dir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	return policyfile.Load(dir)
}

func (a *app) checkRequest(f checkFlags, scope, target string) (*engine.Policy, engine.Request, error) {
	req, err := a.requestFor(f, scope, target)
	if err != nil {
		return nil, req, err
	}
	p, err := a.loadPolicy(f.policy)
	if err != nil {
		return nil, req, err
	}
	if f.agent != "" && !p.HasAgent(f.agent) {
		a.say("note: the policy has no block for %q, so the base rules apply", f.agent)
	}
	_, limited := p.CostLimits(req)
	if !limited && !slices.ContainsFunc(p.Rules(f.agent), func(r engine.RuleInfo) bool { return r.Scope == scope }) {
		a.say("note: the policy has no rules for scope %q", scope)
	}
	// Without a home folder there is no state folder to protect.
	dir, _ := a.stateDir()
	return p, policyfile.Observer(machine.Host(a.getenv), dir)(req), nil
}

func (a *app) requestFor(f checkFlags, scope, target string) (req engine.Request, err error) {
	if target == "-" {
		data, err := io.ReadAll(io.LimitReader(a.stdin, shell.MaxSize+2))
		if err != nil {
			return req, err
		}
		target = strings.TrimSuffix(string(data), "\n")
	}
	// A Windows folder is taken as it is, so that its rules can be tried anywhere.
	if !strings.HasPrefix(f.cwd, "~") && strings.IndexByte(f.cwd, ':') != 1 {
		if f.cwd, err = filepath.Abs(f.cwd); err != nil {
			return req, err
		}
	}
	req = engine.Request{Scope: scope, Action: f.action, AgentID: f.agent, Meta: map[string]string{engine.MetaCwd: f.cwd}}
	if f.powerShell {
		req.Meta[engine.MetaShell] = engine.ShellPowerShell
	}
	switch {
	case scope == engine.ScopeFilesystem:
		req.Path = target
		req.Action, err = hint.OneOf("action", cmp.Or(f.action, engine.ActionRead), []string{engine.ActionRead, engine.ActionWrite, engine.ActionDelete})
	case scope == engine.ScopeCost:
		if req.EstCost, err = strconv.ParseFloat(strings.TrimPrefix(target, "$"), 64); err != nil {
			err = fmt.Errorf("%q is not a cost in dollars, such as 0.25", target)
		}
	case scope != engine.ScopeNetwork && scope != engine.ScopeBrowser && scope != engine.ScopeData:
		req.Command = target
	case strings.Contains(target, "/"):
		req.URL = target
	default:
		req.Domain = target
	}
	if err != nil {
		return req, usageError{err}
	}
	return req, nil
}

func (a *app) printDecision(d engine.Decision) {
	colour := map[engine.Verdict]func(string) string{
		engine.Allow: a.palette().Green, engine.RequireApproval: a.palette().Yellow, engine.Deny: a.palette().Red,
	}[d.Decision]
	fmt.Fprintf(a.stdout, "%s: %s\n  rule:    %s\n  matched: %s\n",
		colour(string(d.Decision)), term.Line(d.Reason), term.Line(d.MatchedRule), term.Line(d.Matched))
}

func verdictStatus(d engine.Decision) error {
	switch d.Decision {
	case engine.Allow:
		return nil
	case engine.RequireApproval:
		return exitStatus(3)
	}
	return exitStatus(4)
}
