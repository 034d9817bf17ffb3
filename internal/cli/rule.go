package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/settingsedit"
)

func newRuleCmd(a *app) *cobra.Command {
	return parentCmd("rule", "Add, list and remove your own rules and exceptions",
		newRuleAddCmd(a, rulebook.Deny, "Deny something for every agent", `  vanzik rule deny shell 'terraform destroy'
  vanzik rule deny filesystem '*.pem' --shared`),
		newRuleAddCmd(a, rulebook.Ask, "Hold something for your approval, for every agent", `  vanzik rule ask mcp_tool 'github:merge_*' --shared
  vanzik rule ask shell 'make deploy' --here`),
		newRuleAddCmd(a, rulebook.Allow, "Make a narrow exception to the rules", `  vanzik rule allow shell 'rm -rf out' --here --for 8h
  vanzik rule allow filesystem .env.test --here`),
		newRuleListCmd(a), newRuleRemoveCmd(a), newRuleSuggestCmd(a))
}

// rulebook returns the user's rules, and the working directory.
func (a *app) rulebook() (*rulebook.Book, string, error) {
	dir, err := a.stateDir()
	host := machine.Host(a.getenv)
	return rulebook.Open(host, dir), host.Dir, err
}

func newRuleAddCmd(a *app, kind rulebook.Kind, short, example string) *cobra.Command {
	d := rulebook.Draft{Kind: kind}
	var flags editFlags
	var length, arguments string
	reading := "A rule also meets other spellings of a command, with more flags and operands."
	if kind == rulebook.Allow {
		reading = "An exception covers a command only if it covers every operand, as paths resolve."
	}
	cmd := &cobra.Command{
		Use:   string(kind) + " SCOPE TARGET",
		Short: short,
		Long: short + `. It holds from the next call on.

SCOPE is shell, filesystem, network or mcp_tool. TARGET is a command, a path, a
domain or URL, or a tool as server:tool.
` + reading,
		Example:   example,
		Args:      cobra.ExactArgs(2),
		ValidArgs: engine.Scopes(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			d.Scope, d.Target = args[0], args[1]
			d.Here = d.Here || d.OnlyInCwd
			if cmd.Flags().Changed("for") {
				if d.For, err = positiveDuration("--for", length); err != nil {
					return err
				}
			}
			if arguments != "" {
				if d.Arguments, err = engine.Arguments(engine.Request{Meta: map[string]string{engine.MetaArguments: arguments}}); err != nil {
					return usageError{err}
				}
			}
			book, cwd, err := a.rulebook()
			if err != nil {
				return err
			}
			edit, err := book.PlanAdd(cwd, d)
			if err != nil {
				return err
			}
			return a.commitRules(edit, flags, "Added")
		},
	}
	f := cmd.Flags()
	f.BoolVar(&d.Here, "here", false, "only in this project, with its linked worktrees")
	f.BoolVar(&d.Shared, "shared", false, "put it into the project's .vanzik.yaml, for everyone who works there")
	f.StringVar(&length, "for", "", "end it after this `duration`, such as 30m, 8h or 7d")
	f.StringVar(&d.Message, "message", "", "the reason that the agent and the approver are given")
	f.StringVar(&d.Action, "action", "", "for files: only read, write or delete")
	f.StringVar(&arguments, "arguments", "", "for an MCP tool: only with these arguments, as a `JSON` object of globs")
	if kind == rulebook.Allow {
		f.BoolVar(&d.Force, "force", false, "lift denials too")
		f.StringVar(&d.Branch, "branch", "", "for a git command: only on the branches that this `glob` matches")
		f.BoolVar(&d.OnlyInCwd, "this-folder", false, "like --here, but the command must run in this very folder")
	}
	flags.register(cmd)
	return cmd
}

func positiveDuration(what, text string) (time.Duration, error) {
	length, err := api.ParseDuration(text)
	if err != nil || length <= 0 {
		return 0, usagef("%s needs a length of time such as 10m, 8h or 7d, not %q", what, text)
	}
	return length, nil
}

// commitRules shows or applies an edit. Its entries are reported as done, such as "Added".
func (a *app) commitRules(edit *rulebook.Edit, f editFlags, done string) error {
	if !f.dryRun {
		if err := edit.Apply(); errors.Is(err, settingsedit.ErrChanged) {
			return stalePlanError{err}
		} else if err != nil {
			return err
		}
	}
	switch {
	case f.asJSON:
		defer a.sayNotes(edit.Notes)
		return a.printJSON(planJSON(edit.Plan, f.dryRun))
	case !edit.Plan.Changed() && (f.dryRun || len(edit.Entries) == 0):
		a.say("Nothing to change.")
	case f.dryRun:
		a.printDiff(edit.Plan.Diff())
	default:
		if !edit.Plan.Changed() {
			done = "You already have"
		}
		for _, e := range edit.Entries {
			a.report("%s %s (%s)", done, e.ID, a.where(e.File, e.Line))
		}
	}
	a.sayNotes(edit.Notes)
	return nil
}

func (a *app) where(file string, line int) string {
	return fmt.Sprintf("%s:%d", tilde(machine.Host(a.getenv), file), line)
}

func newRuleListCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List your rules and exceptions, and this project's",
		Example: "  vanzik rule list --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			book, cwd, err := a.rulebook()
			if err != nil {
				return err
			}
			entries, err := book.List(cwd)
			switch {
			case entries == nil:
				return err
			case asJSON:
				return cmp.Or(a.printJSON(entries), err)
			case len(entries) == 0 && err == nil:
				a.say("There are none. Add one with `vanzik rule deny`, `ask` or `allow`; `vanzik policy show` lists the built-in rules too.")
				return nil
			}
			return cmp.Or(a.printEntries(entries), err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printEntries(entries []rulebook.Entry) error {
	host := machine.Host(a.getenv)
	var rows [][]string
	for _, e := range entries {
		target := mask.Text(e.Target)
		if e.Project != "" {
			target += " in " + tilde(host, e.Project)
		}
		if e.Force {
			target += ", even if denied"
		}
		rows = append(rows, []string{e.ID, target, cmp.Or(e.Lapsed, ending(e.Until)), a.where(e.File, e.Line)})
	}
	return a.printTable([]string{"ID", "TARGET", "STATE", "FROM"}, rows)
}

func ending(until time.Time) string {
	if until.IsZero() {
		return "in force"
	}
	return "until " + until.Local().Format("2006-01-02 15:04")
}

func newRuleRemoveCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:     "remove ID",
		Short:   "Remove a rule or an exception of yours, or of this project",
		Long:    "Remove a rule or an exception. ID is one from \"vanzik rule list\", or its last part.",
		Example: "  vanzik rule remove terraform-destroy",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			book, cwd, err := a.rulebook()
			if err != nil {
				return err
			}
			edit, err := book.PlanRemove(cwd, args[0])
			if err != nil {
				return err
			}
			return a.commitRules(edit, flags, "Removed")
		},
	}
	flags.register(cmd)
	return cmd
}
