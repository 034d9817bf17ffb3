// Package auditlog reads the audit log in order, and prints it for a terminal.
package auditlog

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/export"
)

// Printer prints one record.
type Printer = export.Writer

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
		case r.Kind == api.KindRun:
			label, why = api.OutcomeRan, r.Result.Reason
		case api.IsTest(r.Request):
			label, paint = "test", p.Dim
		case r.Kind == api.KindRetention:
			label, why = "pruned", r.Result.Reason
		case r.Kind == api.KindAdmin:
			label, why = "admin", r.Result.Reason
		case r.Offline:
			why += ", " + map[string]string{api.KindCheck: "decided offline", api.KindGuard: "code guard"}[r.Kind]
		}
		target := term.Shorten(strings.TrimSpace(r.Request.Action+" "+cmp.Or(r.Request.Target(), r.Result.Matched)), 200)
		_, err := fmt.Fprintf(out, "%s  %s %-11s  %-10s  %s  %s\n", p.Dim(r.Timestamp.Local().Format(time.DateTime)), paint(fmt.Sprintf("%-9s", term.Line(label))),
			term.Line(cmp.Or(r.AgentID, "-")), term.Line(r.Request.Scope), term.Line(target), p.Dim("["+term.Line(why)+"]"))
		return err
	}
}
