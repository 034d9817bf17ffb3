package guard

import (
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// Project is the folder that is analysed with a file.
type Project struct {
	Root string
	// Shallow is true for a folder such as the home, which is not to be indexed.
	Shallow bool
}

var projectMarkers = []string{protocol.RulesFile, "go.mod", "package.json", "pyproject.toml", "setup.py", "manage.py", "requirements.txt"}

// FindProject returns the project around a folder: its repository, else the
// outermost folder with a manifest, else the working directory if that holds it.
func FindProject(dir, cwd, home string) Project {
	dir, cwd, home = repo.RealPath(dir), repo.RealPath(cwd), repo.RealPath(home)
	if top, ok := repo.Top(dir, home); ok {
		return Project{Root: top}
	}
	root := dir
	for d := dir; !repo.Shared(d, home); d = filepath.Dir(d) {
		has := func(name string) bool { return paths.Exists(filepath.Join(d, name)) }
		if d == cwd || slices.ContainsFunc(projectMarkers, has) {
			root = d
		}
	}
	for !paths.Exists(root) && filepath.Dir(root) != root { // The edit may be about to create it.
		root = filepath.Dir(root)
	}
	return Project{Root: root, Shallow: repo.Shared(root, home)}
}

// Name returns the path of a file from the project's root, or false when it is outside.
func (p Project) Name(path string) (string, bool) {
	name, err := filepath.Rel(p.Root, repo.RealPath(path))
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}
