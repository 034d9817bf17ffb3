package layers

import (
	"path/filepath"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
)

// rootOf returns the top of the repository around dir, else the nearest folder
// with a manifest, else dir.
func (s *Source) rootOf(dir string) (root string, versioned bool) {
	var passed []string
	linked := false
	for folder, isLink := range repo.Upward(dir, s.Home) {
		if repo.IsTop(folder) {
			return folder, true
		}
		passed = append(passed, folder)
		linked = linked || isLink
	}
	// A link may lead into the middle of a repository.
	if linked {
		if top, ok := repo.Top(repo.RealPath(dir), repo.RealPath(s.Home)); ok {
			return top, true
		}
	}
	for _, folder := range passed {
		if paths.Exists(filepath.Join(folder, ManifestName)) {
			return folder, false
		}
	}
	return dir, false
}
