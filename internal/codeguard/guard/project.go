package guard

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// Project is the folder that is analysed with a file.
type Project struct {
	Root string
	// Shallow is true for a folder such as the home, which is not to be indexed.
	Shallow bool
}

var (
	repositoryMarkers = []string{".git", ".jj", ".hg"}
	projectMarkers    = []string{protocol.RulesFile, "go.mod", "package.json", "pyproject.toml", "setup.py", "manage.py", "requirements.txt"}
)

// FindProject returns the project around a folder: its repository, else the
// outermost folder with a manifest, else the working directory if that holds it.
func FindProject(dir, cwd, home string) Project {
	dir, cwd = Resolve(dir), Resolve(cwd)
	shared := []string{Resolve(home), Resolve(os.TempDir())}
	isShared := func(d string) bool { return slices.Contains(shared, d) || filepath.Dir(d) == d }
	root := dir
	for d := dir; !isShared(d); d = filepath.Dir(d) {
		has := func(name string) bool {
			_, err := os.Lstat(filepath.Join(d, name))
			return err == nil
		}
		if slices.ContainsFunc(repositoryMarkers, has) {
			return Project{Root: d}
		}
		if d == cwd || slices.ContainsFunc(projectMarkers, has) {
			root = d
		}
	}
	for filepath.Dir(root) != root { // The edit may be about to create it.
		if _, err := os.Stat(root); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	return Project{Root: root, Shallow: isShared(root)}
}

// Name returns the path of a file from the project's root, or false when it is outside.
func (p Project) Name(path string) (string, bool) {
	name, err := filepath.Rel(p.Root, Resolve(path))
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Resolve makes a path absolute, and follows its links as far as it exists.
func Resolve(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}
