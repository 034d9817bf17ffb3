package repo

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/base/paths"
)

// Project returns the project around an absolute dir: the top of its
// repository, or else dir itself.
func Project(dir, home string) string {
	if top, ok := Top(dir, home); ok {
		return top
	}
	return dir
}

// Top returns the top of the git, jj or Mercurial repository that holds an
// absolute dir. A [Shared] folder is never one, even if it is kept in git.
func Top(dir, home string) (string, bool) {
	for folder := range Upward(dir, home) {
		if IsTop(folder) {
			return folder, true
		}
	}
	return "", false
}

// Upward yields an absolute dir and the folders above it, short of the first
// that is [Shared], and whether each is a link. It leaves out those that do not exist.
func Upward(dir, home string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for folder := dir; !isSharedByName(folder, home); folder = filepath.Dir(folder) {
			info, err := os.Lstat(folder)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			isLink := err != nil || !info.IsDir()
			if isLink {
				info, err = os.Stat(folder)
			}
			if err == nil && isSticky(info) {
				return
			}
			if !yield(folder, isLink) {
				return
			}
		}
	}
}

// Shared reports whether a folder holds more than one project's files: it is
// the home folder, the top of a disk, or a place like /tmp that all users write to.
func Shared(dir, home string) bool {
	if isSharedByName(dir, home) {
		return true
	}
	info, err := os.Stat(dir)
	return err == nil && isSticky(info)
}

func isSharedByName(dir, home string) bool {
	return dir == home || dir == filepath.Dir(dir) || dir == filepath.Clean(os.TempDir())
}

func isSticky(info fs.FileInfo) bool { return info.Mode()&os.ModeSticky != 0 }

// IsTop reports whether dir is the top of a git, jj or Mercurial repository.
func IsTop(dir string) bool {
	return slices.ContainsFunc([]string{".git", ".jj", ".hg"}, func(name string) bool {
		return paths.Exists(filepath.Join(dir, name))
	})
}

// RealPath makes a path absolute, and follows its links as far as it exists.
func RealPath(path string) string {
	path, _ = filepath.Abs(path) // It fails only when the working directory is gone.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
