package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/policy/inquiry"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server/mask"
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
			e, err := a.inquire(f, args[0], args[1])
			if err != nil {
				return err
			}
			if f.asJSON {
				return cmp.Or(a.printJSON(e.Decision), verdictStatus(e.Decision))
			}
			a.printDecision(e.Decision)
			return verdictStatus(e.Decision)
		},
	}
	f.register(cmd)
	return cmd
}

// checkFlags are the flags of check and explain.
type checkFlags struct {
	inquiry.Question
	policy string
	asJSON bool
}

func (f *checkFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Agent, "agent", "", "judge by this agent's block (default: the base rules)")
	cmd.Flags().StringVar(&f.Cwd, "cwd", ".", "the `folder` that relative paths start at")
	cmd.Flags().StringVar(&f.policy, "policy", "", "the policy's `file` (default: yours, else the starter)")
	cmd.Flags().StringVar(&f.Action, "action", "", "for files: read (the default), write or delete")
	cmd.Flags().StringVar(&f.Arguments, "arguments", "", "for an MCP tool: its arguments, as a `JSON` object")
	cmd.Flags().BoolVar(&f.PowerShell, "powershell", false, "the command is PowerShell")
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

// currentPolicy is like loadPolicy, but takes the last good policy for a broken one, as the hook does.
func (a *app) currentPolicy(file string) (*engine.Policy, error) {
	dir, err := a.stateDir()
	if file != "" || err != nil {
		return a.loadPolicy(file)
	}
	policy, broken, err := policyfile.Current(dir)
	if broken != nil {
		a.say("note: %v (the last good policy is in force)", broken)
	}
	return policy, err
}

func (a *app) inquire(f checkFlags, scope, target string) (engine.Explanation, error) {
	f.Scope, f.Target = scope, target
	if target == "-" {
		data, err := io.ReadAll(io.LimitReader(a.stdin, shell.MaxSize+2))
		if err != nil {
			return engine.Explanation{}, err
		}
		f.Target = strings.TrimSuffix(string(data), "\n")
	}
	req, err := f.Request()
	if err != nil {
		return engine.Explanation{}, usageError{err}
	}
	policy, err := a.currentPolicy(f.policy)
	if err != nil {
		return engine.Explanation{}, err
	}
	dir, _ := a.stateDir() // Without a home folder there is no state folder.
	answer := inquiry.Ask(machine.Host(a.getenv), dir, policy, req)
	a.sayNotes(answer.Notes)
	mask.Pieces(req, answer.Pieces)
	_, answer.Decision = mask.Check(req, answer.Decision)
	return answer.Explanation, nil
}

func (a *app) sayNotes(notes []string) {
	for _, note := range notes {
		a.say("note: %s", note)
	}
}

func (a *app) printDecision(d engine.Decision) {
	colour := map[engine.Verdict]func(string) string{
		engine.Allow: a.palette().Green, engine.RequireApproval: a.palette().Yellow, engine.Deny: a.palette().Red,
	}[d.Decision]
	fmt.Fprintf(a.stdout, "%s: %s\n  rule:    %s\n  matched: %s\n",
		colour(string(d.Decision)), term.Line(d.Reason), term.Line(d.MatchedRule), term.Line(d.Matched))
	if d.RuleFile != "" {
		a.report("  from:    %s, %s:%d", d.Layer, d.RuleFile, d.RuleLine)
	}
	if d.Lifted != "" {
		a.report("  lifts:   %s", d.Lifted)
	}
	if d.Snapshot {
		a.report("  A copy of what it destroys is kept first.")
	}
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
