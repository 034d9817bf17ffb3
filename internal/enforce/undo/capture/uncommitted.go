package capture

import (
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// addUncommitted adds all of a repository's uncommitted work, for a call that may destroy any of it.
func (s *Survey) addUncommitted(r *repoState, c claim) error {
	if r.whole {
		return nil
	}
	r.whole = true
	st, err := r.status(gitstate.Scope{}, true)
	if err != nil {
		return err
	}
	// What git discards turns into the index's content or HEAD's. What is deleted is only missing.
	becoming := func(blobs ...string) claim {
		with := c
		if c.fate == discarded {
			with.risk.Becomes = blobs
		}
		return with
	}
	for name, committed := range st.staged {
		entries := st.entriesOf(name)
		r.addStaged(name, entries, becoming(committed).risk)
		r.keepBlobs(entries)
		if err := s.addTracked(r, name, becoming(committed)); err != nil {
			return err
		}
	}
	for i, entry := range st.entries {
		switch dir := r.git.Path(entry.Name); {
		case gitstate.IsSubmodule(entry.IndexEntry):
			err = s.addSubmodule(dir, entry.Blob, c)
		case st.states[i] == gitstate.Changed, st.states[i] == gitstate.Private:
			err = s.addTracked(r, entry.Name, becoming(entry.Blob))
		}
		if err != nil {
			return err
		}
	}
	return s.addUntracked(r, c)
}

// addSubmodule is addNested, and also adds what is checked out if git may replace
// that with the commit that the outer repository records.
func (s *Survey) addSubmodule(dir, recorded string, c claim) error {
	if err := s.addNested(dir, c); err != nil || c.fate != discarded || !gitstate.IsRoot(dir) {
		return err
	}
	sub, err := s.repoAt(dir)
	if err == nil {
		head := sub.git.Head()
		head.Risk = store.Risk{Maybe: true, Becomes: []string{recorded}}
		sub.addRef(head)
	}
	return err
}

// addNested adds the uncommitted work of a submodule, or of another repository inside the project.
func (s *Survey) addNested(dir string, c claim) error {
	if !gitstate.IsRoot(dir) {
		return nil // It is not checked out.
	}
	nested, err := s.repoAt(dir)
	if err != nil {
		return err
	}
	return s.addUncommitted(nested, c)
}

func (s *Survey) addUntracked(r *repoState, c claim) error {
	untracked, err := r.git.Untracked()
	if err != nil {
		return err
	}
	for _, name := range untracked {
		if strings.HasSuffix(name, "/") {
			err = s.addNested(r.git.Path(name), c)
		} else {
			err = s.addTracked(r, name, c)
		}
		if err != nil {
			return err
		}
	}
	ignored, err := r.git.AllIgnored()
	// A project's data may be far larger than a snapshot. That must not hold every such call.
	s.extras = append(s.extras, func() {
		for _, name := range ignored {
			if !engine.IsBuildName(path.Base(name)) {
				s.tryOrSkip(r.git.Path(name), c)
			}
		}
	})
	return err
}

// addTracked adds a name that git writes or removes, with whatever is in its way:
// a folder in its place, or a file in the place of one of its folders.
func (s *Survey) addTracked(r *repoState, name string, c claim) error {
	var folders []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		folders = append(folders, r.git.Path(dir))
	}
	blocked := false
	for _, folder := range slices.Backward(folders) {
		file, err := s.inspect(folder, blocked)
		if err != nil {
			return err
		}
		// Git removes a folder that it has emptied, and makes one that it needs.
		onTheWay := claim{risk: maybe, optional: c.optional}
		blocked = file.Kind != store.Folder
		if blocked {
			onTheWay.risk = c.risk
		}
		if err := s.add(file, onTheWay); err != nil {
			return err
		}
	}
	file, err := s.inspect(r.git.Path(name), blocked)
	switch {
	case err != nil:
		return err
	case file.Kind == store.Folder && gitstate.IsRoot(string(file.Path)):
		return nil // Git leaves another repository alone.
	case file.Kind == store.Folder:
		return s.walk(c).from(string(file.Path))
	}
	return s.add(file, c)
}

// inspect returns the state of a path. Beneath what is no folder there is nothing, link or not.
func (s *Survey) inspect(path string, blocked bool) (store.File, error) {
	if at, known := s.indexOf[store.Text(path)]; known {
		return s.items[at].File, nil
	}
	if blocked {
		return store.File{Path: store.Text(path), Kind: store.Absent}, nil
	}
	return store.Inspect(path)
}
