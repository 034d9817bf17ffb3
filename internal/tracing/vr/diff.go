package vr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// Change is how one file differs.
type Change struct {
	Path string `json:"path"`
	// Status is "added", "deleted" or "modified".
	Status string `json:"status"`
	// Patch is a unified diff. It is empty when there is a Remark, or no room.
	Patch  string `json:"patch,omitempty"`
	Remark string `json:"remark,omitempty"`
}

// Changes is the result of a comparison.
type Changes struct {
	Files []Change `json:"files"`
	// More is true when patches were left out for lack of room.
	More bool `json:"more"`
	Skipped
}

// Comparison says what to compare the reader's state with.
type Comparison struct {
	// From is the older revision. If empty, it is the parent of the reader's.
	From      string
	Paths     []string
	NamesOnly bool
}

// Diff returns what changed on the way to the reader's state.
func (r *Reader) Diff(ctx context.Context, c Comparison) (*Changes, error) {
	dirs, err := r.locateAll(r.orRoot(c.Paths))
	if err != nil {
		return nil, err
	}
	old, err := r.older(ctx, c.From)
	if err != nil {
		return nil, err
	}
	defer old.tree.Close()
	names, err := r.repo.Changed(ctx, old.commit, r.at.commit)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if !old.has(dir) && !r.at.has(dir) {
			return nil, fmt.Errorf("%w; a revision goes after --from or --rev", r.notFound(r.display(dir)))
		}
	}

	changes, size := &Changes{Files: []Change{}}, 0
	record := &trace.Record{Op: trace.OpDiff, Query: fmt.Sprintf("%s since %.12s", strings.Join(dirs, " "), old.commit)}
	for _, name := range names {
		if !slices.ContainsFunc(dirs, func(dir string) bool { return repo.Within(name, dir) }) || r.rules.isTrace(r.repo.Path(name)) {
			continue
		}
		change, sides := r.compare(old, name)
		mayRunOver := size == 0 && slices.Contains(dirs, name) // The diff of one named file is printed in full.
		switch {
		case change.Status == "":
			continue
		case r.rules.check(r.repo.Path(name)) != nil:
			changes.Withheld++
			continue
		case c.NamesOnly:
			change.Patch, sides = "", nil
		case change.Patch != "" && size+len(change.Patch) > pageSize && !mayRunOver:
			change.Patch, sides, changes.More = "", nil, true
		}
		for _, side := range sides {
			if err := r.keep(side.file); err != nil {
				return nil, err
			}
			record.Shown = append(record.Shown, trace.Excerpt{Version: side.Version, Ranges: side.ranges})
		}
		changes.Files, size = append(changes.Files, change), size+len(change.Patch)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	record.Text = changes.summary()
	return changes, r.record(record)
}

func (r *Reader) older(ctx context.Context, rev string) (*snapshot, error) {
	commit, err := r.repo.Revision(ctx, rev)
	if rev == "" {
		commit, err = r.repo.Parent(ctx, r.at.commit)
	} else if err == nil && commit == repo.WorkingCopy {
		err = errors.New("the working copy can only be the newer side of a diff")
	}
	if err != nil {
		return nil, err
	}
	return r.openSnapshot(ctx, commit)
}

func (s *snapshot) has(name string) bool {
	_, err := s.tree.Read(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// side is the lines of one version that a patch shows.
type side struct {
	*file
	ranges []trace.Range
}

// compare returns a change with no status if the file is the same in both.
func (r *Reader) compare(older *snapshot, name string) (Change, []side) {
	newer, path := r.at, r.display(name)
	change := Change{Path: path, Status: "modified"}
	oldData, oldErr := older.tree.Read(name)
	newData, newErr := newer.tree.Read(name)
	if errors.Is(newErr, repo.ErrNotRegular) && oldErr == nil {
		// A commit holds a link as the text of its target.
		if target, err := os.Readlink(r.repo.Path(name)); err == nil && filepath.ToSlash(target) == string(oldData) {
			return Change{}, nil
		}
	}
	absent := func(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, repo.ErrFolder) }
	oldLabel, newLabel := "a/"+path, "b/"+path
	switch {
	case absent(oldErr) && absent(newErr), oldErr == nil && newErr == nil && bytes.Equal(oldData, newData):
		return Change{}, nil
	case errors.Is(oldErr, repo.ErrTooLarge) && errors.Is(newErr, repo.ErrTooLarge):
		change.Remark = "it " + newErr.Error() + ", so it was not compared and may be unchanged"
		return change, nil
	case absent(oldErr):
		change.Status, oldLabel, oldErr = "added", "/dev/null", nil
	case absent(newErr):
		change.Status, newLabel, newErr = "deleted", "/dev/null", nil
	}
	old, oldBinary := older.decode(name, oldData)
	now, newBinary := newer.decode(name, newData)
	for _, err := range []error{oldErr, newErr, oldBinary, newBinary} {
		if err != nil {
			change.Remark = "it " + err.Error()
			return change, nil
		}
	}

	before, after := joinLines(old.lines), joinLines(now.lines)
	patch, err := udiff.ToUnifiedDiff(oldLabel, newLabel, before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil || len(patch.Hunks) == 0 {
		change.Remark = "no line's text differs"
		return change, nil
	}
	change.Patch = patch.String()
	sides := []side{{file: old}, {file: now}}
	shift := 0 // how far the lines have moved so far
	for _, hunk := range patch.Hunks {
		oldLine, newLine := hunk.FromLine, hunk.FromLine+shift
		for _, line := range hunk.Lines {
			if line.Kind != udiff.Insert {
				sides[0].ranges = extend(sides[0].ranges, oldLine)
				oldLine++
			}
			if line.Kind != udiff.Delete {
				sides[1].ranges = extend(sides[1].ranges, newLine)
				newLine++
			}
		}
		shift = newLine - oldLine
	}
	return change, slices.DeleteFunc(sides, func(s side) bool { return s.ranges == nil })
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
