package layers

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
)

// ManifestName is the file at the top of a project that holds its rules.
const ManifestName = ".vanzik.yaml"

// Project is the repository around a folder, or a plain folder. It remembers
// what it has read, so it serves one call, and one goroutine.
type Project struct {
	// Root is spelled as the folder that it was found from.
	Root string

	source    *Source
	versioned bool
	manifest  *manifest
	location  *engine.Location
	branches  map[string]engine.Branch
	remotes   []string
	trusted   []string
}

// Project returns the project around a folder, or nil if that is a relative path.
func (s *Source) Project(dir string) *Project {
	dir = s.Expand(dir)
	if !filepath.IsAbs(dir) {
		return nil
	}
	p := &Project{source: s}
	p.Root, p.versioned = s.rootOf(filepath.Clean(dir))
	p.manifest = s.manifestAt(filepath.Join(p.Root, ManifestName))
	if !p.manifest.exists && p.versioned {
		// A linked worktree may have been made before the file was committed.
		if main := repo.MainCheckout(p.Root); main != p.Root {
			p.manifest = s.manifestAt(filepath.Join(main, ManifestName))
		}
	}
	return p
}

// Expand returns a path with the home folder in place of a leading ~.
func (s *Source) Expand(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(s.Home, rest)
	}
	return path
}

// Location implements [engine.Surroundings].
func (p *Project) Location() engine.Location {
	if p.location == nil {
		p.location = &engine.Location{Root: p.Root, Real: repo.RealPath(p.Root)}
		if p.versioned {
			p.location.Repository = repo.MainCheckout(p.location.Real)
		}
	}
	return *p.location
}

// Folder returns the one name that the project has in all its worktrees.
func (p *Project) Folder() string {
	if found := p.Location(); found.Repository != "" {
		return found.Repository
	}
	return p.Location().Real
}

// Is reports whether a folder, as an exception names it, stands for this project.
func (p *Project) Is(folder string) bool {
	folder = filepath.Clean(p.source.Expand(folder))
	if !p.versioned && paths.Within(p.Folder(), folder) {
		return true
	}
	return folder == p.Folder() || folder == p.Root || folder == p.Location().Real
}

// Remotes implements [engine.Surroundings].
func (p *Project) Remotes() []string {
	if p.remotes != nil || !p.versioned {
		return p.remotes
	}
	p.remotes = []string{}
	_, common := repo.GitFolders(p.Root)
	for _, setting := range readGitConfig(filepath.Join(common, "config")) {
		if strings.HasPrefix(setting.Name, "remote.") && strings.HasSuffix(setting.Name, ".url") {
			p.remotes = append(p.remotes, engine.RemoteID(setting.Value))
		}
	}
	return p.remotes
}

// Branch implements [engine.Surroundings].
func (p *Project) Branch(dir string) (engine.Branch, bool) {
	if branch, known := p.branches[dir]; known {
		return branch, true
	}
	top, ok := repo.Top(repo.RealPath(filepath.FromSlash(dir)), "")
	if !ok {
		return engine.Branch{}, false
	}
	branch, ok := readBranch(top, p.source.Home)
	if ok {
		if p.branches == nil {
			p.branches = map[string]engine.Branch{}
		}
		p.branches[dir] = branch
	}
	return branch, ok
}

// Describe returns req with the facts of its project, and the verdict of its rules, in its meta,
// for a server on another machine.
func (s *Source) Describe(req engine.Request) engine.Request {
	p := s.Project(req.Meta[engine.MetaCwd])
	if p == nil {
		return req
	}
	facts := engine.ProjectFacts{At: p.Location(), RemoteIDs: p.Remotes()}
	if req.Scope == engine.ScopeShell && strings.Contains(req.Command, "git") {
		if branch, ok := p.Branch(p.Root); ok {
			facts.Checkout = &branch
		}
	}
	data, _ := json.Marshal(facts) // Strings always encode.
	req.Meta = maps.Clone(req.Meta)
	req.Meta[engine.MetaProject] = string(data)
	p.addRuling(req)
	return req
}
