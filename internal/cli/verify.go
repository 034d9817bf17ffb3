package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/settings/verify"
)

func newVerifyCmd(a *app) *cobra.Command {
	var options verify.Options
	var require []string
	var strict, asJSON bool
	format := findings.Text
	cmd := &cobra.Command{
		Use:   "verify [DIR]",
		Short: "Check a repository's committed agent settings",
		Long: `Check that a repository's agent settings hold the guard that its manifest
declares, that nothing in them turns hooks off, and what code they run.
It works offline, and exits 1 on an error. DIR is by default the top of the
repository around the working directory.`,
		Example: `  vanzik verify --require claude-code,codex
  vanzik verify --base origin/main --format github
  vanzik verify --format sarif > vanzik.sarif`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, id := range require {
				if _, err := hint.OneOf("agent", id, registry.IDs()); err != nil {
					return usageError{err}
				}
				agent, _ := registry.Lookup(id)
				options.Require = append(options.Require, agent)
			}
			if len(args) == 1 {
				options.Dir = args[0]
				if _, err := os.Stat(options.Dir); errors.Is(err, fs.ErrNotExist) {
					return fmt.Errorf("there is no folder %s", options.Dir)
				}
			} else {
				dir, err := os.Getwd()
				if err != nil {
					return err
				}
				home, _ := os.UserHomeDir()
				options.Dir = repo.Project(dir, home)
			}
			report, err := verify.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			if asJSON {
				format = findings.JSON
			}
			if err := report.Write(a.stdout, format, a.palette()); err != nil {
				return err
			}
			if format == findings.Text || format == findings.GitHub {
				a.say("%s", report.Totals())
			}
			if report.Failed(strict) {
				return exitStatus(exitFailure)
			}
			return nil
		},
	}
	cmd.Flags().Var(&format, "format", "text, json, sarif or github")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	cmd.Flags().StringSliceVar(&require, "require", nil, "`agents` whose settings must hold Vanzik's hook, besides the manifest's")
	cmd.Flags().StringVar(&options.Base, "base", "", "fail on new code, a weaker guard or a wider permission since this `revision`")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}
