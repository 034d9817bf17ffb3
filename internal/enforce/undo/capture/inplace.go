package capture

import (
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// editInPlace adds the changed and untracked files in reach of an edit whose files
// only the run will name. Git has the others, and the edit leaves its index alone.
func (s *Survey) editInPlace(loss engine.Loss) {
	folders := []string{repo.Project(s.dirOf(loss), s.call.Home)}
	if !loss.Unknown {
		folders = s.expand(loss.Path, loss.Glob)
	}
	for _, folder := range folders {
		folder = repo.RealPath(folder)
		if !repo.Shared(folder, s.call.Home) && s.try(Most, func() error { return s.addEditable(folder) }) != nil {
			s.skipped = append(s.skipped, store.Text(folder))
		}
	}
}

func (s *Survey) addEditable(folder string) error {
	c := claim{fate: overwritten, risk: maybe, optional: true}
	r, err := s.repoAt(folder)
	switch {
	case err != nil:
		return err
	case r == nil:
		return s.try(small, func() error { return s.walk(c).from(folder) })
	}
	return s.addUnstaged(r, folder, c)
}

// addUnstaged adds the files in a folder whose content is not in the index, apart from ignored ones.
func (s *Survey) addUnstaged(r *repoState, folder string, c claim) error {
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
		isRepository := strings.HasSuffix(name, "/")
		if isRepository || !paths.Within(r.git.Path(name), folder) {
			continue
		}
		if err := s.addTracked(r, name, c); err != nil {
			return err
		}
	}
	return nil
}
