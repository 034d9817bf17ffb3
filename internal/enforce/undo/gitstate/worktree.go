package gitstate

import (
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// fileStat is what tells, without reading a file, that it has not changed.
type fileStat struct {
	modified, changed int64 // nanoseconds; changed is 0 where the system has none
	size              int64
	mode              fs.FileMode
}

// State is how a tracked file compares with its entry in the index.
type State uint8

// The states.
const (
	Clean   State = iota
	Private       // clean, but with a mode that git would not give it, such as 600
	Sparse        // left out of a sparse checkout
	Changed       // other content, another type, or missing
)

// Changed compares each entry with its file. A file that a filter would make
// equal to its blob may count as changed, which only means that it is saved.
func (g *Git) Changed(entries []Tracked) ([]State, error) {
	index, _ := lstat(filepath.Join(g.Dir, "index")) // Without it, every file is read.
	states := make([]State, len(entries))
	const perWorker = 500
	workers := min(runtime.GOMAXPROCS(0), 8, len(entries)/perWorker+1)
	var running sync.WaitGroup
	for w := range workers {
		running.Go(func() {
			c := comparer{g: g, indexed: index.modified, folders: map[string]bool{".": true}}
			defer c.files.close()
			for i := w * len(entries) / workers; i < (w+1)*len(entries)/workers && g.ctx.Err() == nil; i++ {
				states[i] = c.compare(&entries[i])
			}
		})
	}
	running.Wait()
	return states, g.ctx.Err()
}

type comparer struct {
	g       *Git
	indexed int64 // when the index was written
	folders map[string]bool
	files   neighbours
}

func (c *comparer) compare(e *Tracked) State {
	file := c.g.Root + string(filepath.Separator) + e.Name
	now, err := c.files.lstat(file)
	missing := err != nil || !c.isFolder(path.Dir(e.Name))
	switch {
	case missing && e.Flags&flagSkipWorktree != 0:
		return Sparse
	case missing, e.Stage != 0, e.Flags&flagIntentToAdd != 0, !hasMode(now.mode, e.Mode):
		return Changed
	case e.Mode == modeSubmodule:
		return Clean
	}
	sameTimes := now.modified == e.seen.modified && (now.changed == 0 || now.changed == e.seen.changed)
	// A file that was written in the same tick as the index may have changed since.
	untouched := sameTimes && now.size == e.seen.size && now.modified < c.indexed
	if !untouched {
		// Git zeroes the size of an entry that it could not be sure of.
		resized := now.size != e.seen.size && e.seen.size != 0
		if resized || BlobID(c.g.Format, file) != e.Blob {
			return Changed
		}
	}
	usual := []fs.FileMode{0o644, 0o755, 0o664, 0o775, 0o666}
	if now.mode.IsRegular() && !slices.Contains(usual, now.mode) {
		return Private
	}
	return Clean
}

// isFolder reports whether a name is a folder, and no link is on the way to it.
func (c *comparer) isFolder(name string) bool {
	is, known := c.folders[name]
	if !known {
		stat, err := lstat(c.g.Path(name))
		is = err == nil && stat.mode.IsDir() && c.isFolder(path.Dir(name))
		c.folders[name] = is
	}
	return is
}

func hasMode(mode fs.FileMode, gitMode string) bool {
	switch gitMode {
	case modeSubmodule:
		return mode.IsDir()
	case modeLink:
		return mode&fs.ModeSymlink != 0
	}
	executable := mode&0o100 != 0
	return mode.IsRegular() && (runtime.GOOS == "windows" || executable == (gitMode == modeExecutable))
}

// Untracked returns the names of the files that git neither tracks nor ignores.
// A repository among them is one name.
func (g *Git) Untracked() ([]string, error) {
	return g.list(Scope{}, "ls-files", "-z", "--others", "--exclude-standard")
}

// AllIgnored returns the names of the ignored files. An ignored folder is one name.
func (g *Git) AllIgnored() ([]string, error) {
	return g.list(Scope{}, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// Ignored returns those of the paths that git ignores, and tracks nothing in.
func (g *Git) Ignored(paths []string) ([]string, error) {
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = "./" + g.Name(p) // A colon at the start would make it a pattern.
	}
	out, err := g.run(join(names, "\x00"), "check-ignore", "-z", "--stdin")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil
	}
	ignored := split(out, "\x00")
	for i, name := range ignored {
		ignored[i] = g.Path(name)
	}
	return ignored, err
}

// WouldClean returns the paths that git clean removes from a scope. It passes on
// only the flags that choose files, so that the run stays a dry one.
func (g *Git) WouldClean(scope Scope, flags []string) ([]string, error) {
	args := []string{"-c", "core.quotePath=true", "clean", "--dry-run"}
	for _, flag := range flags {
		if slices.Contains([]string{"-d", "-x", "-X", "-f"}, flag) || strings.HasPrefix(flag, "--exclude=") {
			args = append(args, flag)
		}
	}
	cmd := g.command(append(append(args, "--"), scope.Pathspecs...)...)
	if scope.Dir != "" {
		cmd.Dir = scope.Dir
	}
	out, err := output(cmd)
	var paths []string
	for _, line := range split(out, "\n") {
		name, ok := strings.CutPrefix(line, "Would remove ")
		if !ok {
			continue
		}
		if strings.HasPrefix(name, `"`) {
			if name, err = strconv.Unquote(name); err != nil {
				return nil, errors.New("git clean names a file in an unknown way")
			}
		}
		paths = append(paths, filepath.Join(cmd.Dir, name))
	}
	return paths, err
}

// Worktrees returns the tops of all the repository's working trees.
func (g *Git) Worktrees() ([]string, error) {
	out, err := g.run("", "worktree", "list", "--porcelain")
	var roots []string
	for _, line := range split(out, "\n") {
		if root, ok := strings.CutPrefix(line, "worktree "); ok {
			roots = append(roots, filepath.Clean(root))
		}
	}
	return roots, err
}

// RecursesIntoSubmodules reports whether the configuration makes checkout and reset do so.
func (g *Git) RecursesIntoSubmodules() bool {
	out, _ := g.run("", "config", "--type=bool", "submodule.recurse") // It fails where that is not set.
	return out == "true\n"
}

// CommittedFiles returns the files that a commit has beneath a name.
func (g *Git) CommittedFiles(commit, name string) ([]store.Staged, error) {
	items, err := g.list(Beneath(name), "ls-tree", "-z", "-r", "--full-tree", commit)
	var files []store.Staged
	for _, item := range items {
		about, name, _ := strings.Cut(item, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			files = append(files, store.Staged{Name: store.Text(name), Entries: []store.IndexEntry{{Mode: fields[0], Blob: fields[2]}}})
		}
	}
	return files, err
}

// CheckOut writes some files of a commit into another folder, through an index of
// its own. Unlike the rest of the package it runs filters, as a checkout would.
func (g *Git) CheckOut(commit string, names []string, folder, index string) error {
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--force", "-z", "--stdin"}} {
		options := []string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "--git-dir=" + g.Common, "--work-tree=."}
		cmd := g.command(append(options, args...)...)
		cmd.Dir, cmd.Stdin = folder, strings.NewReader(join(names, "\x00"))
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
		if _, err := output(cmd); err != nil {
			return err
		}
	}
	return nil
}
