package undo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Last stands for a project's newest snapshot, short of routine overwrites.
const Last = "last"

// InProject leaves in a list the snapshots of the project around dir.
//
// A repository may have been deleted, which is when its snapshots matter most.
// So outside one, those of any project above or beneath dir count.
func InProject(all []store.Summary, dir, home string) []store.Summary {
	dir, home = repo.RealPath(dir), repo.RealPath(home)
	top, versioned := repo.Top(dir, home)
	if !versioned {
		top = dir
	}
	return slices.DeleteFunc(all, func(s store.Summary) bool {
		project := string(s.Project)
		inside := paths.Within(project, top) || paths.Within(string(s.Folder), top)
		above := !versioned && project != "" && paths.Within(dir, project) && !repo.Shared(project, home)
		return !inside && !above
	})
}

// Find returns a snapshot by its id, or [Last] for the project around dir.
func Find(from *store.Store, id, dir, home string) (*store.Snapshot, error) {
	if id == Last {
		all, err := from.List()
		if err != nil {
			return nil, err
		}
		all = InProject(all, dir, home)
		// After a restore that was cut short, the same command must finish it, not reverse it.
		at := slices.IndexFunc(all, func(s store.Summary) bool { return !s.Routine && !s.Unfinished })
		switch {
		case len(all) == 0:
			return nil, hint.Wrap(errors.New("this project has no snapshot"), "`vanzik undo --all` lists those of every project")
		case at < 0:
			return nil, hint.Wrap(errors.New("this project has only routine overwrites, which `last` skips"), "`vanzik undo` lists them; name one by its id")
		}
		id = all[at].ID
	}
	snapshot, err := from.Load(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, hint.Wrap(fmt.Errorf("there is no snapshot %q", id), "`vanzik undo` lists those that are kept")
	}
	return snapshot, err
}

// Before returns the snapshot of the same project that came before one, short of routine overwrites.
func Before(from *store.Store, snapshot *store.Snapshot) (store.Summary, bool) {
	all, _ := from.List() // It is only a hint.
	for _, s := range all {
		if s.Project == snapshot.Project && s.Time.Before(snapshot.Time) && !s.Routine {
			return s, true
		}
	}
	return store.Summary{}, false
}
