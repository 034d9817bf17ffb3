package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

type uninstallOptions struct {
	editFlags
	yes, purge bool
}

func newUninstallCmd(a *app) *cobra.Command {
	var o uninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove every entry of Vanzik's, and stop the server",
		Long: `Remove every entry of Vanzik's from every settings file, stop the server, and
remove its service and any copy of the program that setup made. Your policy, the
audit log, the snapshots and the backups stay, unless you pass --purge. Hooks of
your own stay.

Run this before you remove the package: some agents block every call while a
hook's program is missing.`,
		Example: "  vanzik uninstall --dry-run\n  vanzik uninstall --yes --purge",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !o.yes && !o.dryRun && !a.interactive() {
				return usagef("there is no terminal to confirm on: pass --yes")
			}
			return a.uninstall(cmd.Context(), o)
		},
	}
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&o.purge, "purge", false, "also delete the policy, keys, audit log, snapshots and backups")
	o.register(cmd)
	return cmd
}

func (a *app) uninstall(ctx context.Context, o uninstallOptions) error {
	s, _, err := a.session(o.editFlags)
	if err != nil {
		return err
	}
	steps, err := setup.PlanUninstall(s, a.service(s.Dir(), s.Program), setup.Removal{Purge: o.purge, StopScanners: guard.StopAll})
	if err != nil {
		return err
	}
	if !o.yes && !o.dryRun {
		question := "Disconnect every agent and stop the server?"
		if o.purge {
			question = "Disconnect every agent, and delete your policy, audit log and snapshots?"
		}
		if ok, err := a.confirmPlan(ctx, s, question); err != nil || !ok {
			return err
		}
	}
	o.also = steps.Preview()
	describe, err := a.commit(s, o.editFlags)
	if err != nil || o.dryRun {
		return err
	}
	if !describe {
		a = a.withoutStdout()
	}
	if !a.reportRemovals(s) {
		a.report("No agent was connected")
	}
	for _, f := range s.Files() {
		if f.Changed() && f.Scope == agents.Project {
			a.say("note: %s is shared with your team; to keep their guard, do not commit this change", tilde(s.Host, f.Path))
		}
	}
	return steps.Run(ctx, a.console())
}
