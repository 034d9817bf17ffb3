// Package auditlog prints audit records: for a terminal, as JSON lines, or as CSV.
package auditlog

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/server/api"
)

// Printer prints one record.
type Printer func(api.Record) error

// JSONLines prints each record as the API gives it.
func JSONLines(out io.Writer) Printer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(r api.Record) error { return encoder.Encode(r) }
}

// Text prints each record as one inert line.
func Text(out io.Writer, p term.Palette) Printer {
	return func(r api.Record) error {
		label, paint := string(r.Result.Decision), p.Green
		switch r.Result.Decision {
		case engine.Deny:
			paint = p.Red
		case engine.RequireApproval:
			label, paint = "HOLD", p.Yellow
		}
		why := r.Result.MatchedRule
		switch {
		case r.Kind == api.KindApproval && r.Approval != nil:
			label, why = r.Approval.Outcome, r.Result.Reason
		case r.Kind == api.KindRetention:
			label, why = "pruned", r.Result.Reason
		case r.Kind == api.KindAdmin:
			label, why = "admin", r.Result.Reason
		case r.Offline:
			why += ", " + map[string]string{api.KindCheck: "decided offline", api.KindGuard: "code guard"}[r.Kind]
		}
		target := []rune(strings.TrimSpace(r.Request.Action + " " + cmp.Or(r.Request.Target(), r.Result.Matched)))
		const most = 200
		if len(target) > most {
			target = append(target[:most], '…')
		}
		_, err := fmt.Fprintf(out, "%s  %s %-11s  %-10s  %s  %s\n", p.Dim(r.Timestamp.Local().Format(time.DateTime)), paint(fmt.Sprintf("%-9s", term.Line(label))),
			term.Line(cmp.Or(r.AgentID, "-")), term.Line(r.Request.Scope), term.Line(string(target)), p.Dim("["+term.Line(why)+"]"))
		return err
	}
}

// CSV prints a header at once, and then a row for each record.
func CSV(out io.Writer) (Printer, error) {
	w := csv.NewWriter(out)
	err := w.WriteAll([][]string{{
		"seq", "timestamp", "kind", "tenant_id", "key", "agent_id", "session_id", "parent_session_id", "transport", "tool", "cwd",
		"scope", "action", "command", "path", "domain", "url", "est_cost",
		"decision", "matched_rule", "reason", "approval_id", "resolved_by", "offline", "duration_ms", "person", "policy_version",
	}})
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	return func(r api.Record) error {
		req, answer := r.Request, cmp.Or(r.Approval, &api.Resolution{})
		row := []string{
			strconv.FormatInt(r.Seq, 10), r.Timestamp.Format(time.RFC3339Nano), r.Kind, r.TenantID, r.Key, r.AgentID, r.SessionID, req.ParentSessionID,
			r.Transport, req.Meta[engine.MetaTool], req.Meta[engine.MetaCwd],
			req.Scope, req.Action, req.Command, req.Path, req.Domain, req.URL, number(req.EstCost),
			string(r.Result.Decision), r.Result.MatchedRule, r.Result.Reason, r.Result.ApprovalID, answer.ResolvedBy,
			strconv.FormatBool(r.Offline), number(r.DurationMS), r.Person, r.PolicyVersion,
		}
		for i := range row {
			row[i] = cell(row[i])
		}
		return w.WriteAll([][]string{row})
	}, err
}

// cell keeps text from acting: as a formula in a spreadsheet, or as an escape on a terminal.
func cell(text string) string {
	text = term.Text(text)
	if start := strings.IndexAny(text, "=+-@＝＋－＠"); start >= 0 && strings.TrimFunc(text[:start], unicode.IsSpace) == "" {
		return "'" + text
	}
	return text
}
