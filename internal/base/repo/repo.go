// Package repo reads the files and history of a git repository, a jj
// repository or a plain folder. It never writes to one, so it also works where
// the repository is read-only.
//
// Files are named by their path from the root, with forward slashes.
package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/paths"
)

// ErrOutside is the error for a path that is not among a repository's files.
var ErrOutside = errors.New("outside the repository")

// Repo is a repository or a plain folder.
type Repo struct {
	// Root is absolute and has no symbolic links.
	Root string

	// gitDir is the git folder whose HEAD and index describe Root, if there is one.
	gitDir string
	// jjStore is the git folder in which jj keeps its commits, if this is a jj workspace.
	jjStore string
}

// Find returns the repository that holds dir, or else dir as a plain folder.
// Unlike [Top], it takes a home folder that is kept in git. A Mercurial
// repository is read as a plain folder.
func Find(dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if !isDir(dir) {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	for root := dir; ; root = filepath.Dir(root) {
		// Git itself looks further up when a .git is empty or broken.
		r := at(root)
		broken := !r.Versioned() && paths.Exists(filepath.Join(root, ".git"))
		if IsTop(root) && !broken {
			return r, nil
		}
		if root == filepath.Dir(root) {
			return &Repo{Root: dir}, nil
		}
	}
}

// at describes one folder. Worktrees, submodules and jj's extra workspaces
// have a file that names the real place.
func at(root string) *Repo {
	r := &Repo{Root: root}
	gitDir := follow(filepath.Join(root, ".git"), "gitdir:")
	if paths.Exists(filepath.Join(gitDir, "HEAD")) {
		r.gitDir = gitDir
	}
	if jj := filepath.Join(root, ".jj"); isDir(jj) {
		store := follow(filepath.Join(follow(filepath.Join(jj, "repo"), ""), "store", "git_target"), "")
		if isDir(store) {
			r.jjStore = store
		}
	}
	return r
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Versioned reports whether there is a history.
func (r *Repo) Versioned() bool { return r.gitDir != "" || r.jjStore != "" }

// Path returns the absolute path of a file.
func (r *Repo) Path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// Name returns the name of an absolute path as it is spelled, "." for the root.
// The folders of git and jj themselves count as outside.
func (r *Repo) Name(path string) (string, error) {
	rel, err := filepath.Rel(r.Root, path)
	name := filepath.ToSlash(rel)
	if err != nil || !filepath.IsLocal(rel) || slices.ContainsFunc(strings.Split(name, "/"), isMetadata) {
		return "", ErrOutside
	}
	return name, nil
}

// Resolve is like [Repo.Name], but follows symbolic links as far as the path exists.
func (r *Repo) Resolve(path string) (string, error) { return r.Name(RealPath(path)) }

func isMetadata(name string) bool {
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, ".jj")
}

// Within reports whether a file is dir or lies beneath it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
