package viewer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// A step names files from its own root, which may be a submodule or another
// nested repository. The pages name all files from the outermost root.

// roots are the folders that steps start at, without those that lie inside another.
type roots []string

// below returns the path from dir to a folder beneath it, with a final slash.
// It goes by the text alone, since the log may come from another system.
func below(dir, folder string) (prefix string, ok bool) {
	rest, ok := strings.CutPrefix(folder, dir)
	rest = strings.ReplaceAll(rest, `\`, "/")
	if !ok || !strings.HasPrefix(rest, "/") || dir == "" {
		return "", false
	}
	return rest[1:] + "/", true
}

// outermost returns the root that holds a folder, and the path from there.
func (known roots) outermost(folder string) (root, prefix string) {
	for _, root := range known {
		if prefix, ok := below(root, folder); ok {
			return root, prefix
		}
	}
	return folder, ""
}

// add takes in a root, and reports whether it holds any that were outermost until now.
func (known *roots) add(root string) (widened bool) {
	if slices.Contains(*known, root) {
		return false
	}
	if _, prefix := known.outermost(root); prefix != "" {
		return false
	}
	before := len(*known)
	*known = slices.DeleteFunc(*known, func(other string) bool {
		_, inside := below(root, other)
		return inside
	})
	widened = len(*known) < before
	*known = append(*known, root)
	return widened
}

// rename makes a step start at the outermost root.
func (known roots) rename(r *trace.Record) {
	root, prefix := known.outermost(r.Root)
	r.Root = root
	if r.File != "" {
		r.File = prefix + r.File
	}
	for i := range r.Shown {
		r.Shown[i].File = prefix + r.Shown[i].File
	}
}

// findRepo sets the repository to the outermost one around the given one, or
// around the first that the log names, if that is on this machine.
func (s *site) findRepo() {
	var root string
	switch {
	case s.Repo != nil:
		root, _ = s.roots.outermost(s.Repo.Root)
		if root == s.Repo.Root {
			return
		}
	case len(s.steps) > 0:
		root = s.steps[0].Root
	}
	if !filepath.IsAbs(root) {
		return
	}
	if found, err := repo.Find(root); err == nil && found.Root == root {
		s.Repo = found
	}
}
