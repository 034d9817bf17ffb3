package cli

import (
	"bufio"
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/cli/auditlog"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/export"
)

func newAuditCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a, ownLog: true}
	var follow bool
	var limit uint32
	var cursorFile string
	cmd := f.serverCmd(&cobra.Command{
		Use:   "audit",
		Short: "Show the audit log",
		Long:  "Show the newest records of the audit log, oldest first.",
		Example: `  vanzik audit --decision deny --since 24h
  vanzik audit --search "git push" --json
  vanzik audit --follow
  vanzik audit --json --cursor audit.cursor`,
		Args: cobra.NoArgs,
	})
	filtered := auditFilterFlags(cmd, f)
	cmd.RunE = filtered(func(cmd *cobra.Command, server *client.Client, filter api.Filter) error {
		emit := auditlog.Text(a.stdout, a.palette())
		if f.asJSON {
			emit = export.JSONLines(a.stdout)
		}
		if cursorFile != "" || cmd.Flags().Changed("after") {
			return a.resumeAudit(cmd, server, filter, cursorFile, follow, emit)
		}
		if records := f.unaudited(cmd.Context()); records != nil && !follow {
			if cmd.Flags().Changed("limit") {
				filter.Limit = int64(limit)
			}
			return auditlog.Spooled(records, filter, emit)
		}
		// A program that reads the log cannot tell that it was cut short.
		if f.asJSON && !follow && (limit == 0 || !cmd.Flags().Changed("limit")) {
			return auditlog.All(cmd.Context(), server, filter, emit)
		}
		filter.Limit = int64(limit)
		var shown uint32
		seq, err := auditlog.Last(cmd.Context(), server, filter, func(r api.Record) error { shown++; return emit(r) })
		switch {
		case err != nil:
		case follow:
			return auditlog.Follow(cmd.Context(), server, filter, seq, emit, a.sayLost)
		case seq == 0 && !f.asJSON:
			a.say("No records.")
		case shown == limit && !cmd.Flags().Changed("limit"):
			a.say("These are the newest %d. `--limit 0` shows all.", limit)
		}
		return err
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new records")
	cmd.Flags().Uint32VarP(&limit, "limit", "n", api.DefaultLimit, "how many of the newest records to show; 0 for all, as --json shows")
	cmd.Flags().StringVar(&cursorFile, "cursor", "", "print what is new since the last run with this `file`, and note there how far this one got")
	cmd.MarkFlagsMutuallyExclusive("cursor", "limit")
	cmd.MarkFlagsMutuallyExclusive("after", "limit")
	cmd.AddCommand(newAuditExportCmd(f), newAuditVerifyCmd(f), newAuditPruneCmd(f), newAuditRetentionCmd(f))
	return cmd
}

func (a *app) sayLost(err error) { a.say("Lost the server (%v). Trying again.", err) }

// resumeAudit prints every record after the filter's start, or after the cursor in file.
func (a *app) resumeAudit(cmd *cobra.Command, server *client.Client, filter api.Filter, file string, follow bool, emit auditlog.Printer) (err error) {
	if file != "" {
		cursor, openErr := auditlog.OpenCursor(file)
		if openErr != nil {
			return openErr
		}
		if err := cursor.Check(cmd.Context(), server); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, cursor.Save()) }()
		filter.After, emit = max(filter.After, cursor.Seq), cursor.Track(emit)
	}
	if follow {
		return auditlog.Follow(cmd.Context(), server, filter, filter.After, emit, a.sayLost)
	}
	return auditlog.All(cmd.Context(), server, filter, emit)
}

func newAuditExportCmd(f *serverFlags) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print all matching records as JSON lines or CSV",
		Example: "  vanzik audit export --format csv --since 2026-01-01 > audit.csv",
		Args:    cobra.NoArgs,
	}
	cmd.RunE = auditFilterFlags(cmd, f)(func(cmd *cobra.Command, server *client.Client, filter api.Filter) (err error) {
		out := bufio.NewWriter(f.a.stdout)
		emit := export.JSONLines(out)
		if format == "csv" && !f.asJSON {
			if emit, err = export.CSV(out); err != nil {
				return err
			}
		} else if format != "jsonl" {
			return usagef("--format must be jsonl, or csv without --json")
		}
		if records := f.unaudited(cmd.Context()); records != nil {
			return errors.Join(auditlog.Spooled(records, filter, emit), out.Flush())
		}
		return errors.Join(auditlog.All(cmd.Context(), server, filter, emit), out.Flush())
	})
	cmd.Flags().StringVar(&format, "format", "jsonl", "jsonl or csv")
	return cmd
}

type filteredRun func(*cobra.Command, *client.Client, api.Filter) error

// auditFilterFlags adds the flags that select records. Its result makes the
// command's function from one that takes the filter.
func auditFilterFlags(cmd *cobra.Command, f *serverFlags) func(filteredRun) func(*cobra.Command, []string) error {
	values := map[string]*string{}
	for _, flag := range [][3]string{
		{"agent", "agent_id", "only this agent's `id`"},
		{"session", "session_id", "only the session with this `id`, and its children"},
		{"decision", "decision", "only this `verdict`: allow, deny or require_approval"},
		{"scope", "scope", "only this `scope`, such as shell"},
		{"transport", "transport", "only this `transport`, such as claude_code"},
		{"rule", "rule", "only what the rule with this `id` decided"},
		{"kind", "kind", "only this `kind`: check, approval, guard, retention, admin or test"},
		{"outcome", "outcome", "only these `outcomes`, as the dashboard counts them: allowed, held, denied, approved, expired, …"},
		{"person", "person", "only this `person`'s calls and changes"},
		{"key", "key", "only what came with the key of this `name`"},
		{"trial", "trial", "only what this `version`, on trial, would have decided differently"},
		{"after", "after", "only the records after this `seq`, oldest first"},
		{"search", "q", "only records with all these `words`"},
		{"since", "since", "from this `time` on: an age (2h, 7d), a date, or RFC 3339"},
		{"until", "until", "before this `time`"},
	} {
		values[flag[1]] = cmd.Flags().String(flag[0], "", flag[2])
	}
	return func(fn filteredRun) func(*cobra.Command, []string) error {
		return f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			query := url.Values{"family": {"true"}}
			for name, value := range values {
				query.Set(name, *value)
			}
			if strings.EqualFold(query.Get("decision"), "hold") { // as the log is printed
				query.Set("decision", "require_approval")
			}
			filter, err := api.ParseFilter(query)
			if err != nil {
				return usagef("--%w", err)
			}
			return fn(cmd, server, filter)
		})
	}
}

// unaudited returns the calls that hooks decided alone, if no server runs here
// to take them. One that runs gets them now, so that its log is whole.
func (f *serverFlags) unaudited(ctx context.Context) []api.Record {
	a := f.a
	endpoint, err := a.endpoint()
	if err != nil || endpoint.Config.Remote || a.getenv("VANZIK_URL") != "" {
		return nil
	}
	if endpoint.Dir.ServerRuns() {
		_ = hook.FlushSpool(ctx, endpoint.Dir, client.New(endpoint)) // The server tries again by itself.
		return nil
	}
	if f.asksTeam(endpoint) && endpoint.Config.Team.URL != "" {
		return nil // The team's log can be read without this machine's server.
	}
	records := hook.Spooled(endpoint.Dir)
	if len(records) > 0 {
		a.say("No server is running, so these are only the calls that hooks decided alone. `vanzik server start` adds them to its log.")
	}
	return records
}
