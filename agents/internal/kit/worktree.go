package kit

import (
	"path/filepath"
	"strings"
)

// MainCheckout returns the checkout that a linked git worktree belongs to, and
// otherwise the top of the repository. For a worktree of a bare repository it
// returns the folder around that, and false.
func (s *Survey) MainCheckout() (dir string, isCheckout bool) {
	if s.RepoOnly {
		return s.Top, true
	}
	data, _ := s.Read(filepath.Join(s.Top, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(string(data)), "gitdir: ")
	gitDir = filepath.FromSlash(Abs(s.Top, gitDir))
	// A submodule's file leads to .git/modules/NAME.
	if !isLink || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return s.Top, true
	}
	repository := filepath.Join(gitDir, "..", "..")
	return filepath.Dir(repository), filepath.Base(repository) == ".git"
}
