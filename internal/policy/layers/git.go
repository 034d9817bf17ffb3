package layers

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/gitconfig"
	"github.com/vanzik/vanzik/internal/base/repo"
)

// readSmall returns the text of a regular file, or "". Opening a FIFO would wait for ever.
func readSmall(path string) string {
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

// pointer returns the path that one of git's files holds after a prefix.
func pointer(file, prefix string) (string, bool) {
	target, ok := strings.CutPrefix(readSmall(file), prefix)
	if !ok || target == "" {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return target, true
}

// gitFolders returns the git folder of a checkout, and the one that all of the repository's worktrees share.
func gitFolders(root string) (own, common string) {
	own, linked := pointer(filepath.Join(root, ".git"), "gitdir: ")
	if !linked {
		return filepath.Join(root, ".git"), filepath.Join(root, ".git")
	}
	if common, ok := pointer(filepath.Join(own, "commondir"), ""); ok {
		return own, common
	}
	return own, own
}

// mainCheckout returns the checkout that a linked worktree belongs to, or else root.
func mainCheckout(root string) string {
	own, common := gitFolders(root)
	if own == common {
		return root
	}
	// Any folder can claim to be a worktree. The repository must say so too.
	back, ok := pointer(filepath.Join(own, "gitdir"), "")
	if !ok || repo.RealPath(filepath.Dir(back)) != repo.RealPath(root) || repo.RealPath(filepath.Join(own, "..", "..")) != repo.RealPath(common) {
		return root
	}
	if filepath.Base(common) == ".git" {
		common = filepath.Dir(common)
	}
	return repo.RealPath(common)
}

// readBranch returns what is checked out in a repository, and what a bare push there updates.
func readBranch(root, home string) (engine.Branch, bool) {
	own, common := gitFolders(root)
	head := readSmall(filepath.Join(own, "HEAD"))
	name, attached := strings.CutPrefix(head, "ref: refs/heads/")
	if head == "" || name == ".invalid" { // The latter stands in a repository with reftables.
		return engine.Branch{}, false
	}
	var branch engine.Branch
	if attached {
		branch.Head = name
	}
	var mode, upstream string
	for _, file := range []string{filepath.Join(home, ".config", "git", "config"), filepath.Join(home, ".gitconfig"), filepath.Join(common, "config")} {
		for _, setting := range readGitConfig(file) {
			ofRemote := strings.HasPrefix(setting.Name, "remote.")
			switch {
			case setting.Name == "push.default":
				mode = setting.Value
			case setting.Name == "branch."+branch.Head+".merge":
				upstream = setting.Value
			case ofRemote && strings.HasSuffix(setting.Name, ".mirror") && setting.Value != "false":
				branch.Pushes = append(branch.Pushes, "*")
			case ofRemote && strings.HasSuffix(setting.Name, ".push"):
				branch.Pushes = append(branch.Pushes, strings.TrimPrefix(setting.Value[strings.IndexByte(setting.Value, ':')+1:], "+"))
			}
		}
	}
	if mode == "matching" {
		branch.Pushes = append(branch.Pushes, "*")
	} else if upstream != "" && (mode == "upstream" || mode == "tracking") {
		branch.Pushes = append(branch.Pushes, upstream)
	}
	return branch, true
}

func readGitConfig(file string) []gitconfig.Setting { return gitconfig.Parse(readSmall(file)) }
