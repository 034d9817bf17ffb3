// Package export writes audit records for other programs: as JSON lines, or as CSV.
package export

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Writer writes one record.
type Writer = func(api.Record) error

// JSONLines writes each record as the API gives it.
func JSONLines(out io.Writer) Writer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(r api.Record) error { return encoder.Encode(r) }
}

// CSV writes a header at once, and then a row for each record.
func CSV(out io.Writer) (Writer, error) {
	w := csv.NewWriter(out)
	err := w.WriteAll([][]string{{
		"seq", "timestamp", "kind", "tenant_id", "key", "agent_id", "session_id", "parent_session_id", "transport", "tool", "cwd",
		"scope", "action", "command", "path", "domain", "url", "est_cost",
		"decision", "matched_rule", "reason", "approval_id", "resolved_by", "offline", "duration_ms", "person", "policy_version", "outcome",
	}})
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	return func(r api.Record) error {
		req, answer := r.Request, cmp.Or(r.Approval, &api.Resolution{})
		row := []string{
			strconv.FormatInt(r.Seq, 10), r.Timestamp.Format(time.RFC3339Nano), r.Kind, r.TenantID, r.Key, r.AgentID, r.SessionID, req.ParentSessionID,
			r.Transport, req.Meta[engine.MetaTool], req.Meta[engine.MetaCwd],
			req.Scope, req.Action, req.Command, req.Path, req.Domain, req.URL, number(req.EstCost),
			string(r.Result.Decision), r.Result.MatchedRule, r.Result.Reason, r.Result.ApprovalID, answer.ResolvedBy,
			strconv.FormatBool(r.Offline), number(r.DurationMS), r.Person, r.PolicyVersion, api.OutcomeOf(&r),
		}
		for i := range row {
			row[i] = cell(row[i])
		}
		return w.WriteAll([][]string{row})
	}, err
}

// cell keeps text from acting: as a formula in a spreadsheet, or as an escape on a terminal.
func cell(text string) string {
	text = visible(text)
	if start := strings.IndexAny(text, "=+-@＝＋－＠"); start >= 0 && strings.TrimFunc(text[:start], unicode.IsSpace) == "" {
		return "'" + text
	}
	return text
}

// visible spells out all invisible characters but line feeds and tabs.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
