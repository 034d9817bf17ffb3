// Package approvals shows held calls on a terminal, and takes the answers.
package approvals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/server/api"
)

// Show prints all that a person needs in order to answer. Each line of the
// request stands behind a bar, so that none can pass for a line of ours.
func Show(out io.Writer, p term.Palette, a api.Approval, now time.Time) error {
	req := a.Request
	var b strings.Builder
	left := max(a.ExpiresAt.Sub(now).Round(time.Second), 0)
	fmt.Fprintf(&b, "%s  %s  %s  %s\n", p.Yellow(term.Line(a.ID)), p.Bold(term.Line(cmp.Or(req.AgentID, "(no agent id)"))),
		term.Line(strings.TrimSpace(req.Scope+" "+req.Action)), p.Dim(left.String()+" left"))
	quote := func(text string, paint func(line string) string) {
		for line := range strings.Lines(text) {
			fmt.Fprintf(&b, "  %s %s\n", p.Dim("│"), paint(term.Line(strings.TrimSuffix(line, "\n"))))
		}
	}
	for _, text := range []string{req.Command, req.Path, cmp.Or(req.URL, req.Domain), indented(req.Meta[engine.MetaArguments])} {
		quote(text, func(line string) string { return line })
	}
	quote(a.Diff, func(line string) string { return paintChange(p, line) })
	detail := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  %s %s\n", p.Dim(fmt.Sprintf("%-8s", name)), term.Line(value))
		}
	}
	if req.Meta[engine.MetaArgumentsCut] != "" {
		detail("cut", "The arguments were too large to send whole, so their long texts are cut short")
	}
	pieces := a.Pieces
	if len(pieces) < 2 {
		d := a.Result
		pieces = []engine.Piece{{Target: d.Matched, Reason: d.Reason, Rule: d.MatchedRule, Layer: d.Layer, File: d.RuleFile, Line: d.RuleLine}}
	}
	for _, piece := range pieces {
		if piece.Target != req.Target() {
			detail("matched", strings.TrimSpace(piece.Action+" "+piece.Target))
		}
		detail("why", piece.Reason)
		detail("rule", piece.Rule+whereWritten(piece))
	}
	if len(a.Pieces) > 1 {
		// The decision's reason is the first piece's, followed by what the whole call would destroy.
		detail("at stake", strings.TrimLeft(strings.TrimPrefix(a.Result.Reason, pieces[0].Reason), ". "))
	}
	detail("folder", req.Meta[engine.MetaCwd])
	detail("key", a.Key)
	if a.Result.SecondPerson {
		detail("needs", "A second person: the caller cannot approve it")
	}
	_, err := fmt.Fprintln(out, b.String())
	return err
}

// indented lays JSON out for reading. Other text comes back as it is.
func indented(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

func paintChange(p term.Palette, line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return p.Green(line)
	case strings.HasPrefix(line, "-"):
		return p.Red(line)
	}
	return line
}

func whereWritten(piece engine.Piece) string {
	if piece.File == "" {
		return ""
	}
	return fmt.Sprintf(" (%s, %s:%d)", piece.Layer, piece.File, piece.Line)
}
