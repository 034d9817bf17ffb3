package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/settings/install"
)

func newDoctorCmd(a *app) *cobra.Command {
	var fix, dryRun, asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [AGENT...]",
		Short: "Find out whether calls would be checked here, now",
		Long: `Merge each agent's settings as it would in this folder, send a harmless denied
call through the stored command, and check the server, key and policy.
It exits 1 if there is a problem.

--fix rewrites Vanzik's own entries and starts the server. It leaves your other
settings alone, and trusts nothing for you.`,
		Example:           "  vanzik doctor\n  vanzik doctor codex --json\n  vanzik doctor --fix --dry-run",
		ValidArgsFunction: completeAgents,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dryRun && !fix {
				return usagef("--dry-run goes with --fix")
			}
			s, _, err := a.session(editFlags{})
			if err != nil {
				return err
			}
			named, err := namedAgents(args, s.Host, agents.User)
			if err != nil {
				return err
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			d := doctor.Diagnose(cmd.Context(), s, dir, named)
			if fix {
				if err := a.mend(cmd.Context(), s, d, editFlags{dryRun: dryRun, asJSON: asJSON && dryRun}); err != nil || dryRun {
					return err
				}
				if s, _, err = a.session(editFlags{}); err != nil {
					return err
				}
				d = doctor.Diagnose(cmd.Context(), s, dir, named)
			}
			if asJSON {
				err = a.printJSON(map[string]any{"ok": d.Problems() == 0, "checks": d.Checks})
			} else {
				a.printChecks(s.Host, d.Checks)
			}
			if err == nil && d.Problems() > 0 {
				return exitStatus(exitFailure)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "rewrite damaged entries and start the server")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "with --fix: print the diff and change nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) mend(ctx context.Context, s *install.Session, d *doctor.Diagnosis, flags editFlags) error {
	if err := d.Mend(s); err != nil {
		return a.byHand(err)
	}
	if flags.dryRun && d.ServerDown {
		flags.also = []string{"The server would be started."}
	}
	if _, err := a.commit(s, flags); err != nil || flags.dryRun {
		return err
	}
	for _, f := range s.Files() {
		if f.Changed() {
			a.say("Rewrote Vanzik's entries in %s", tilde(s.Host, f.Path))
		}
	}
	a.sayNextSteps(s)
	if !d.ServerDown {
		return nil
	}
	// The checks that follow say what stands in the way.
	if err := a.startSavedServer(ctx, s); err != nil {
		a.say("The server did not start: %v", err)
	} else {
		a.say("Started the server")
	}
	return nil
}

func (a *app) printChecks(host agents.Host, checks []doctor.Check) {
	colours := a.palette()
	paint := map[doctor.Level]func(string) string{doctor.OK: colours.Green, doctor.Warning: colours.Yellow, doctor.Problem: colours.Red}
	for _, c := range checks {
		fmt.Fprintf(a.stdout, "%s  %-11s  %s\n", paint[c.Level](fmt.Sprintf("%-7s", c.Level)), c.Subject, term.Line(describeCheck(host, c)))
		if c.Fix != "" {
			fmt.Fprintf(a.stdout, "%22s%s\n", "", term.Line("fix: "+c.Fix))
		}
	}
}

func describeCheck(host agents.Host, c doctor.Check) string {
	if c.File == "" {
		return c.Message
	}
	return findings.Place{File: tilde(host, c.File), Line: c.Line}.String() + ": " + c.Message
}
