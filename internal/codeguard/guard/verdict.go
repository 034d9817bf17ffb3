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

// maxShown is how many findings an agent is told of at once.
const maxShown = 5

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
	var parts []string
	if len(blocks) > 0 {
		parts = append(parts, "Vanzik's code guard refused this edit, which would introduce:"+describe(blocks),
			"Nothing was written. Make the edit again with the fix. If the finding is wrong, ask the developer to suppress it.")
	}
	if len(reviews) > 0 {
		parts = append(parts, "Vanzik's code guard asks for a review of this edit:"+describe(reviews))
	}
	if len(answer.Notes) > 0 {
		parts = append(parts, term.Line("Vanzik's code guard notes that "+strings.Join(answer.Notes, "; ")+"."))
	}
	if len(answer.Partial) > 0 {
		parts = append(parts, term.Line("Vanzik's code guard made only a partial check: "+strings.Join(answer.Partial, "; ")+"."))
	}
	text := strings.Join(parts, "\n")
	if len(blocks) == 0 {
		return agents.Outcome{Warning: text}
	}
	return agents.Outcome{Block: true, Reason: text}
}

func describe(list []protocol.Finding) string {
	var lines []string
	for _, f := range list[:min(len(list), maxShown)] {
		lines = append(lines, fmt.Sprintf("%s: %s", f.Rule, headline(f)))
		for i, hop := range f.Hops {
			lines = append(lines, fmt.Sprintf("  %-6s %s:%d: %s", role(f, i), hop.File, hop.Line, hop.Text))
		}
		lines = append(lines, "  fix    "+f.Fix)
	}
	if more := len(list) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	for i, line := range lines {
		lines[i] = "\n" + term.Line(line)
	}
	return strings.Join(lines, "")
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
