// Package taint follows request data through a project's IR.
//
// [Analyse] interprets one file over abstract values. A value knows which
// library names it goes by, which functions and classes it may be, what is known
// of its text, and which request data it holds. Every function of the file is an
// entry point. A call into the project is answered by a summary of the callee
// for those arguments, which is computed once.
//
// The result depends only on the file and on the symbols listed in
// [Result.Reads], so an index knows exactly when to compute it again.
package taint

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/dialect"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/resolve"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// Program is the project around a file.
type Program interface {
	// Exists also takes a folder, with a slash after it.
	resolve.Tree
	// File returns a source file, or nil.
	File(name string) *ir.File
	// Package returns the Go files of a folder, in order.
	Package(dir string) []string
	// Defining returns the files with a class that defines a method, in order.
	Defining(method string) []string
	// Constrained returns the kinds that any file's [Constraints] have under a key.
	Constrained(key string) rules.Kinds
}

// Finding is a finding with what identifies it while lines move.
type Finding struct {
	protocol.Finding
	// Input names the request data, such as "query.name".
	Input string
	// From and In are the functions of the source and the sink.
	From, In string
	// Shape is the sink's call and the fixed text around the data.
	Shape string
	// Handler is the entry point that it was found from.
	Handler string
	// Steps are what makes the flow unsafe: the places that put the data into
	// the text of a query, a command, a page or a path, and last the sink.
	Steps []Step
}

// Step is an expression in a function.
type Step struct {
	File, Function string
	Line, EndLine  int
}

// Result is what the analysis of one file found.
type Result struct {
	Findings []Finding
	// Reads has what it looked at in the project, in order.
	Reads []ir.Symbol
	// Routed has the handlers of other files that were analysed behind their
	// middleware, which says more than their own file's findings can.
	Routed []string
	// HasRequests is true when the file reads a request in a way that the rules know.
	HasRequests bool
	// Cut is true when it stopped following calls because there were too many.
	Cut bool
}

// Limits that keep the analysis of any file short.
const (
	maxEntrySteps = 300_000
	maxFileSteps  = 2_000_000
	maxCallDepth  = 16
	// maxIdleDepth is for calls that get no request data, and are only followed
	// to learn what they return.
	maxIdleDepth = 3
)

// run is the analysis of one file.
type run struct {
	ctx     context.Context
	program Program
	lang    *rules.Language
	dialect *dialect.Dialect
	file    *ir.File

	// The first pass stays inside the file. Most files handle no request and
	// need no more; the others are run again with linked set.
	linked, handlesRequests bool

	result  Result
	reads   map[ir.Symbol]struct{}
	globals map[global]*value
	imports map[global]*value
	// summaries has those of the current entry point, and idleSummaries those
	// that involve no request data.
	summaries, idleSummaries map[uint64]*summary

	entries         []entry
	queued, covered map[*ir.Func]bool
	handler         string // the current entry point
	steps, limit    int
	stopped         bool
	// unjudged counts the calls that got request data, and that nothing explains.
	unjudged int

	thread
}

// thread is the place that the analysis is at.
type thread struct {
	frame   *frame
	checked facts
	dead    bool // the code is unreachable
	// quiet is set while working out a declaration's value, which reports nothing.
	quiet bool
	// serving is set once the entry point has had to do with a request.
	serving bool
	// guess says why the function under way may not be the one that is really called.
	guess string
	// schemas has what the route's middleware validates each part of the request with.
	schemas []field
	// routePath is that of the route whose handler is under way, if it is known.
	routePath string
	idle      int
	stack     []*ir.Func
}

// Analyse returns the findings that start in a file. It fails only when ctx ends.
func Analyse(ctx context.Context, program Program, set *rules.Set, file *ir.File) (Result, error) {
	var r *run
	for _, linked := range []bool{false, true} {
		r = &run{
			ctx: ctx, program: program, lang: set.Languages[file.Language], dialect: dialect.Of(file.Language),
			file: file, linked: linked,
			reads: map[ir.Symbol]struct{}{}, globals: map[global]*value{}, imports: map[global]*value{},
			summaries: map[uint64]*summary{}, idleSummaries: map[uint64]*summary{},
			queued: map[*ir.Func]bool{}, covered: map[*ir.Func]bool{},
		}
		r.all()
		if !r.handlesRequests {
			break
		}
	}
	if r.stopped {
		return Result{}, ctx.Err()
	}
	r.result.HasRequests = r.handlesRequests
	r.result.Reads = slices.Sorted(maps.Keys(r.reads))
	return r.result, nil
}

// all runs the top-level code, then each function that it has not covered.
func (r *run) all() {
	r.begin(nil)
	r.frame.discards = true
	r.eval(r.file.Body)
	for i := 0; i < len(r.entries) && (r.linked || !r.handlesRequests); i++ {
		if e := r.entries[i]; !r.covered[e.fn] {
			r.begin(e.checked)
			r.handler = e.id()
			r.enter(e.closure, nil)
		}
	}
}

func (r *run) begin(checked facts) {
	r.thread = thread{frame: &frame{file: r.file, scope: &scope{top: true}}, checked: checked}
	r.budget()
}

// budget starts the count of an entry point's steps.
func (r *run) budget() {
	r.limit = min(r.steps+maxEntrySteps, maxFileSteps)
	clear(r.summaries)
}

// aside runs f in the top-level scope of a file, whatever else is under way.
func (r *run) aside(file *ir.File, within *scope, f func()) {
	saved := r.thread
	r.thread = thread{frame: &frame{file: file, scope: &scope{top: within == nil, parent: within}}, quiet: true}
	f()
	r.thread = saved
}

// IsTest reports whether a file is a test or a test's data, by its path.
func IsTest(name string) bool {
	dir, base := path.Split(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	// In Next.js, folders are the parts of a URL.
	isPagesRoute := strings.Contains("/"+dir, "/pages/api/") && !strings.Contains(stem, ".")
	isAppRoute := strings.Contains("/"+dir, "/app/") && (stem == "route" || stem == "page")
	if isPagesRoute || isAppRoute {
		return false
	}
	for part := range strings.SplitSeq(dir, "/") {
		switch strings.Trim(part, "_") {
		case "test", "tests", "mocks", "testdata", "fixture", "fixtures", "e2e", "cypress":
			return true
		}
	}
	if parent, name := path.Split(path.Clean(dir)); name == path.Base(parent)+"test" { // like net/http/httptest
		return true
	}
	return base == "tests.py" || base == "conftest.py" || strings.HasPrefix(base, "test_") ||
		strings.HasSuffix(stem, "_test") || strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec")
}
