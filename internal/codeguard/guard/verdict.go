package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// An agent is told of at most maxShown findings, in fewer than maxText characters.
const (
	maxShown = 3
	maxText  = 1500
)

// outcome turns an answer into a verdict. With nothing to report it says
// nothing: the analysis cannot show that code is safe.
func outcome(answer protocol.Response) agents.Outcome {
	var blocks, reviews []protocol.Finding
	for _, f := range answer.Findings {
		if f.Blocks() {
			blocks = append(blocks, f)
		} else {
			reviews = append(reviews, f)
		}
	}
	var remarks []string
	if len(blocks) > 0 && len(reviews) > 0 {
		remarks = append(remarks, fmt.Sprintf("Further findings for review: %d. `vanzik guard check` lists them.", len(reviews)))
	}
	if len(answer.Notes) > 0 {
		remarks = append(remarks, "Vanzik's code guard notes that "+strings.Join(answer.Notes, "; ")+".")
	}
	if len(answer.Partial) > 0 {
		remarks = append(remarks, "Vanzik's code guard made only a partial check: "+strings.Join(answer.Partial, "; ")+".")
	}
	for i, remark := range remarks {
		remarks[i] = clip(term.Line(remark), 250)
	}
	switch {
	case len(blocks) > 0:
		remarks = slices.Insert(remarks, 0, "Nothing was written. Make the edit again with the fix. If the finding is wrong, ask the developer to suppress it.")
		return agents.Outcome{Block: true, Reason: worded("Vanzik's code guard refused this edit, which would introduce:", blocks, remarks)}
	case len(reviews) > 0:
		return agents.Outcome{Warning: worded("Vanzik's code guard asks for a review of this edit:", reviews, remarks)}
	}
	return agents.Outcome{Warning: strings.Join(remarks, "\n")}
}

// worded describes findings within maxText: it leaves out hops first, and then findings.
func worded(opening string, list []protocol.Finding, remarks []string) string {
	var text string
	for shown := min(len(list), maxShown); shown > 0; shown-- {
		for _, mostVia := range []int{8, 2, 0} {
			text = strings.Join(slices.Concat([]string{opening}, describe(list, shown, mostVia), remarks), "\n")
			if len(text) < maxText {
				return text
			}
		}
	}
	return clip(text, maxText-1)
}

// describe returns the lines for the first few findings, each with at most mostVia hops between its ends.
func describe(list []protocol.Finding, shown, mostVia int) []string {
	var lines []string
	for n, f := range list[:shown] {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Rule, headline(f)))
		left := max(0, len(f.Hops)-2-mostVia)
		for i, hop := range f.Hops {
			switch {
			case i == 0 || i > left:
				lines = append(lines, fmt.Sprintf("  %-6s %s:%d: %s", role(f, i), hop.File, hop.Line, hop.Text))
			case i == left:
				lines = append(lines, fmt.Sprintf("  via    (hops left out: %d)", left))
			}
		}
		if n == shown-1 || list[n+1].Fix != f.Fix {
			lines = append(lines, "  fix    "+f.Fix)
		}
	}
	if more := len(list) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	for i, line := range lines {
		lines[i] = clip(term.Line(line), 250)
	}
	return lines
}

// clip cuts text to at most so many bytes.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len("…")], "") + "…"
}

// headline returns words such as "SQL injection (critical, proven)".
func headline(f protocol.Finding) string {
	switch {
	case f.Proven:
		return fmt.Sprintf("%s (%s, proven)", f.Title, f.Severity)
	case f.Doubt != "":
		return fmt.Sprintf("%s (%s, for review: %s)", f.Title, f.Severity, f.Doubt)
	case !f.Blocks():
		return fmt.Sprintf("%s (%s, for review)", f.Title, f.Severity)
	}
	return fmt.Sprintf("%s (%s)", f.Title, f.Severity)
}

func role(f protocol.Finding, hop int) string {
	switch {
	case len(f.Hops) == 1:
		return "at"
	case hop == 0:
		return "source"
	case hop == len(f.Hops)-1:
		return "sink"
	}
	return "via"
}

// Report returns findings in the form that is rendered as text, JSON or SARIF.
// Those that block are errors, and those for review are warnings.
func Report(list []protocol.Finding) findings.Report {
	report := findings.Report{Tool: "vanzik guard"}
	for _, f := range list {
		out := findings.Finding{
			Rule: f.Rule, Severity: findings.Warning, Message: headline(f), Fix: f.Fix,
			Place:      findings.Place{File: f.Sink().File, Line: f.Sink().Line},
			Properties: map[string]any{"severity": f.Severity, "proven": f.Proven, "verdict": "review"},
		}
		if f.Blocks() {
			out.Severity, out.Properties["verdict"] = findings.Error, "block"
		}
		if len(f.Hops) == 1 {
			out.Message += ": " + f.Sink().Text
		} else {
			for i, hop := range f.Hops {
				step := findings.Step{Place: findings.Place{File: hop.File, Line: hop.Line}, Message: role(f, i) + ": " + hop.Text}
				out.Flow = append(out.Flow, step)
			}
		}
		if rule := (findings.Rule{ID: f.Rule, Summary: f.Title}); !slices.Contains(report.Rules, rule) {
			report.Rules = append(report.Rules, rule)
		}
		report.Findings = append(report.Findings, out)
	}
	report.Sort()
	return report
}
