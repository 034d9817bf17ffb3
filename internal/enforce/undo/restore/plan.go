// Package restore brings a snapshot back. A [Plan] works out what differs, and
// changes nothing. [Plan.Apply] first saves all that it will replace, and then
// replaces each file in one step, so it can stop anywhere and be run again.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Plan is what restoring a snapshot would do. Close it after use.
type Plan struct {
	Snapshot *store.Snapshot
	// Files is in order, so a folder comes before what is in it.
	Files []Change
	// Kept has the files that the call seems not to have touched, and that have changed since.
	Kept []string
	// Problems says what cannot be restored.
	Problems []string

	store *store.Store
	only  []string
	repos []*repoPlan
	// saved is the snapshot's files, by path.
	saved   map[string]Change
	folders map[string]bool
	scratch string
}

// Change is one path to set.
type Change struct {
	Want, Now store.File
	// checkedOut holds the content, for a file that the snapshot left to git.
	checkedOut string
}

// Path returns the path that changes.
func (c Change) Path() string { return string(c.Want.Path) }

// New plans a restore. With only, whose paths are absolute and pass through no link,
// it takes just the files and staged content at or beneath them.
func New(ctx context.Context, from *store.Store, snapshot *store.Snapshot, only []string) (*Plan, error) {
	p := &Plan{Snapshot: snapshot, store: from, only: only, saved: map[string]Change{}, folders: map[string]bool{}}
	for _, file := range snapshot.Files {
		p.saved[string(file.Path)] = Change{Want: file}
	}
	err := p.checkPaths()
	for _, saved := range snapshot.Repos {
		err = cmp.Or(err, p.planRepo(ctx, saved), p.addCommitted(ctx, saved))
	}
	if err := cmp.Or(err, p.planFiles()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close removes the plan's temporary files.
func (p *Plan) Close() error { return os.RemoveAll(p.scratch) }

// Empty reports whether all is as it was already.
func (p *Plan) Empty() bool { return len(p.Files) == 0 && len(p.gitSteps()) == 0 }

func (p *Plan) tempDir() (dir string, err error) {
	if p.scratch == "" {
		if p.scratch, err = os.MkdirTemp("", "vanzik-undo-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(p.scratch, "")
}

func (p *Plan) chosen(path string) bool {
	return len(p.only) == 0 || slices.ContainsFunc(p.only, func(dir string) bool { return paths.Within(path, dir) })
}

// checkPaths refuses a path that the snapshot has nothing for.
func (p *Plan) checkPaths() error {
	for _, path := range p.only {
		found := slices.ContainsFunc(p.Snapshot.Files, func(f store.File) bool { return paths.Within(string(f.Path), path) })
		for _, r := range p.Snapshot.Repos {
			for _, staged := range r.Index {
				found = found || paths.Within(pathIn(r, staged.Name), path)
			}
			for _, committed := range r.Committed {
				folder := pathIn(r, committed.Folder)
				found = found || paths.Within(folder, path) || paths.Within(path, folder)
			}
		}
		if !found {
			return hint.Wrap(fmt.Errorf("snapshot %s has nothing at %s", p.Snapshot.ID, path),
				"see what it has with `vanzik undo %s --dry-run`", p.Snapshot.ID)
		}
	}
	return nil
}

func pathIn(r store.Repo, name store.Text) string {
	return filepath.Join(string(r.Root), filepath.FromSlash(string(name)))
}

func (p *Plan) planFiles() error {
	changes := map[string]Change{}
	for path, c := range p.saved {
		if !p.chosen(path) {
			continue
		}
		var err error
		if c.Now, err = p.current(path); err != nil {
			return err
		}
		switch {
		case isAsSaved(c):
		case c.Want.Maybe && !wasTouched(c) && !slices.Contains(p.only, path):
			if c.Want.Kind != store.Folder && c.Now.Kind != store.Folder {
				p.Kept = append(p.Kept, path)
			}
		default:
			changes[path] = c
		}
	}
	for _, c := range slices.Collect(maps.Values(changes)) {
		if err := p.addFolders(changes, c); err != nil {
			return err
		}
	}
	// A folder that was not there goes only if nothing else has been put in it.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(changes))) {
		if c := changes[path]; c.Want.Kind == store.Absent && c.Now.Kind == store.Folder && !isEmptied(path, changes) {
			delete(changes, path)
		}
	}
	p.Files = slices.SortedFunc(maps.Values(changes), func(a, b Change) int { return cmp.Compare(a.Path(), b.Path()) })
	slices.Sort(p.Kept)
	return nil
}

// addFolders adds the folders that a change needs.
func (p *Plan) addFolders(changes map[string]Change, c Change) error {
	if c.Want.Kind == store.Absent {
		return nil
	}
	for dir := filepath.Dir(c.Path()); !p.isFolder(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		now, err := p.current(dir)
		if err != nil {
			return err
		}
		want := p.saved[dir].Want
		if want.Kind != store.Folder {
			want = store.File{Path: store.Text(dir), Kind: store.Folder} // With no mode, it gets the usual one.
		}
		changes[dir] = Change{Want: want, Now: now}
	}
	return nil
}

func isEmptied(dir string, changes map[string]Change) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return changes[filepath.Join(dir, entry.Name())].Want.Kind != store.Absent
	})
}

// current returns the state of a path. Beneath a link that has taken a folder's
// place there is nothing, so that no file is written or removed through it.
func (p *Plan) current(path string) (store.File, error) {
	if !p.isFolder(filepath.Dir(path)) {
		return store.File{Path: store.Text(path), Kind: store.Absent}, nil
	}
	return store.Inspect(path)
}

func (p *Plan) isFolder(dir string) bool {
	is, known := p.folders[dir]
	if known {
		return is
	}
	project := string(p.Snapshot.Project)
	_, saved := p.saved[dir]
	inProject := dir != project && paths.Within(dir, project)
	if saved || inProject || project == "" {
		file, _ := store.Inspect(dir)
		is = file.Kind == store.Folder
	} else {
		// The project itself may have been moved, and a link left in its place.
		info, err := os.Stat(dir)
		is = err == nil && info.IsDir()
	}
	is = is && (dir == filepath.Dir(dir) || p.isFolder(filepath.Dir(dir)))
	p.folders[dir] = is
	return is
}

func isAsSaved(c Change) bool {
	if c.Now.Kind != c.Want.Kind || c.Now.Mode != c.Want.Mode || c.Now.Size != c.Want.Size || c.Now.Target != c.Want.Target {
		return false
	}
	return c.Want.Kind != store.Regular || sumOf(c.Path()) == c.Want.Object
}

func sumOf(path string) store.Object {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	object, _, _ := store.Sum(f) // After an error it equals nothing.
	return object
}

// wasTouched reports whether a file that was only at risk is now as the call would have left it.
func wasTouched(c Change) bool {
	return c.Now.Kind == store.Absent || slices.ContainsFunc(c.Want.Becomes, func(blob string) bool {
		return blob != "" && gitstate.BlobID(gitstate.FormatOf(blob), c.Path()) == blob
	})
}
