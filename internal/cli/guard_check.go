package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

func newGuardCheckCmd(a *app) *cobra.Command {
	format := findings.Text
	var asJSON bool
	var base string
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Run the code guard's check by hand",
		Long: `Report the findings in the project, or those that pass through some of its files
or folders. With --base, report only what has been introduced since the branch
left that revision, uncommitted changes included.

The exit status is 1 when a finding would block an edit.`,
		Example: `  vanzik guard check
  vanzik guard check src/routes/users.ts
  vanzik guard check --base origin/main --format sarif > guard.sarif`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if asJSON {
				format = findings.JSON
			}
			answer, err := a.guardCheck(cmd.Context(), args, base)
			if err != nil {
				return err
			}
			report := guard.Report(answer.Findings)
			if err := guard.WriteReport(a.stdout, report, answer.Partial, format, a.palette()); err != nil {
				return err
			}
			for _, note := range answer.Notes {
				a.say("note: %s", note)
			}
			const mostGaps = 10
			for _, gap := range answer.Partial[:min(len(answer.Partial), mostGaps)] {
				a.say("partial check: %s", gap)
			}
			if more := len(answer.Partial) - mostGaps; more > 0 {
				a.say("partial check: and %d more files", more)
			}
			totals := report.Totals()
			a.say("%d blocking, %d for review (source files in the project: %d, lines: %d)", totals.Errors, totals.Warnings, answer.Files, answer.Lines)
			if report.Failed(false) {
				return exitStatus(exitFailure)
			}
			return nil
		},
	}
	cmd.Flags().Var(&format, "format", "text, json, sarif or github")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	cmd.Flags().StringVar(&base, "base", "", "report only what is new since this git `revision`")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

func (a *app) guardCheck(ctx context.Context, paths []string, base string) (answer protocol.Response, err error) {
	project, req, err := checkedFiles(paths)
	if err != nil {
		return answer, err
	}
	scanner, err := a.scanner()
	if err != nil {
		return answer, err
	}
	if base != "" {
		req.Op = protocol.Since
		if req.Changes, err = guard.ChangesBackTo(ctx, project, base); err != nil {
			return answer, err
		}
	}
	// A terminal gets one line that changes, and a log a line for each quarter.
	onTerminal, shown := term.IsTerminal(a.stderr), -1
	answer, err = scanner.Run(ctx, project.Root, req, func(p protocol.Progress) {
		percent := 100 * p.Done / max(p.Total, 1)
		if onTerminal {
			fmt.Fprintf(a.stderr, "\rChecking: %d%%", percent)
		} else if percent/25 > shown {
			shown = percent / 25
			a.say("Checking: %d%%", percent)
		}
	})
	if onTerminal {
		fmt.Fprint(a.stderr, "\r              \r")
	}
	if base != "" && len(paths) > 0 {
		answer.Findings = slices.DeleteFunc(answer.Findings, func(f protocol.Finding) bool {
			return !slices.ContainsFunc(f.Hops, func(h protocol.Hop) bool {
				return slices.ContainsFunc(req.Files, func(name string) bool { return repo.Within(h.File, name) })
			})
		})
	}
	return answer, err
}

// checkedFiles returns the project of the first path, or of the working directory.
func checkedFiles(paths []string) (guard.Project, protocol.Request, error) {
	home, _ := os.UserHomeDir()
	project, req := guard.FindProject(".", ".", home), protocol.Request{Op: protocol.Scan}
	for i, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return project, req, err
		}
		if i == 0 {
			dir := repo.RealPath(path)
			if !info.IsDir() {
				dir = filepath.Dir(dir)
			}
			project = guard.FindProject(dir, ".", home)
		}
		name, ok := project.Name(path)
		if !ok {
			return project, req, hint.Wrap(fmt.Errorf("%s is outside the project in %s", path, project.Root), "check one project at a time")
		}
		req.Files = append(req.Files, name)
	}
	return project, req, nil
}
