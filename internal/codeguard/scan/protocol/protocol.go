// Package protocol is what vanzik and vanzik-scan say to each other: one JSON
// request and its answer, over a Unix socket or the standard streams.
package protocol

import "time"

// Version changes when the two programs would misunderstand each other.
const Version = 1

// RulesFile is where a project adds to the rules, in its root folder.
const RulesFile = ".vanzik-guard.yaml"

// MaxFileSize is the size of the largest file that is looked at at all.
const MaxFileSize = 8 << 20

// Op is what a request asks for.
type Op string

// The requests.
const (
	// Judge reports what Changes would introduce.
	Judge Op = "judge"
	// Since reports what the project has that it would not have after Changes,
	// which hold the files of an earlier commit.
	Since Op = "since"
	// Scan reports the findings that pass through Files, or all of them.
	Scan Op = "scan"
	// Outline lists the symbols of the one file in Changes.
	Outline Op = "outline"
	// Ping only counts the files that are indexed.
	Ping Op = "ping"
)

// Request is a question about one project. Paths start at its root and have
// forward slashes.
type Request struct {
	Version int      `json:"version"`
	Op      Op       `json:"op"`
	Changes []Change `json:"changes,omitempty"`
	Files   []string `json:"files,omitempty"`
	// Within is how soon the answer is needed, even if partial. Zero waits for all of it.
	Within time.Duration `json:"within,omitempty"`
	// Shallow leaves the rest of the folder unread, for one that is no project.
	Shallow bool `json:"shallow,omitempty"`
}

// Change is the whole content of a file, or its removal.
type Change struct {
	Path    string `json:"path"`
	Content []byte `json:"content,omitempty"`
	Remove  bool   `json:"remove,omitempty"`
}

// Response answers a request. Any number of them with only Progress may come first.
type Response struct {
	Findings []Finding `json:"findings,omitempty"`
	// Partial says what the check did not cover, and Notes what else the developer should know.
	Partial []string `json:"partial,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Files and Lines count the source code in the index.
	Files int `json:"files,omitempty"`
	Lines int `json:"lines,omitempty"`

	Symbols  []Symbol  `json:"symbols,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// Progress counts the steps of indexing.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Symbol is one line of an outline.
type Symbol struct {
	Depth     int    `json:"depth,omitempty"`
	Signature string `json:"signature"`
	Line      int    `json:"line"`
	EndLine   int    `json:"end_line"`
}

// Severity is how much harm a finding can do.
type Severity string

// The severities.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Severe reports whether s is High or Critical.
func (s Severity) Severe() bool { return s == High || s == Critical }

// Finding is a flow from a source to a sink, or a fault in one place.
type Finding struct {
	Rule     string   `json:"rule"`
	Title    string   `json:"title"`
	Severity Severity `json:"severity"`
	// Proven is true when every hop of a flow is known. Doubt says why not.
	Proven bool   `json:"proven"`
	Doubt  string `json:"doubt,omitempty"`
	// Hops go from the source to the sink. A finding without a flow has one.
	Hops []Hop  `json:"hops"`
	Fix  string `json:"fix"`
}

// Hop is one step of a flow.
type Hop struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Blocks reports whether the finding stops an edit. The others are for review.
func (f Finding) Blocks() bool { return f.Proven || f.Severity.Severe() }

// ForReview makes a finding one that blocks neither as proven nor by its severity.
func (f *Finding) ForReview(doubt string) {
	f.Proven, f.Doubt = false, doubt
	if f.Severity.Severe() {
		f.Severity = Medium
	}
}

// Source returns the first hop.
func (f Finding) Source() Hop { return f.Hops[0] }

// Sink returns the last hop.
func (f Finding) Sink() Hop { return f.Hops[len(f.Hops)-1] }
