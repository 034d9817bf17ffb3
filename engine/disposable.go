package engine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// isDisposable reports whether all that a loss takes is scratch, or a build's output.
func (s *surveyor) isDisposable(l *shell.Loss, p string) bool {
	if l.InTemp {
		// TMPDIR may name another folder, or be unset and leave the path at the root.
		rest := strings.TrimPrefix(p, "/tmp")
		if exists(fixedPart(rest+"/", l.Glob)) || !s.allDisposable(l, s.ownTemp()+rest) {
			return false
		}
	}
	if l.Search && !l.Glob && len(l.Names) > 0 && s.findsOnlyToolOutput(s.real(p), l.Names) {
		return true
	}
	return s.allDisposable(l, p)
}

// isAbandoned reports whether a loss is a move of real work to a disposable place,
// from where a later delete would take it with no copy. all are its command's losses.
func (s *surveyor) isAbandoned(move *shell.Loss, all []shell.Loss) bool {
	if move.Kind != shell.Moved || move.Unknown || !s.spend(len(all)) {
		return false
	}
	deletesFreely := func(l shell.Loss) bool {
		l.Kind, l.Tree = shell.Deleted, false
		return l.Fresh || !l.Unknown && s.isDisposable(&l, s.abs(l.Path))
	}
	return slices.ContainsFunc(all, func(arrival shell.Loss) bool {
		return arrival.From == move.Path && deletesFreely(arrival)
	}) && !deletesFreely(*move)
}

func (s *surveyor) ownTemp() string { return s.abs(filepath.ToSlash(os.TempDir())) }

// allDisposable judges each file of a glob; one without files, by its own spelling.
func (s *surveyor) allDisposable(l *shell.Loss, p string) bool {
	paths := []string{p}
	if l.Glob {
		dir, name := path.Split(strings.TrimRight(p, "/"))
		if actual := s.real(dir); strings.Trim(name, "*.") == "" && s.tempRootOf(actual) == actual {
			return false // That is the temp folder itself, with everybody's files.
		}
		if matches := s.expand(p); len(matches) > 0 {
			paths = matches
		}
	}
	for _, p := range paths {
		disposable := s.isScratch(s.real(p), false)
		if l.Kind == shell.Deleted {
			entry := entryOf(p, s.readlink)
			disposable = s.isScratch(entry, l.Tree) || s.isBuildOutput(entry)
		}
		if !disposable {
			return false
		}
	}
	return s.Spent == ""
}

func (s *surveyor) tempRootOf(p string) string {
	if root := tempFolderOf(p); root != "" {
		return root
	}
	if own := s.real(s.ownTemp()); own != "/" && withinAnyCase(p, own) {
		return own
	}
	return ""
}

// isScratch reports whether p lies in a temp folder, apart from all that is precious.
func (s *surveyor) isScratch(p string, tree bool) bool {
	root := s.tempRootOf(p)
	touches := func(dir string) bool { return withinAnyCase(p, dir) || withinAnyCase(dir, p) }
	if root == "" || root == p || slices.ContainsFunc(s.precious, touches) {
		return false
	}
	for dir := path.Dir(p); withinAnyCase(dir, root); dir = path.Dir(dir) {
		if !s.spend(1) || isRepository(dir) || exists(dir+"/HEAD") && exists(dir+"/objects") {
			return false
		}
	}
	return !tree || !s.mayHoldRepository(p, maxPathLength)
}

// mayHoldRepository looks for one at p, and so many levels beneath it.
func (s *surveyor) mayHoldRepository(p string, levels int) bool {
	info, err := os.Lstat(native(p))
	if err != nil || !info.IsDir() {
		return err != nil && !os.IsNotExist(err)
	}
	if levels == 0 || slices.Contains(toolFolders, path.Base(p)) {
		return !s.spend(1) || isRepository(p)
	}
	entries := readDir(p, maxOperandLookups-s.operandLookups+1)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	isBare := has("HEAD") && has("objects")
	if !s.spend(len(entries)+1) || isBare || slices.ContainsFunc(repositoryMarks, has) {
		return true
	}
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() && s.mayHoldRepository(p+"/"+e.Name(), levels-1)
	})
}

// checkoutOf returns the git repository that holds dir, or nil.
func (s *surveyor) checkoutOf(dir string) *checkout {
	c, known := s.repos[dir]
	if known {
		return c
	}
	top := s.topOf(dir)
	c, known = s.repos[top]
	if !known && top != "" {
		c = openCheckout(top, s.home())
		put(&s.repos, top, c)
	}
	put(&s.repos, dir, c)
	return c
}

// isBuildOutput reports whether p is, or lies in, something with a build's name
// that git ignores, and holds nothing that git tracks.
func (s *surveyor) isBuildOutput(p string) bool {
	c := s.checkoutOf(path.Dir(p))
	if c == nil || withinAnyCase(s.project(), p) {
		return false
	}
	name, _ := cutDir(p, c.root, false)
	info, err := os.Lstat(native(p))
	isFolder := err != nil || info.IsDir()
	// A build may be large, and a checkout that somebody works in is at its top.
	return s.spend(1) && c.ignoresAsBuild(name, isFolder) && !c.tracksAny(name) && !s.mayHoldRepository(p, 1)
}

// findsOnlyToolOutput judges a search such as find . -name __pycache__.
func (s *surveyor) findsOnlyToolOutput(root string, names []string) bool {
	c := s.checkoutOf(root)
	if c == nil {
		return false
	}
	start, _ := cutDir(root, c.root, false)
	for _, name := range names {
		ignoredAnywhere := c.ignoresAsBuild(path.Join(start, "any", name), slices.Contains(toolFolders, name))
		if !isToolOutput(name) || !ignoredAnywhere || c.tracksName(name) {
			return false
		}
	}
	return true
}
