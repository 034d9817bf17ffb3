package capture

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// walk adds trees to a survey, without what a build makes again. It follows no link.
type walk struct {
	s     *Survey
	claim claim
	// skip has paths to leave out.
	skip map[string]bool
	// names, if set, takes only what has one of them, with all that is in it.
	names      []string
	keepBuilds bool
	// builds has the paths with a build's name. They wait, so that git is asked
	// about many at once.
	builds []step
}

// step is a path to visit. It is taken if it lies in something with one of the walk's names.
type step struct {
	path  string
	taken bool
}

func (s *Survey) walk(c claim) *walk { return &walk{s: s, claim: c} }

func (w *walk) from(roots ...string) error {
	for _, root := range roots {
		if err := w.approach(step{root, len(w.names) == 0}); err != nil {
			return err
		}
	}
	for len(w.builds) > 0 {
		builds := w.builds
		w.builds = nil
		ignored := w.s.ignored(builds)
		for _, build := range builds {
			work := []string{build.path}
			if ignored[build.path] {
				work = repositoriesIn(build.path)
			}
			for _, path := range work {
				if err := w.visit(step{path, build.taken}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// repositoriesIn returns the checkouts at the top of a build's output, or one level
// down. Somebody may work in those, so the policy does not call the folder disposable.
func repositoriesIn(build string) []string {
	if file, _ := store.Inspect(build); file.Kind != store.Folder {
		return nil
	}
	if repo.IsTop(build) {
		return []string{build}
	}
	var found []string
	entries, _ := os.ReadDir(build) // What cannot be listed cannot be deleted either.
	for _, entry := range entries {
		if dir := filepath.Join(build, entry.Name()); entry.IsDir() && repo.IsTop(dir) {
			found = append(found, dir)
		}
	}
	return found
}

func (w *walk) approach(at step) error {
	switch {
	case w.skip[at.path], at.path == w.s.storeDir, isVirtual(at.path):
		return nil
	case !w.keepBuilds && engine.IsBuildName(filepath.Base(at.path)) && !inGitDir(at.path):
		w.builds = append(w.builds, at)
		return nil
	}
	return w.visit(at)
}

func (w *walk) visit(at step) error {
	file, err := store.Inspect(at.path)
	if err != nil || file.Kind == store.Absent {
		return err
	}
	taken := at.taken || w.hasName(at.path)
	if taken {
		err = cmp.Or(w.s.add(file, w.claim), w.addWorktreeFolder(file))
	}
	if err != nil || file.Kind != store.Folder {
		return err
	}
	entries, err := os.ReadDir(at.path)
	if errors.Is(err, fs.ErrPermission) {
		// Without sudo, the call cannot empty such a folder either.
		w.s.skipped = append(w.s.skipped, file.Path)
		return w.s.ctx.Err()
	}
	if err := errors.Join(err, w.s.ctx.Err()); err != nil {
		return err
	}
	for _, entry := range entries {
		next := step{filepath.Join(at.path, entry.Name()), taken}
		if !taken && !entry.IsDir() && !w.hasName(next.path) {
			continue
		}
		if err := w.approach(next); err != nil {
			return err
		}
	}
	return nil
}

// addWorktreeFolder adds what the repository keeps of a linked worktree whose .git
// is deleted. Git prunes that, and the worktree would come back broken.
func (w *walk) addWorktreeFolder(file store.File) error {
	dir, name := filepath.Split(string(file.Path))
	if name != ".git" || file.Kind != store.Regular || w.claim.fate != deleted {
		return nil
	}
	own, common := repo.GitFolders(dir)
	if own == common {
		return nil
	}
	return w.s.walk(claim{risk: maybe, optional: true}).from(repo.RealPath(own))
}

// hasName ignores case, since the search may.
func (w *walk) hasName(file string) bool {
	name := filepath.Base(file)
	return slices.ContainsFunc(w.names, func(pattern string) bool {
		exactly, _ := path.Match(pattern, name)
		loosely, err := path.Match(strings.ToLower(pattern), strings.ToLower(name))
		return exactly || loosely || err != nil
	})
}

// isVirtual spots the kernel's own files, which hold no work and may never end.
func isVirtual(path string) bool { return paths.Within(path, "/proc") || paths.Within(path, "/sys") }

func inGitDir(path string) bool { return strings.Contains(filepath.ToSlash(path)+"/", "/.git/") }

// ignored returns those of the paths that their project's git ignores. Where git
// cannot say, nothing is.
func (s *Survey) ignored(steps []step) map[string]bool {
	byRoot := map[string][]string{}
	rootOf := map[string]string{}
	for _, at := range steps {
		dir := filepath.Dir(at.path)
		if _, known := rootOf[dir]; !known {
			rootOf[dir], _ = repo.Top(dir, s.call.Home)
		}
		byRoot[rootOf[dir]] = append(byRoot[rootOf[dir]], at.path)
	}
	ignored := map[string]bool{}
	for root, builds := range byRoot {
		r, err := s.repoAt(root)
		if r == nil || err != nil || r.git.Root != root {
			continue
		}
		found, _ := r.git.Ignored(builds)
		for _, path := range found {
			ignored[path] = true
		}
	}
	return ignored
}

// expand returns the paths that a loss's path names, with no link on the way to
// them. A link at the end is followed only before a final slash.
func (s *Survey) expand(pattern string, glob bool) []string {
	if native(pattern) == "" {
		return nil
	}
	follow := strings.HasSuffix(pattern, "/")
	var named []string
	if glob {
		named = s.matches(strings.TrimSuffix(pattern, "/"))
	}
	if len(named) == 0 { // A shell passes on a pattern that matches nothing.
		named = []string{filepath.Clean(native(pattern))}
	}
	var found []string
	for _, path := range named {
		if !follow {
			found = append(found, filepath.Join(repo.RealPath(filepath.Dir(path)), filepath.Base(path)))
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			found = append(found, repo.RealPath(path))
		}
	}
	return found
}

// matches expands a pattern as a shell does, to which a wildcard matches no leading dot.
// Some shells take **/ for any number of folders, so this does too.
func (s *Survey) matches(pattern string) []string {
	volume, rest, _ := strings.Cut(pattern, "/")
	found := []string{volume + string(filepath.Separator)}
	parts := slices.CompactFunc(strings.Split(rest, "/"), func(a, b string) bool { return a == "**" && b == "**" })
	for i, part := range parts {
		var next []string
		for _, dir := range found {
			if part == "**" && i < len(parts)-1 {
				next = append(next, s.foldersFrom(dir)...)
				continue
			}
			if !strings.ContainsAny(part, `*?[\`) {
				next = append(next, filepath.Join(dir, part))
				continue
			}
			if s.ctx.Err() != nil {
				return nil
			}
			entries, _ := os.ReadDir(dir) // A shell, too, skips what it cannot list.
			for _, entry := range entries {
				matched, _ := path.Match(part, entry.Name())
				hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(strings.TrimPrefix(part, `\`), ".")
				if matched && !hidden {
					next = append(next, filepath.Join(dir, entry.Name()))
				}
			}
		}
		slices.Sort(next)
		found = slices.Compact(next)
	}
	return found
}

// foldersFrom returns dir, and the folders beneath it that are not hidden.
func (s *Survey) foldersFrom(dir string) (folders []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, !entry.IsDir():
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		default:
			folders = append(folders, filepath.Join(dir, name))
		}
		return s.ctx.Err()
	})
	return folders
}
