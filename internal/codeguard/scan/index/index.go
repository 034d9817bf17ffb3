// Package index keeps a project's files in their lowered form, with the result
// of each one's analysis, and redoes only what a change can affect.
package index

import (
	"context"
	"crypto/sha256"
	"iter"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/rogpeppe/go-internal/cache"
	"golang.org/x/sync/errgroup"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// maxFiles is the number of files beyond which a project is only indexed in part.
const maxFiles = 200_000

// Index is one project. Its methods must not be called at the same time.
type Index struct {
	// OnProgress, if set, is called now and then during an update.
	OnProgress func(protocol.Progress)

	root string
	// rules are the built-in ones alone while the project's have rulesErr.
	rules    *rules.Set
	rulesSum [sha256.Size]byte
	rulesErr error

	// mu guards dirs and files while analyses, which list folders as they need them, run in parallel.
	mu    sync.RWMutex
	dirs  map[string]*dir
	files map[string]*file

	// shared, if set, holds the files that this build has parsed.
	shared *cache.Cache
	build  string

	watcher *watcher
	// The work that is left: folders to list, files to read and files to analyse.
	unlisted          map[string]bool
	unread, stale     map[string]bool
	readers           map[ir.Symbol]map[string]bool // the files whose result read a symbol
	defining          map[string][]string           // the files that define a method
	reporting         map[string]bool               // the files whose result has findings
	decoded           decodeCache
	sources, lines    int
	changed, overflow bool
}

// Open returns the index of the project in a folder, with nothing read yet. With
// watch, it asks the system to report changes; otherwise [Index.Notice] looks for them.
func Open(root string, watch bool) (*Index, error) {
	x := &Index{
		root: root, dirs: map[string]*dir{}, files: map[string]*file{},
		unlisted: map[string]bool{".": true}, unread: map[string]bool{}, stale: map[string]bool{},
		readers: map[ir.Symbol]map[string]bool{}, defining: map[string][]string{}, reporting: map[string]bool{},
	}
	if watch {
		x.watcher = newWatcher()
	}
	return x, x.loadRules()
}

// Close stops watching.
func (x *Index) Close() { x.watcher.close() }

// Watching reports whether [Index.Notice] costs nothing when nothing has changed.
func (x *Index) Watching() bool { return x.watcher.works() }

// Size returns the number of source files that have been read, and of their lines.
func (x *Index) Size() (files, lines int) { return x.sources, x.lines }

// RulesError returns the mistakes in the project's own rules, which are then not used.
func (x *Index) RulesError() error { return x.rulesErr }

// Notice finds out which folders other programs have changed.
func (x *Index) Notice() {
	dirs, complete := x.watcher.drain()
	if !complete {
		dirs = slices.Collect(maps.Keys(x.dirs))
	}
	for _, name := range dirs {
		if x.dirs[name] != nil {
			x.unlisted[name] = true
		}
	}
	_ = x.loadRules() // Only the built-in rules can fail, and they did not in Open.
}

// batch is how many files are worked on between two reports of progress.
const batch = 256

// Update brings the index up to date, and reports whether it got there before ctx ended.
func (x *Index) Update(ctx context.Context) bool {
	for len(x.unlisted) > 0 && ctx.Err() == nil {
		for _, name := range slices.Sorted(maps.Keys(x.unlisted)) {
			if ctx.Err() == nil && x.unlisted[name] {
				x.list(name)
			}
		}
	}
	for names := range x.batches(ctx, x.unread) {
		for _, f := range parallel(ctx, names, func(name string) (*file, bool) { return x.files[name].load(x), true }) {
			x.admit(f)
		}
	}
	for names := range x.batches(ctx, x.stale) {
		for name, result := range (&view{Index: x}).analyse(ctx, names) {
			x.setResult(x.files[name], result)
			delete(x.stale, name)
		}
	}
	return len(x.unlisted)+len(x.unread)+len(x.stale) == 0
}

// batches yields a set of files in order of path, so that neighbours share what
// they import while it is decoded.
func (x *Index) batches(ctx context.Context, set map[string]bool) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for names := range slices.Chunk(slices.Sorted(maps.Keys(set)), batch) {
			if ctx.Err() != nil || !yield(names) {
				return
			}
			if total := 2 * len(x.files); x.OnProgress != nil {
				x.OnProgress(protocol.Progress{Done: max(0, total-2*len(x.unread)-len(x.stale)), Total: total})
			}
		}
	}
}

func (x *Index) setResult(f *file, result taint.Result) {
	for _, symbol := range f.Result.Reads {
		delete(x.readers[symbol], f.Path)
		if len(x.readers[symbol]) == 0 {
			delete(x.readers, symbol)
		}
	}
	for _, symbol := range result.Reads {
		if x.readers[symbol] == nil {
			x.readers[symbol] = map[string]bool{}
		}
		x.readers[symbol][f.Path] = true
	}
	delete(x.reporting, f.Path)
	if len(result.Findings) > 0 || result.Cut {
		x.reporting[f.Path] = true
	}
	f.Result, x.changed = result, true
}

// affected returns the files whose results have read any of some symbols.
func (x *Index) affected(symbols []ir.Symbol) map[string]bool {
	names := map[string]bool{}
	for _, symbol := range symbols {
		maps.Copy(names, x.readers[symbol])
	}
	return names
}

// passing returns the files with a finding that passes through a file.
func (x *Index) passing(name string) []string {
	var names []string
	for other := range x.reporting {
		if slices.ContainsFunc(x.files[other].Result.Findings, func(f taint.Finding) bool { return touches(f, name) }) {
			names = append(names, other)
		}
	}
	return names
}

func touches(f taint.Finding, name string) bool {
	return slices.ContainsFunc(f.Hops, func(h protocol.Hop) bool { return h.File == name })
}

// parallel returns what work gives for each name, as far as it gets before ctx ends.
func parallel[T any](ctx context.Context, names []string, work func(string) (T, bool)) map[string]T {
	results := make(map[string]T, len(names))
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if result, ok := work(name); ok {
				mu.Lock()
				defer mu.Unlock()
				results[name] = result
			}
			return nil
		})
	}
	_ = group.Wait() // No work fails.
	return results
}
