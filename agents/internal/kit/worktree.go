package kit

import (
	"path/filepath"
	"strings"
)

// MainCheckout returns the checkout that a linked git worktree belongs to, and
// otherwise the top of the repository.
func (s *Survey) MainCheckout() string {
	if s.RepoOnly {
		return s.Top
	}
	data, _ := s.Read(filepath.Join(s.Top, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(string(data)), "gitdir: ")
	gitDir = filepath.FromSlash(Abs(s.Top, gitDir))
	// A submodule's file leads to .git/modules/NAME.
	if !isLink || filepath.Base(filepath.Dir(gitDir)) != "worktrees" {
		return s.Top
	}
	return filepath.Join(gitDir, "..", "..", "..")
}
