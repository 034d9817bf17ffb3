package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/settings/setup"
	"github.com/vanzik/vanzik/server/api"
)

func newPolicyHistoryCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	return f.serverCmd(&cobra.Command{
		Use:     "history [VERSION]",
		Short:   "List every version of the policy, or print one",
		Example: "  vanzik policy history\n  vanzik policy history 3 --tenant payments > payments.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			if len(args) == 1 {
				v, err := server.PolicyVersion(cmd.Context(), args[0])
				if err != nil || f.asJSON {
					return f.done(v, err, "")
				}
				return a.printPolicy(v.Text)
			}
			history, err := server.PolicyHistory(cmd.Context())
			if err != nil || f.asJSON {
				return f.done(history, err, "")
			}
			var rows [][]string
			for i, v := range history {
				if i == 0 {
					v.Note += " (in force)"
				}
				rows = append(rows, []string{strconv.FormatInt(v.Number, 10), v.Version, localTime(v.CreatedAt), v.By, v.Note})
			}
			return a.printTable([]string{"NUMBER", "VERSION", "SINCE", "BY", "HOW"}, rows)
		}),
	})
}

// withVersionDiff makes `policy diff` compare two versions when it is given two arguments.
func withVersionDiff(a *app, cmd *cobra.Command) *cobra.Command {
	f := &serverFlags{a: a}
	cmd.Use = "diff [FILE | VERSION VERSION]"
	cmd.Long += "\n\nWith two numbers or versions from \"vanzik policy history\", show what changed between them."
	cmd.Example += "\n  vanzik policy diff 3 4 --tenant payments"
	cmd.Args = cobra.MaximumNArgs(2)
	cmd.Flags().StringVar(&f.tenant, "tenant", "", "with two versions: the tenant on a team server")
	withStarter := cmd.RunE
	between := f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
		from, fromErr := server.PolicyVersion(cmd.Context(), args[0])
		to, toErr := server.PolicyVersion(cmd.Context(), args[1])
		label := func(v api.PolicyVersion) string { return fmt.Sprintf("%d (%s)", v.Number, v.Version) }
		diff := udiff.Unified(label(from), label(to), from.Text, to.Text)
		f.asJSON, _ = cmd.Flags().GetBool("json")
		if err := cmp.Or(fromErr, toErr); err != nil || f.asJSON || diff == "" {
			return f.done(map[string]string{"from": from.Version, "to": to.Version, "diff": diff}, err, "They have the same rules.")
		}
		a.printDiff(diff)
		return nil
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 {
			return between(cmd, args)
		}
		return withStarter(cmd, args)
	}
	return cmd
}

func newPolicyRollbackCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	return f.serverCmd(&cobra.Command{
		Use:     "rollback [VERSION]",
		Short:   "Put the previous policy, or an earlier one, back in force",
		Example: "  vanzik policy rollback\n  vanzik policy rollback 3 --tenant payments",
		Args:    cobra.MaximumNArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			v, err := server.Rollback(cmd.Context(), cmp.Or(args...))
			if err == nil {
				a.warnOfPolicyInForce(cmd.Context(), server)
			}
			return f.done(v, err, "Policy %s is in force, as number %d.", v.Version, v.Number)
		}),
	})
}

func newPolicyTrialCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	var stop bool
	cmd := f.serverCmd(&cobra.Command{
		Use:   "trial [FILE]",
		Short: "Run a policy beside the one in force, and see what it would change",
		Long: `Run FILE beside the policy in force, on every laptop. It changes no verdict.
Without FILE, show the calls that it would have decided differently.`,
		Example: "  vanzik policy trial candidate.yaml\n  vanzik policy trial\n  vanzik policy promote",
		Args:    cobra.MaximumNArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			switch {
			case stop && len(args) == 1:
				return usagef("give a file or --stop, not both")
			case stop:
				trial, err := server.StopTrial(cmd.Context())
				return f.done(trial, err, "Stopped the trial of policy %s.", trial.Version)
			case len(args) == 1:
				text, err := readValidPolicy(args[0])
				if err != nil {
					return err
				}
				trial, err := server.StartTrial(cmd.Context(), text)
				if err == nil {
					a.warnOfLockout(cmd.Context(), server, text)
				}
				return f.done(trial, err, "Policy %s is on trial, and changes no verdict. `vanzik policy trial` shows what it would.", trial.Version)
			}
			trial, err := server.Trial(cmd.Context())
			if err != nil || f.asJSON || trial.Version == "" {
				return f.done(trial, err, "No policy is on trial. Start one with `vanzik policy trial FILE`.")
			}
			return a.printTrial(trial)
		}),
	})
	cmd.Flags().BoolVar(&stop, "stop", false, "end the trial, and keep the policy in force")
	return cmd
}

func (a *app) printTrial(trial api.Trial) error {
	about := fmt.Sprintf("Policy %s, on trial since %s by %s,", trial.Version, localTime(trial.CreatedAt), trial.By)
	if len(trial.Differences) == 0 {
		a.say("%s has changed no verdict so far.", about)
		return nil
	}
	a.say("%s would have decided these differently:", about)
	var rows [][]string
	for _, d := range trial.Differences {
		rows = append(rows, []string{strconv.FormatInt(d.Count, 10), string(d.Was), string(d.Decision), d.Rule, fmt.Sprintf("%.80s", d.Example)})
	}
	if err := a.printTable([]string{"CALLS", "NOW", "ON TRIAL", "RULE", "LATEST"}, rows); err != nil {
		return err
	}
	if trial.Partial {
		a.say("Only the newest are counted.")
	}
	a.say("`vanzik audit --trial %s` lists them, and `vanzik policy promote` puts the policy in force.", trial.Version)
	return nil
}

func newPolicyPromoteCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	return f.serverCmd(&cobra.Command{
		Use:     "promote",
		Short:   "Put the policy on trial in force",
		Example: "  vanzik policy promote --tenant payments",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			// These two only serve a warning, and the promotion says what is wrong.
			trial, _ := server.Trial(cmd.Context())
			history, _ := server.PolicyHistory(cmd.Context())
			v, err := server.Promote(cmd.Context())
			if err != nil {
				return err
			}
			if len(history) > 1 && history[0].Number != v.Number && history[0].CreatedAt.After(trial.CreatedAt) {
				a.say("warning: this replaces a change that %s made after the trial began; see `vanzik policy diff %d %d`", history[0].By, history[0].Number, v.Number)
			}
			a.warnOfPolicyInForce(cmd.Context(), server)
			return f.done(v, nil, "Policy %s is in force, as number %d. `vanzik policy rollback` takes it back.", v.Version, v.Number)
		}),
	})
}

func (a *app) warnOfPolicyInForce(ctx context.Context, server *client.Client) {
	if policy, err := server.Policy(ctx); err == nil {
		a.warnOfLockout(ctx, server, policy.Text)
	}
}

// warnOfLockout names the agents in the fleet that a policy has no rules for. A server without a fleet has none.
func (a *app) warnOfLockout(ctx context.Context, server *client.Client, text string) {
	fleet, fleetErr := server.Fleet(ctx)
	policy, err := engine.Load("policy", []byte(text))
	if cmp.Or(fleetErr, err) != nil {
		return
	}
	if ids := setup.LockedOut(policy, fleet); len(ids) > 0 {
		a.say("warning: this policy has no block for %s, which laptops use, so it denies their ordinary work; add that with `vanzik policy add %s --policy FILE`",
			strings.Join(ids, ", "), strings.Join(ids, " "))
	}
}
