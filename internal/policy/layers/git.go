package layers

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/engine"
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
			ofRemote := strings.HasPrefix(setting.name, "remote.")
			switch {
			case setting.name == "push.default":
				mode = setting.value
			case setting.name == "branch."+branch.Head+".merge":
				upstream = setting.value
			case ofRemote && strings.HasSuffix(setting.name, ".mirror") && setting.value != "false":
				branch.Pushes = append(branch.Pushes, "*")
			case ofRemote && strings.HasSuffix(setting.name, ".push"):
				branch.Pushes = append(branch.Pushes, strings.TrimPrefix(setting.value[strings.IndexByte(setting.value, ':')+1:], "+"))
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

// gitSetting is one line of git's configuration, named as `git config` names it.
type gitSetting struct{ name, value string }

// readGitConfig reads the settings that git itself writes. It follows no include.
func readGitConfig(file string) []gitSetting {
	var settings []gitSetting
	section := ""
	for line := range strings.Lines(readSmall(file)) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			kind, name, named := strings.Cut(header, " ")
			section = strings.ToLower(kind) + "."
			if named {
				section += strings.Trim(name, `" `) + "."
			}
		}
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		key, value, _ := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); key != "" {
			settings = append(settings, gitSetting{section + strings.ToLower(key), strings.Trim(value, "\" \t")})
		}
	}
	return settings
}
