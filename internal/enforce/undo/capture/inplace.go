package capture

import (
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// editInPlace adds the project's changed and untracked files, for an edit of files
// that only the run will name. Git has the others, and the edit leaves its index alone.
func (s *Survey) editInPlace(loss engine.Loss) {
	root := repo.Project(s.dirOf(loss), s.call.Home)
	if repo.Shared(root, s.call.Home) {
		return
	}
	c := claim{fate: overwritten, risk: maybe, optional: true}
	err := s.try(Most, func() error {
		r, err := s.repoAt(root)
		switch {
		case err != nil:
			return err
		case r == nil:
			return s.try(small, func() error { return s.walk(c).from(root) })
		}
		return s.addUnstaged(r, c)
	})
	if err != nil {
		s.skipped = append(s.skipped, store.Text(root))
	}
}

// addUnstaged adds the files whose content is not in the index, apart from ignored ones.
func (s *Survey) addUnstaged(r *repoState, c claim) error {
	st, err := r.status(gitstate.Scope{}, true)
	if err != nil {
		return err
	}
	names, err := r.git.Untracked()
	if err != nil {
		return err
	}
	for i, entry := range st.entries {
		differs := st.states[i] == gitstate.Changed || st.states[i] == gitstate.Private
		if differs && !gitstate.IsSubmodule(entry.IndexEntry) {
			names = append(names, entry.Name)
		}
	}
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			continue // It is another repository.
		}
		if err := s.addTracked(r, name, c); err != nil {
			return err
		}
	}
	return nil
}
