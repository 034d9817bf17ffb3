package layers

import (
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/gitconfig"
	"github.com/vanzik/vanzik/internal/base/repo"
)

// readBranch returns what is checked out in a repository, and what a bare push there updates.
func readBranch(root, home string) (engine.Branch, bool) {
	own, common := repo.GitFolders(root)
	head := repo.ReadSmall(filepath.Join(own, "HEAD"))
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

func readGitConfig(file string) []gitconfig.Setting { return gitconfig.Parse(repo.ReadSmall(file)) }
