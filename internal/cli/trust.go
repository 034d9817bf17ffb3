package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
)

func newTrustCmd(a *app) *cobra.Command {
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's exceptions count",
		Long: `Show the exceptions in this project's .vanzik.yaml, and trust them as they are.
One that is changed or added later does not count until you trust it too.
The project's denials and holds need no trust.`,
		Example: "  vanzik trust\n  vanzik trust --revoke",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.stateDir()
			if err != nil {
				return err
			}
			host := machine.Host(a.getenv)
			project := layers.New(dir, host.Home).Project(host.Dir)
			if project == nil {
				return errors.New("the working directory is gone")
			}
			if revoke {
				if err := project.TrustOnly(nil); err != nil {
					return err
				}
				a.report("No exception of %s counts now.", tilde(host, project.Root))
				return nil
			}
			return a.trust(cmd, project, yes)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "ask nothing")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "trust none of them")
	return cmd
}

func (a *app) trust(cmd *cobra.Command, project *layers.Project, yes bool) error {
	if err := project.Problem(); err != nil {
		return hint.Wrap(err, "mend the file, then run `vanzik trust` again")
	}
	exceptions := project.Rules().Exceptions()
	if len(exceptions) == 0 {
		a.say("This project has no exceptions to trust.")
		return project.TrustOnly(nil)
	}
	var rows [][]string
	for _, e := range exceptions {
		trust, lifts := "new", "holds"
		if project.Trusts(e) {
			trust = "trusted"
		}
		if e.Force {
			lifts = "holds and denials"
		}
		rows = append(rows, []string{trust, e.Scope, rulebook.ExceptionEntry(e).Target, lifts, a.where(e.File, e.Line)})
	}
	if err := a.printTable([]string{"STATE", "SCOPE", "ALLOWS", "LIFTS", "FROM"}, rows); err != nil {
		return err
	}
	if !yes && len(project.Untrusted()) > 0 {
		if !a.interactive() {
			return usagef("there is no terminal to ask on: pass --yes to trust these")
		}
		if err := a.ask(cmd.Context(), yesOrNo("Let agents do these without asking?", &yes)); err != nil || !yes {
			a.say("Nothing was trusted.")
			return exitStatus(exitFailure)
		}
	}
	if err := project.TrustOnly(exceptions); err != nil {
		return err
	}
	a.report("These exceptions count in %s and its linked worktrees.", tilde(machine.Host(a.getenv), project.Folder()))
	return nil
}

func newPauseCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "pause DURATION",
		Short: "Let held calls pass for a while",
		Long: `Let the calls that would need approval pass, for up to 24 hours. They are audited
as paused. Denials, Vanzik's own protection, the team's rules and snapshots go on.`,
		Example: "  vanzik pause 10m",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			length, err := positiveDuration("a pause", args[0])
			if err != nil {
				return err
			}
			if length > layers.MaxPause {
				return usagef("a pause lasts 24 hours at most; for longer, see `vanzik rule allow` and `vanzik policy packs`")
			}
			dir, err := a.stateDir()
			if err != nil {
				return err
			}
			if _, err := layers.Pause(dir, length); err != nil {
				return err
			}
			a.report("%s", pauseNotice(dir))
			return nil
		},
	}
}

// pauseNotice returns "" unless holds are paused.
func pauseNotice(dir state.Dir) string {
	end, _ := layers.PausedUntil(dir) // A pause that cannot be read is no pause.
	if end.IsZero() {
		return ""
	}
	return fmt.Sprintf("Holds are paused until %s; denials go on. `vanzik resume` ends the pause.", end.Local().Format("Mon 15:04:05"))
}

func newResumeCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "End a pause",
		Example: "  vanzik resume",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := a.stateDir()
			if err != nil {
				return err
			}
			wasPaused := pauseNotice(dir) != ""
			if err := layers.Resume(dir); err != nil {
				return err
			}
			if wasPaused {
				a.report("Calls that need approval are held again.")
			} else {
				a.report("Holds were not paused.")
			}
			return nil
		},
	}
}
