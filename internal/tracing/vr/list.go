package vr

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// Skipped counts the files that a step left out.
type Skipped struct {
	// Withheld files are off limits by the policy.
	Withheld int `json:"withheld,omitempty"`
	// Unreadable files are too large, or closed to this user.
	Unreadable int `json:"unreadable,omitempty"`
}

// summary words what was left out, for the trace.
func (s Skipped) summary() string { return strings.Join(s.remarks(false, ""), " ") }

// locateAll is [Reader.locate] for several arguments. None means the working directory.
func (r *Reader) locateAll(args []string) ([]string, error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	names := make([]string, len(args))
	for i, arg := range args {
		var err error
		if names[i], err = r.locate(arg); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// files returns in order the files at or beneath the given names. Ignored ones
// count only where nothing else does, as in a folder of dependencies.
func (r *Reader) files(ctx context.Context, names []string) ([]string, error) {
	all, err := r.repo.Files(ctx, r.at.commit)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, dir := range names {
		found := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !repo.Within(name, dir) })
		if len(found) == 0 && dir != "." {
			if r.at.commit != repo.WorkingCopy {
				return nil, r.notFound(r.display(dir))
			}
			if found, err = r.repo.Walk(ctx, dir); err != nil {
				return nil, r.notFound(r.display(dir))
			}
		}
		// A file that is asked for by name gets the reason, not just a count.
		if slices.Equal(found, []string{dir}) {
			if err := r.rules.check(r.repo.Path(dir)); err != nil {
				return nil, r.refuse(r.display(dir), err)
			}
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(name string) bool { return r.rules.isTrace(r.repo.Path(name)) }), nil
}

// Listing is the files under some folders.
type Listing struct {
	// Paths start at the working directory.
	Paths []string `json:"paths"`
	// Folded is not empty when the files are too many to show. Paths then has
	// only those at the top, and this the number of files in each folder there.
	Folded map[string]int `json:"folded,omitempty"`
	Skipped
}

// List returns the files under some folders.
func (r *Reader) List(ctx context.Context, paths []string, all bool) (*Listing, error) {
	dirs, err := r.locateAll(paths)
	if err != nil {
		return nil, err
	}
	files, err := r.files(ctx, dirs)
	if err != nil {
		return nil, err
	}
	allowed := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return r.rules.check(r.repo.Path(name)) != nil })
	listing := &Listing{Paths: []string{}, Folded: map[string]int{}, Skipped: Skipped{Withheld: len(files) - len(allowed)}}
	fold := !all && len(strings.Join(allowed, "\n")) > pageSize
	for _, name := range allowed {
		dir := dirs[slices.IndexFunc(dirs, func(dir string) bool { return repo.Within(name, dir) })]
		rest := strings.TrimPrefix(name, dir+"/")
		if slash := strings.IndexByte(rest, '/'); fold && name != dir && slash >= 0 {
			listing.Folded[r.display(name[:len(name)-len(rest)+slash])]++
		} else {
			listing.Paths = append(listing.Paths, r.display(name))
		}
	}
	return listing, r.record(&trace.Record{Op: trace.OpList, Query: strings.Join(dirs, " "), Text: listing.summary()})
}

// History is some commits, the newest first.
type History []repo.LogEntry

// Log returns the newest commits that touch some files or folders, or any.
func (r *Reader) Log(ctx context.Context, paths []string, limit int) (History, error) {
	names, err := r.locateAll(r.orRoot(paths))
	if err != nil {
		return nil, err
	}
	entries, err := r.repo.Log(ctx, r.at.commit, names, limit)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if len(entries) == 0 && !r.at.has(name) {
			return nil, fmt.Errorf("%w; a revision goes after --rev", r.notFound(r.display(name)))
		}
	}
	return append(History{}, entries...), r.record(&trace.Record{Op: trace.OpLog, Query: strings.Join(names, " ")})
}

func (r *Reader) orRoot(paths []string) []string {
	if len(paths) == 0 {
		return []string{r.repo.Root}
	}
	return paths
}
