// Package findings holds what a check found in files, and renders it for
// people, scripts and code hosts.
package findings

import (
	"cmp"
	"slices"
)

// Severity says how much a finding matters. The values are SARIF's levels.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Place is a spot in a file. Lines and columns start at 1, and are 0 when unknown.
type Place struct {
	// File has forward slashes, and starts at the folder that was checked.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
}

// Step is one hop on the way to a finding, such as from a source to a sink.
type Step struct {
	Place
	Message string `json:"message"`
}

// Finding is one fault.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Place
	Message string `json:"message"`
	Fix     string `json:"fix"`
	Flow    []Step `json:"flow,omitempty"`
	// Properties are further facts, such as the agent that is concerned.
	Properties map[string]any `json:"properties,omitempty"`
	// Accepted is why someone has accepted the finding, which then fails nothing.
	Accepted string `json:"accepted,omitempty"`
}

// Rule describes a kind of finding.
type Rule struct {
	ID      string
	Summary string
}

// Report is the result of one check.
type Report struct {
	// Tool names the check, such as "vanzik verify".
	Tool string
	// Rules describes the findings' rules, where there is more to say than the id.
	Rules    []Rule
	Findings []Finding
}

// Sort orders the findings by file and position.
func (r Report) Sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// Totals counts findings. An accepted one counts only as that.
type Totals struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Accepted int `json:"accepted"`
}

// Totals counts the report's findings.
func (r Report) Totals() Totals {
	var t Totals
	for _, f := range r.Findings {
		switch {
		case f.Accepted != "":
			t.Accepted++
		case f.Severity == Error:
			t.Errors++
		default:
			t.Warnings++
		}
	}
	return t
}

// Failed reports whether there is an error, or with strict a warning.
func (r Report) Failed(strict bool) bool {
	t := r.Totals()
	return t.Errors > 0 || strict && t.Warnings > 0
}
