package capture

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// plainFiles returns the files of a discard that needs no git to work out: its
// pathspecs name files, and the index stays as it is.
func plainFiles(dir string, loss engine.Loss) ([]store.File, bool) {
	if loss.Source != "" || loss.Removes || loss.Unknown || len(loss.Pathspecs) == 0 {
		return nil, false
	}
	var files []store.File
	for _, pathspec := range loss.Pathspecs {
		named := filepath.FromSlash(pathspec)
		if !filepath.IsAbs(named) {
			named = filepath.Join(dir, named)
		}
		file, err := store.Inspect(named)
		isPattern := strings.HasPrefix(pathspec, ":") || strings.ContainsAny(pathspec, `*?[\`)
		if err != nil || isPattern || file.Kind != store.Regular || repo.RealPath(named) != named {
			return nil, false
		}
		files = append(files, file)
	}
	return files, true
}

// discard adds what git replaces with the content of the index or of a commit.
func (s *Survey) discard(r *repoState, scope gitstate.Scope, loss engine.Loss) error {
	source := ""
	if loss.Source != "" && loss.Source != gitstate.Head {
		source = r.git.Commit(loss.Source)
	}
	if source == "" && len(scope.Pathspecs) == 0 && isFileName(scope.Dir, loss.Source) {
		scope.Pathspecs = []string{loss.Source} // As in git checkout -f FILE.
	}
	touchesIndex := loss.Source != "" || loss.Removes
	if at := slices.Index(scope.Pathspecs, loss.Source); at >= 0 && source != "" {
		scope.Pathspecs = slices.Delete(slices.Clone(scope.Pathspecs), at, at+1) // It is a commit, and no path.
	}
	st, err := r.status(scope, touchesIndex)
	if err != nil {
		return err
	}
	// A revision that only the command itself will make, as after a fetch, is taken for HEAD.
	altered := st.staged
	if source != "" && source != st.head {
		if altered, err = r.git.Differing(source, scope); err != nil {
			return err
		}
	}

	for i, entry := range st.entries {
		switch {
		case gitstate.IsSubmodule(entry.IndexEntry):
			err = s.discardSubmodule(r, entry, loss)
		case st.states[i] == gitstate.Changed:
			err = s.addTracked(r, entry.Name, claim{fate: discarded})
		}
		if err != nil {
			return err
		}
	}
	for name := range altered {
		c := claim{fate: bystander}
		entries := st.entriesOf(name)
		if _, staged := st.staged[name]; staged {
			c.fate = discarded
			r.keepBlobs(entries)
		}
		r.addStaged(name, entries, store.Risk{})
		if slices.ContainsFunc(entries, gitstate.IsSubmodule) {
			continue
		}
		if err := s.addTracked(r, name, c); err != nil {
			return err
		}
	}
	if loss.Removes {
		return s.remove(r, st)
	}
	if touchesIndex && len(scope.Pathspecs) == 0 {
		return s.reset(r, loss, st.head, source)
	}
	return nil
}

func isFileName(dir, word string) bool {
	return word != "" && word != gitstate.Head && paths.Exists(filepath.Join(dir, word))
}

// deinit adds the submodules in a scope, whose folders git empties.
func (s *Survey) deinit(r *repoState, scope gitstate.Scope) error {
	entries, err := r.git.Index(scope)
	for _, entry := range entries {
		if err == nil && gitstate.IsSubmodule(entry.IndexEntry) {
			err = s.deleteTree(r.git.Path(entry.Name), claim{fate: deleted})
		}
	}
	return err
}

func (s *Survey) discardSubmodule(r *repoState, entry gitstate.Tracked, loss engine.Loss) error {
	dir := r.git.Path(entry.Name)
	switch {
	case !gitstate.IsRoot(dir):
		return nil
	case loss.Removes:
		if err := s.addTracked(r, ".gitmodules", claim{}); err != nil {
			return err
		}
		entries, err := r.git.Index(gitstate.Beneath(".gitmodules"))
		if err != nil {
			return err
		}
		r.addStaged(".gitmodules", gitstate.ByName(entries)[".gitmodules"], store.Risk{})
		return s.deleteTree(dir, claim{fate: deleted})
	case !loss.Submodules && !r.git.RecursesIntoSubmodules():
		return nil
	}
	sub, err := s.repoAt(dir)
	if err != nil {
		return err
	}
	return s.discard(sub, gitstate.Scope{}, engine.Loss{Source: entry.Blob, Submodules: true})
}

// remove adds the unchanged files that git rm takes too.
func (s *Survey) remove(r *repoState, st status) error {
	for _, entry := range st.entries {
		r.addStaged(entry.Name, st.entriesOf(entry.Name), store.Risk{})
	}
	addFiles := func(states ...gitstate.State) error {
		for i, entry := range st.entries {
			if !slices.Contains(states, st.states[i]) || gitstate.IsSubmodule(entry.IndexEntry) {
				continue
			}
			if err := s.addTracked(r, entry.Name, claim{fate: deleted}); err != nil {
				return err
			}
		}
		return nil
	}
	if s.try(small, func() error { return addFiles(gitstate.Clean, gitstate.Private) }) == nil {
		return nil
	}
	for _, state := range st.states {
		if state == gitstate.Clean {
			s.stake.committed++
		}
	}
	if _, err := r.leaveToGit(r.git.Root, true); err != nil {
		return err
	}
	return addFiles(gitstate.Private)
}

// reset adds what a command for the whole working tree changes besides files:
// where HEAD and its branch are, and a merge or a rebase that is under way.
func (s *Survey) reset(r *repoState, loss engine.Loss, headCommit, source string) error {
	underWay := []string{"MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"}
	if loss.Source == "ORIG_HEAD" {
		underWay = append(underWay, gitstate.RebaseFiles...)
	}
	for _, name := range underWay {
		if err := s.walk(claim{risk: maybe}).from(filepath.Join(r.git.Dir, name)); err != nil {
			return err
		}
	}
	if loss.Source == gitstate.Head || headCommit == "" {
		return nil
	}
	head := r.git.Head()
	head.Risk = store.Risk{Maybe: true, Becomes: []string{source}}
	r.addRef(head)
	if source == headCommit {
		return nil
	}
	if head.Branch != "" {
		r.addRef(store.Ref{Name: head.Branch, Commit: head.Commit, Risk: head.Risk})
	}
	if source != "" {
		s.stake.commits += r.git.Ahead(headCommit, source)
	}
	return nil
}
