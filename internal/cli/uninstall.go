package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/settings/install"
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
audit log and the backups stay, unless you pass --purge. Hooks of your own stay.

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
	cmd.Flags().BoolVar(&o.purge, "purge", false, "also delete the policy, keys, audit log and backups")
	o.register(cmd)
	return cmd
}

func (a *app) uninstall(ctx context.Context, o uninstallOptions) error {
	s, _, err := a.session(o.editFlags)
	if err != nil {
		return err
	}
	dir := s.Dir()
	if err := setup.PlanUninstall(s); err != nil {
		return err
	}
	question := "Disconnect every agent and stop the server?"
	if o.purge {
		if err := errors.Join(setup.CheckPurge(dir, s.Host.Home), s.Purge()); err != nil {
			return err
		}
		question = "Disconnect every agent, and delete your policy and audit log?"
	}
	if !o.yes && !o.dryRun {
		if ok, err := a.confirmPlan(ctx, s, question); err != nil || !ok {
			return err
		}
	}
	if o.dryRun {
		return a.previewUninstall(s, o)
	}
	describe, err := a.commit(s, o.editFlags)
	if err != nil {
		return err
	}
	if !describe {
		// Standard output holds the JSON alone.
		a = &app{a.stdin, a.stderr, a.stderr, a.getenv}
	}
	if !a.reportRemovals(s) {
		a.report("No agent was connected")
	}

	for _, f := range s.Files() {
		if f.Changed() && f.Scope == agents.Project {
			a.say("note: %s is shared with your team; to keep their guard, do not commit this change", tilde(s.Host, f.Path))
		}
	}

	guard.StopAll(dir)
	svc, ran := a.service(dir, s.Program), dir.ServerRuns()
	if err := errors.Join(svc.Unregister(ctx), svc.Stop(ctx)); err != nil {
		return err
	} else if ran {
		a.report("Stopped the server")
	}
	if copied, err := setup.RemoveCopy(dir); err != nil {
		return err
	} else if copied != "" {
		a.report("Removed %s", tilde(s.Host, copied))
	}
	if _, err := os.Stat(string(dir)); err != nil {
		return nil // There is no folder to speak of.
	}
	if !o.purge {
		a.report("Kept your policy and audit log in %s (--purge deletes them)", tilde(s.Host, string(dir)))
		return nil
	}
	switch kept, err := dir.Purge(); {
	case err != nil:
		return err
	case len(kept) > 0:
		a.report("Removed Vanzik's files from %s, and kept the rest: %s", tilde(s.Host, string(dir)), strings.Join(kept, ", "))
	default:
		a.report("Removed %s", tilde(s.Host, string(dir)))
	}
	return nil
}

// previewUninstall prints the diff, and names what no diff shows.
func (a *app) previewUninstall(s *install.Session, o uninstallOptions) error {
	dir := s.Dir()
	if dir.ServerRuns() {
		o.also = append(o.also, "The server would be stopped.")
	}
	if manager := a.service(dir, s.Program).Manager(); manager != "" {
		o.also = append(o.also, "The service would be removed from "+manager+".")
	}
	if config, _ := dir.Config(); config.CopiedProgram != "" {
		o.also = append(o.also, tilde(s.Host, config.CopiedProgram)+" would be deleted.")
	}
	if _, err := os.Stat(string(dir)); err == nil && o.purge {
		o.also = append(o.also, "Your policy, keys and audit log in "+tilde(s.Host, string(dir))+" would be deleted.")
	}
	_, err := a.commit(s, o.editFlags)
	return err
}
