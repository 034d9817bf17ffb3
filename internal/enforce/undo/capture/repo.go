package capture

import (
	"cmp"
	"slices"

	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// repoState is what is to be saved of one repository.
type repoState struct {
	store.Repo
	git *gitstate.Git
	// blobs has the staged content to copy.
	blobs    []string
	stagedAt map[string]int // a name's place in Index
	// whole says that all its uncommitted work has been added.
	whole bool
}

// repoAt returns the repository that holds a folder, or nil.
func (s *Survey) repoAt(dir string) (*repoState, error) {
	if dir == "" {
		return nil, nil
	}
	root := gitstate.Root(dir)
	if root == "" {
		return nil, nil
	}
	for _, r := range s.repos {
		if r.git.Root == root {
			return r, nil
		}
	}
	git, err := gitstate.Open(s.ctx, root)
	if err != nil {
		return nil, err
	}
	s.AddRepo(git, store.Repo{})
	return s.repos[len(s.repos)-1], nil
}

func (r *repoState) empty() bool {
	return len(r.Index)+len(r.Refs)+len(r.Stashes)+len(r.Committed) == 0
}

// addStaged records what the index holds for a name.
func (r *repoState) addStaged(name string, entries []store.IndexEntry, risk store.Risk) {
	if at, known := r.stagedAt[name]; known {
		if !risk.Maybe {
			r.Index[at].Risk = risk
		}
		return
	}
	if r.stagedAt == nil {
		r.stagedAt = map[string]int{}
	}
	r.stagedAt[name] = len(r.Index)
	r.Index = append(r.Index, store.Staged{Name: store.Text(name), Entries: entries, Risk: risk})
}

func (r *repoState) keepBlobs(entries []store.IndexEntry) {
	for _, entry := range entries {
		if !gitstate.IsSubmodule(entry) {
			r.blobs = append(r.blobs, entry.Blob)
		}
	}
}

func (r *repoState) addRef(ref store.Ref) {
	if !slices.ContainsFunc(r.Refs, func(other store.Ref) bool { return other.Name == ref.Name }) {
		r.Refs = append(r.Refs, ref)
	}
}

// status is how some of a repository's files differ from what is committed.
type status struct {
	head    string
	entries []gitstate.Tracked
	states  []gitstate.State // one for each entry
	// staged has HEAD's blob for each name whose entry is not HEAD's.
	staged map[string]string
}

// status leaves head and staged empty unless asked, as they cost another run of git.
func (r *repoState) status(scope gitstate.Scope, withStaged bool) (st status, err error) {
	stagedDone := make(chan error, 1)
	var head string
	var staged map[string]string
	go func() {
		var err error
		if withStaged {
			head = r.git.HeadCommit()
			staged, err = r.git.Differing(head, scope)
		}
		stagedDone <- err
	}()
	st.entries, err = r.git.Index(scope)
	if err == nil {
		st.states, err = r.git.Changed(st.entries)
	}
	err = cmp.Or(err, <-stagedDone)
	st.head, st.staged = head, staged
	return st, err
}

// entriesOf returns the index's entries for a name.
func (st *status) entriesOf(name string) []store.IndexEntry {
	at, _ := slices.BinarySearchFunc(st.entries, name, func(e gitstate.Tracked, name string) int { return cmp.Compare(e.Name, name) })
	var entries []store.IndexEntry
	for ; at < len(st.entries) && st.entries[at].Name == name; at++ {
		entries = append(entries, st.entries[at].IndexEntry)
	}
	return entries
}

// leaveToGit notes that a commit has the unchanged files of a folder, and returns their paths.
func (r *repoState) leaveToGit(folder string, maybe bool) (map[string]bool, error) {
	name := r.git.Name(folder)
	st, err := r.status(gitstate.Beneath(name), true)
	if err != nil || st.head == "" {
		return nil, err
	}
	committed := store.Committed{Commit: st.head, Folder: store.Text(name), Maybe: maybe}
	for name := range st.staged {
		committed.Except = append(committed.Except, store.Text(name))
	}
	paths := map[string]bool{}
	for i, entry := range st.entries {
		_, staged := st.staged[entry.Name]
		switch {
		case staged, gitstate.IsSubmodule(entry.IndexEntry):
		case st.states[i] == gitstate.Clean:
			paths[r.git.Path(entry.Name)] = true
		default:
			committed.Except = append(committed.Except, store.Text(entry.Name))
		}
	}
	r.Committed = append(r.Committed, committed)
	return paths, nil
}
