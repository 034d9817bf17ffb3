package repo

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// ReadSmall returns the trimmed text of one of git's or jj's own files, or "".
func ReadSmall(path string) string {
	// Opening a FIFO would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 1<<20))
	return strings.TrimSpace(string(data))
}

// follow returns the path that a pointer file holds after prefix, or path
// itself if it is no such file.
func follow(path, prefix string) string {
	target, ok := strings.CutPrefix(ReadSmall(path), prefix)
	target = strings.TrimSpace(target)
	switch {
	case !ok || target == "":
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

// GitFolders returns the git folder of a checkout, and the one that all of the repository's worktrees share.
func GitFolders(root string) (own, common string) {
	dotGit := filepath.Join(root, ".git")
	own = follow(dotGit, "gitdir:")
	if own == dotGit {
		return own, own
	}
	if common = follow(filepath.Join(own, "commondir"), ""); isDir(common) {
		return own, common
	}
	return own, own
}

// MainCheckout returns the checkout that a linked worktree belongs to, or else root.
func MainCheckout(root string) string {
	own, common := GitFolders(root)
	if own == common {
		return root
	}
	// Any folder can claim to be a worktree. The repository must say so too.
	pointer := filepath.Join(own, "gitdir")
	back := follow(pointer, "")
	pointsBack := back != pointer && RealPath(filepath.Dir(back)) == RealPath(root)
	isListed := RealPath(filepath.Join(own, "..", "..")) == RealPath(common)
	if !pointsBack || !isListed {
		return root
	}
	if filepath.Base(common) == ".git" {
		common = filepath.Dir(common)
	}
	return RealPath(common)
}
