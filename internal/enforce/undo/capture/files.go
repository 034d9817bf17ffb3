package capture

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

var maybe = store.Risk{Maybe: true}

func (s *Survey) delete(loss engine.Loss) error {
	if loss.Unknown {
		return s.deleteUnknown(loss)
	}
	c := claim{fate: deleted}
	if loss.Partial || len(loss.Names) > 0 || loss.Glob && strings.Contains(loss.Path, "/**/") {
		c.risk = maybe
	}
	for _, path := range s.expand(loss.Path, loss.Glob) {
		file, err := store.Inspect(path)
		switch {
		case errors.Is(err, fs.ErrPermission):
			s.skipped = append(s.skipped, file.Path) // Without sudo, it is out of the call's reach too.
			continue
		case err != nil:
		case len(loss.Names) > 0:
			w := s.walk(c)
			w.names = loss.Names
			err = w.from(path)
		case file.Kind == store.Folder:
			err = s.deleteTree(path, c)
		case file.Kind != store.Absent && !isVirtual(path):
			err = s.add(file, c)
		}
		if err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

// deleteTree adds a folder. A small one is copied whole, so that it comes back
// whatever becomes of the repository. A large one leaves committed files to git.
func (s *Survey) deleteTree(path string, c claim) error {
	if err := s.try(small, func() error { return s.walk(c).from(path) }); !errors.Is(err, ErrTooLarge) {
		return err
	}
	w := s.walk(c)
	if r, _ := s.repoAt(path); r != nil && !inGitDir(path) && !s.isDeleted(r.git.Common) {
		var err error
		if w.skip, err = r.leaveToGit(path, c.risk.Maybe); err != nil {
			return err
		}
		if !c.risk.Maybe {
			s.stake.committed += len(w.skip)
		}
	}
	return w.from(path)
}

// isDeleted reports whether the call deletes a folder, or some of it.
func (s *Survey) isDeleted(dir string) bool {
	return slices.ContainsFunc(s.call.Losses, func(loss engine.Loss) bool {
		return loss.Kind == engine.LossDelete && !loss.Unknown && slices.ContainsFunc(s.expand(loss.Path, loss.Glob), func(path string) bool {
			return paths.Within(dir, path) || paths.Within(path, dir)
		})
	})
}

// deleteUnknown adds the work in the project, for a delete whose targets are only known at run time.
func (s *Survey) deleteUnknown(loss engine.Loss) error {
	s.stake.unknown = true
	s.extras = append(s.extras, func() {
		// The path as it is written may be right after all.
		for _, path := range s.expand(loss.Path, loss.Glob) {
			if !loss.Partial && !repo.Shared(path, s.call.Home) {
				s.tryOrSkip(path, claim{fate: deleted, risk: maybe})
			}
		}
	})
	for _, dir := range slices.Compact([]string{s.dirOf(loss), s.call.Cwd}) {
		root := repo.Project(dir, s.call.Home)
		if dir == "" || repo.Shared(root, s.call.Home) {
			continue
		}
		r, err := s.repoAt(root)
		if err != nil {
			return err
		}
		if r != nil && r.git.Root != root {
			r = nil
		}
		if r != nil {
			if err := s.addUncommitted(r, claim{fate: deleted, risk: maybe}); err != nil {
				return err
			}
		}
		s.extras = append(s.extras, func() {
			w := s.walk(claim{risk: maybe, optional: true})
			w.skip = map[string]bool{filepath.Join(root, ".git"): true}
			if s.try(small, func() error { return w.from(root) }) != nil && r != nil {
				_, _ = r.leaveToGit(root, true) // Git can give these back without Vanzik.
			}
		})
	}
	return nil
}

// dirOf returns the folder that a command runs in, or the call's own if that is not known.
func (s *Survey) dirOf(loss engine.Loss) string {
	if dir := native(loss.Dir); dir != "" {
		dir = repo.RealPath(dir)
		if file, _ := store.Inspect(dir); file.Kind == store.Folder || !loss.Unknown {
			return dir
		}
	}
	return s.call.Cwd
}

// overwrite adds the files that get other content. The call goes ahead without them if need be.
func (s *Survey) overwrite(loss engine.Loss) {
	if loss.InPlace {
		s.editInPlace(loss)
		return
	}
	if loss.Unknown {
		return
	}
	sources := s.expand(loss.From, true)
	keepsNames := loss.Glob && loss.Tree && len(sources) > 0 // It is a copy into a folder.
	for _, path := range s.expand(loss.Path, loss.Glob) {
		hasSource := slices.ContainsFunc(sources, func(source string) bool { return filepath.Base(source) == filepath.Base(path) })
		if keepsNames && !hasSource {
			continue // As for dir/b.txt in cp *.txt dir, where there is no b.txt to copy.
		}
		// Some programs replace a link, and others write to what it leads to.
		for _, path := range slices.Compact([]string{path, repo.RealPath(path)}) {
			file, _ := store.Inspect(path)
			switch {
			case isVirtual(path), paths.Within(path, "/dev"):
			case file.Kind == store.Folder && !loss.Tree:
			case file.Kind == store.Folder:
				for _, source := range sources {
					s.overwriteTree(repo.RealPath(source), path)
				}
			case file.Kind == store.Link && leadsToFolder(path):
			case file.Kind != store.Absent:
				s.tryFile(file, claim{fate: overwritten})
			}
		}
	}
}

func leadsToFolder(link string) bool {
	file, _ := store.Inspect(repo.RealPath(link))
	return file.Kind == store.Folder
}

func (s *Survey) tryFile(file store.File, c claim) {
	c.optional = true
	if s.try(Most, func() error { return s.add(file, c) }) != nil {
		s.skipped = append(s.skipped, file.Path)
	}
}

// overwriteTree adds the files in a folder that a copy of another would replace.
// Whether it lands in the folder or beneath it depends on the program, so a
// file counts as overwritten only once it is equal to its source.
func (s *Survey) overwriteTree(source, destination string) {
	_ = filepath.WalkDir(source, func(from string, entry fs.DirEntry, err error) error {
		if err != nil || from == source {
			return nil
		}
		name, _ := filepath.Rel(source, from)
		file, _ := store.Inspect(filepath.Join(destination, name))
		switch {
		case entry.IsDir() && file.Kind != store.Folder:
			return fs.SkipDir
		case entry.IsDir(), file.Kind == store.Absent, file.Kind == store.Folder:
		default:
			risk := store.Risk{Maybe: true, Becomes: []string{gitstate.BlobID("sha1", from)}}
			s.tryFile(file, claim{fate: overwritten, risk: risk})
		}
		return s.ctx.Err()
	})
}

// move adds what is moved away. By itself that loses nothing. But undoing an
// overwrite takes the moved file from its new place, and a delete may find it there:
// one in this call, or any later one if the new place is disposable.
func (s *Survey) move(loss engine.Loss) {
	deletes := slices.ContainsFunc(s.call.Losses, func(other engine.Loss) bool { return other.Kind == engine.LossDelete })
	overwrites := slices.ContainsFunc(s.items, func(i item) bool { return i.fate == overwritten })
	c := claim{risk: maybe}
	switch {
	case loss.Abandoned:
		c = claim{fate: deleted}
	case loss.Unknown, !deletes && !overwrites:
		return
	}
	for _, path := range s.expand(loss.Path, loss.Glob) {
		s.tryOrSkip(path, c)
	}
}
