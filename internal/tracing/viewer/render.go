package viewer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// manifest lists the files that Render wrote into a folder. It replaces or
// removes no others.
const manifest = ".vanzik-trace"

// Rendered describes a static copy.
type Rendered struct {
	Steps int `json:"steps"`
	// Written and Removed name files in the folder. The removed ones are pages
	// of an earlier copy.
	Written []string       `json:"written"`
	Removed []string       `json:"removed,omitempty"`
	Skipped []trace.Damage `json:"skipped,omitempty"`
}

// Render writes the pages into the folder out, as plain HTML that needs neither
// a server nor scripts. With dryRun, it only says what it would write.
func Render(ctx context.Context, options Options, out string, dryRun bool) (Rendered, error) {
	batch, err := options.Log.Tail().Next()
	if err != nil {
		return Rendered{}, err
	}
	s := &site{Options: options, model: newModel()}
	s.add(batch)
	pages := maps.Collect(s.pages())
	result := Rendered{Steps: len(s.steps), Written: slices.Sorted(maps.Keys(pages)), Skipped: s.skipped()}
	if result.Removed, err = stalePages(os.DirFS(out), pages); err != nil {
		return result, fmt.Errorf("%s: %w", out, err)
	}
	if dryRun {
		return result, nil
	}

	if err := os.MkdirAll(out, 0o700); err != nil {
		return result, err
	}
	root, err := os.OpenRoot(out)
	if err != nil {
		return result, err
	}
	defer root.Close()
	for _, name := range result.Removed {
		if err := root.Remove(name); err != nil {
			return result, err
		}
	}
	if err := writePrivate(root, manifest, []byte(strings.Join(result.Written, "\n")+"\n")); err != nil {
		return result, err
	}
	buffers := sync.Pool{New: func() any { return &page{} }}
	var writers errgroup.Group
	writers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for name, draw := range pages {
		writers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			p := buffers.Get().(*page)
			defer buffers.Put(p)
			p.Reset()
			draw(ctx, p)
			return writePrivate(root, name, p.Bytes())
		})
	}
	return result, writers.Wait()
}

// writePrivate writes a file for its owner alone, even if an earlier copy of it was open to others.
func writePrivate(root *os.Root, name string, data []byte) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return root.WriteFile(name, data, 0o600)
}

// renderedIn returns the names of the files that Render wrote into a folder.
func renderedIn(dir fs.FS) map[string]bool {
	listed, _ := fs.ReadFile(dir, manifest) // Without it, no file is ours.
	names := map[string]bool{}
	for name := range strings.FieldsSeq(string(listed)) {
		names[name] = true
	}
	return names
}

// stalePages returns the files of an earlier copy that this one lacks. It fails
// if a page would replace a file that is not from an earlier copy.
func stalePages(out fs.FS, pages map[string]drawer) (stale []string, err error) {
	entries, err := fs.ReadDir(out, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, hint.Wrap(errors.Unwrap(err), "name a new or empty folder with --out")
	}
	ours := renderedIn(out)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case pages[name] != nil && !ours[name]:
			return nil, hint.Wrap(fmt.Errorf("%s exists, and is not part of a rendered trace", name), "name a new or empty folder with --out")
		case pages[name] == nil && ours[name]:
			stale = append(stale, name)
		}
	}
	return stale, nil
}
