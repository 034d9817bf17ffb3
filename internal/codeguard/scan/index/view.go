package index

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// view is the project as the analysis sees it: as it is on disk, or with some
// files changed in memory.
type view struct {
	*Index
	// changes has nil for a file that is removed.
	changes map[string]*content
}

func (v *view) content(name string) *content {
	if c, changed := v.changes[name]; changed {
		return c
	}
	if f := v.lookup(name); f != nil {
		return f.load(v.Index).Content
	}
	return nil
}

func (v *view) Exists(name string) bool {
	dir, isDir := strings.CutSuffix(name, "/")
	if !isDir {
		c, changed := v.changes[name]
		return c != nil || !changed && v.lookup(name) != nil
	}
	for changed, c := range v.changes {
		if c != nil && strings.HasPrefix(changed, name) {
			return true
		}
	}
	return !strings.HasPrefix(dir, "..") && !path.IsAbs(dir) && v.dir(dir) != nil
}

func (v *view) Config(name string) []byte {
	if c := v.content(name); c != nil {
		return c.Config
	}
	return nil
}

func (v *view) File(name string) *ir.File { return v.decode(name, v.content(name)) }

func (v *view) Package(dir string) []string {
	var names []string
	if d := v.dir(dir); d != nil {
		names = d.files
	}
	names = v.withChanges(names, func(name string, _ *content) bool { return path.Dir(name) == dir })
	return slices.DeleteFunc(names, func(name string) bool {
		return ir.LanguageOf(name) != ir.Go || strings.HasSuffix(name, "_test.go")
	})
}

func (v *view) Defining(method string) []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.withChanges(v.defining[method], func(_ string, c *content) bool { return slices.Contains(c.Methods, method) })
}

func (v *view) Constrained(key string) rules.Kinds {
	var kinds rules.Kinds
	for _, name := range v.Defining(key) {
		kinds |= v.content(name).constraints()[key]
	}
	return kinds
}

// withChanges returns a copy of a sorted list of files, with the changed ones that belong in it.
func (v *view) withChanges(names []string, belongs func(string, *content) bool) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, changed := v.changes[name]
		return changed
	})
	for name, c := range v.changes {
		if c != nil && belongs(name, c) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// analyse returns the results of some files, as far as it gets before ctx ends.
func (v *view) analyse(ctx context.Context, names []string) map[string]taint.Result {
	return parallel(ctx, names, func(name string) (result taint.Result, ok bool) {
		c := v.content(name)
		if c == nil {
			return result, true
		}
		defer func() { // One odd file must not take the whole check down.
			if recover() != nil {
				result, ok = taint.Result{Findings: c.Secrets, Cut: true}, true
			}
		}()
		if !c.Parsed || taint.IsTest(name) { // Only its secrets count in a test.
			return taint.Result{Findings: c.Secrets}, true
		}
		// A file that has changed under the index is analysed once that is noticed.
		if lowered := v.decode(name, c); lowered != nil {
			var err error
			if result, err = taint.Analyse(ctx, v, v.rules, lowered); err != nil {
				return result, false
			}
		}
		result.Findings = append(result.Findings, c.Secrets...)
		return result, true
	})
}
