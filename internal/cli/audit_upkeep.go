package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/settingsedit"
)

func newAuditVerifyCmd(f *serverFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		Short:   "Check that no record was changed or removed",
		Long:    "Check the audit log's hash chain. If it is broken, name the first record that was changed or removed, and exit 1.",
		Example: "  vanzik audit verify",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			v, err := server.Verify(cmd.Context())
			switch {
			case err != nil:
			case f.asJSON:
				err = f.a.printJSON(v)
			case v.OK:
				_, err = fmt.Fprintf(f.a.stdout, "The audit log is intact: %d records.\n", v.Records)
			default:
				_, err = fmt.Fprintf(f.a.stdout, "The audit log is broken: %s. Intact records before that: %d.\n", term.Line(v.Problem), v.Records)
			}
			if v.KeyInDatabase {
				f.a.say("The audit key is kept in the database, so whoever can write there can forge the log. See `vanzik server --audit-key-file`.")
			}
			if err == nil && !v.OK {
				return exitStatus(exitFailure)
			}
			return err
		}),
	}
}

func newAuditPruneCmd(f *serverFlags) *cobra.Command {
	var before string
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "prune --before TIME",
		Short:   "Remove old records, keeping the chain valid",
		Example: "  vanzik audit prune --before 90d --dry-run",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			cutoff, err := api.ParseTime(before, time.Now())
			if err != nil {
				return usagef("--before: %w", err)
			}
			pruned, err := server.Prune(cmd.Context(), cutoff, dryRun)
			if dryRun {
				return f.done(pruned, err, "Would remove %d records.", pruned.Removed)
			}
			return f.done(pruned, err, "Removed %d records.", pruned.Removed)
		}),
	}
	cmd.Flags().StringVar(&before, "before", "", "remove what was written before this `time`: an age (90d), a date, or RFC 3339")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only count the records")
	_ = cmd.MarkFlagRequired("before") // The flag exists.
	return cmd
}

func newAuditRetentionCmd(f *serverFlags) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "retention [AGE|forever]",
		Short:   "Show or set how long this machine's server keeps records",
		Long:    "Show or set how long this machine's server keeps records. It removes older ones when it starts, and once an hour.\nThe server's own --retention flag overrides this.",
		Example: "  vanzik audit retention 90d",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			endpoint, err := f.a.endpoint()
			if err != nil {
				return err
			} else if !endpoint.IsLocal(endpoint.Dir) || f.tenant != "" {
				return hint.Wrap(errors.New("a team server has one retention, which its operator sets"), "see `vanzik server --retention`")
			}
			config := endpoint.Config
			if len(args) == 1 {
				if config.Retention, err = parseRetention(args[0]); err != nil {
					return err
				}
				if dryRun && !f.asJSON {
					return f.a.previewConfig(endpoint.Dir, config)
				} else if !dryRun {
					if err := endpoint.Dir.SaveConfig(config); err != nil {
						return err
					}
				}
			}
			retention := cmp.Or(config.Retention, "forever")
			if f.asJSON {
				return f.a.printJSON(map[string]string{"retention": retention})
			}
			_, err = fmt.Fprintln(f.a.stdout, term.Line(retention))
			return err
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the diff, and write nothing")
	return cmd
}

// parseRetention returns an age as the configuration stores it.
func parseRetention(age string) (string, error) {
	if age == "forever" {
		return "", nil
	}
	if keep, err := api.ParseDuration(age); err != nil || keep == 0 {
		return "", usagef("%q is neither an age, such as 90d, nor forever", age)
	}
	return age, nil
}

// previewConfig prints what saving config would change.
func (a *app) previewConfig(dir state.Dir, config state.Config) error {
	file, readErr := settingsedit.Read(dir.Path(state.ConfigFile))
	text, err := json.MarshalIndent(config, "", "  ")
	if err = errors.Join(readErr, err); err == nil {
		a.printDiff(settingsedit.Change{File: file, New: append(text, '\n')}.Diff())
	}
	return err
}
