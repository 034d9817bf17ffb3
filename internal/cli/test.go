package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/policy/policytest"
)

func newTestCmd(a *app) *cobra.Command {
	var policy, run, output string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run a policy's tests",
		Long:  "Run the cases in *_test.yaml files. A folder is searched; the default is this one.",
		Example: `  vanzik test configs/tests
  vanzik test --policy new.yaml --run 'git push' --output junit`,
		RunE: func(_ *cobra.Command, paths []string) (err error) {
			if _, err := hint.OneOf("output", output, []string{"text", "json", "junit"}); err != nil {
				return usageError{err}
			}
			if asJSON {
				output = "json"
			}
			opts := policytest.Options{Fallback: sync.OnceValues(func() (*engine.Policy, error) { return a.loadPolicy("") })}
			opts.Home, _ = os.UserHomeDir() // Without one, ~ still matches ~.
			if opts.Run, err = regexp.Compile(run); err != nil {
				return usagef("--run: %w", err)
			}
			if policy != "" {
				if opts.Policy, err = a.loadPolicy(policy); err != nil {
					return err
				}
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}
			files, err := policytest.Find(paths)
			if err != nil {
				return err
			}
			var results []policytest.Result
			for _, file := range files {
				more, err := policytest.RunFile(file, opts)
				if err != nil {
					return err
				}
				results = append(results, more...)
			}
			if len(results) == 0 {
				return hint.Wrap(errors.New("no test cases were run"), "cases go under `tests:` in files named *_test.yaml, and --run must match their names")
			}
			return a.reportTests(results, output)
		},
	}
	cmd.Flags().StringVar(&policy, "policy", "", "test this `file`, whichever policy the tests name")
	cmd.Flags().StringVar(&run, "run", "", "run only the cases whose names match this `regexp`")
	cmd.Flags().StringVar(&output, "output", "text", "text, json or junit")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --output json")
	return cmd
}

func (a *app) reportTests(results []policytest.Result, output string) (err error) {
	var failed []policytest.Result
	for _, r := range results {
		if !r.Passed {
			failed = append(failed, r)
		}
	}
	passed := len(results) - len(failed)
	switch output {
	case "json":
		err = a.printJSON(map[string]any{"passed": passed, "failed": len(failed), "tests": results})
	case "junit":
		err = policytest.WriteJUnit(a.stdout, results)
	default:
		for _, r := range failed {
			fmt.Fprintf(a.stdout, "%s %s:%d: %s\n     %s\n", a.palette().Red("FAIL"), term.Line(r.File), r.Line, term.Line(r.Name), term.Line(r.Failure))
		}
		_, err = fmt.Fprintf(a.stdout, "%d passed, %d failed\n", passed, len(failed))
	}
	if err == nil && len(failed) > 0 {
		return exitStatus(exitFailure)
	}
	return err
}
