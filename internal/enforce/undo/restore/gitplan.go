package restore

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/enforce/undo/capture"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// repoPlan is what a restore changes in one repository.
type repoPlan struct {
	saved store.Repo
	// git is nil while the repository is not there. It then comes back with the
	// snapshot's files, or is created.
	git    *gitstate.Git
	create bool
	// want is what to set, and now is what that replaces, item by item.
	want, now store.Repo
}

func openIfThere(ctx context.Context, saved store.Repo) *gitstate.Git {
	root := string(saved.Root)
	if resolved, err := filepath.EvalSymlinks(root); err != nil || !gitstate.IsRoot(resolved) {
		return nil
	}
	git, _ := gitstate.Open(ctx, root)
	return git
}

func (p *Plan) planRepo(ctx context.Context, saved store.Repo) error {
	saved.Index = slices.DeleteFunc(slices.Clone(saved.Index), func(s store.Staged) bool { return !p.chosen(pathIn(saved, s.Name)) })
	if len(p.only) > 0 {
		saved.Refs, saved.Stashes = nil, nil
	}
	r := &repoPlan{saved: saved, git: openIfThere(ctx, saved)}
	if r.git != nil {
		p.repos = append(p.repos, r)
		err := r.compare(p.Snapshot.ID)
		p.dropStaleRebase(r)
		return err
	}

	willBeThere := func(path string) bool {
		want := p.saved[path].Want.Kind
		return paths.Exists(path) || want != "" && want != store.Absent
	}
	hasObjects := willBeThere(filepath.Join(string(saved.Common), "HEAD"))
	hasPointer := willBeThere(pathIn(saved, ".git"))
	if !hasObjects {
		// By themselves, a few of git's files would only make a broken repository.
		for path := range p.saved {
			if paths.Within(path, string(saved.Common)) {
				delete(p.saved, path)
			}
		}
	}
	switch {
	case !hasWork(saved):
	case hasPointer && !hasObjects:
		p.Problems = append(p.Problems, fmt.Sprintf("the staged content and commits of %s need the repository that was in %s", saved.Root, saved.Common))
	default:
		r.create = !hasPointer
		if r.create {
			r.want = saved
		}
		p.repos = append(p.repos, r)
	}
	return nil
}

// dropStaleRebase leaves a rebase out unless HEAD goes back to where it stood.
// Ending it a second time would otherwise drop the commits that were made since.
func (p *Plan) dropStaleRebase(r *repoPlan) {
	at := slices.IndexFunc(r.saved.Refs, func(ref store.Ref) bool { return ref.Name == gitstate.Head })
	if at < 0 {
		return
	}
	saved, head := r.saved.Refs[at], r.git.Head()
	setsHead := func(ref store.Ref) bool {
		return ref.Commit == saved.Commit && (ref.Name == gitstate.Head || ref.Name == head.Branch && saved.Branch == head.Branch)
	}
	if head.Commit == saved.Commit && head.Branch == saved.Branch || slices.ContainsFunc(r.want.Refs, setsHead) {
		return
	}
	for _, name := range gitstate.RebaseFiles {
		maps.DeleteFunc(p.saved, func(path string, _ Change) bool { return paths.Within(path, filepath.Join(r.git.Dir, name)) })
	}
}

// hasWork reports whether a snapshot has content or commits for a repository.
func hasWork(saved store.Repo) bool {
	return saved.Pack != "" && len(saved.Refs)+len(saved.Stashes) > 0 || slices.ContainsFunc(saved.Index, hasContent)
}

func hasContent(staged store.Staged) bool {
	return slices.ContainsFunc(staged.Entries, func(e store.IndexEntry) bool { return e.Object != "" })
}

// compare works out want and now from the repository as it is.
func (r *repoPlan) compare(id string) error {
	r.want, r.now = store.Repo{}, store.Repo{}
	if err := r.compareIndex(); err != nil {
		return err
	}
	if err := r.compareRefs(id); err != nil {
		return err
	}
	if len(r.saved.Stashes) == 0 {
		return nil
	}
	stashes, err := r.git.Stashes()
	for _, want := range slices.Backward(r.saved.Stashes) { // Oldest first, so that each finds its place.
		now := want
		now.Absent = true
		if at := slices.IndexFunc(stashes, func(s store.Stash) bool { return s.Commit == want.Commit }); at >= 0 {
			now = stashes[at]
		}
		if now.Absent != want.Absent {
			r.want.Stashes = append(r.want.Stashes, want)
			r.now.Stashes = slices.Insert(r.now.Stashes, 0, now)
		}
	}
	return err
}

func (r *repoPlan) compareIndex() error {
	if len(r.saved.Index) == 0 {
		return nil
	}
	entries, err := r.git.Index(gitstate.Scope{})
	if err != nil {
		return err
	}
	missing, err := r.git.Missing(blobsOf(r.saved.Index))
	index := gitstate.ByName(entries)
	for _, want := range r.saved.Index {
		now := store.Staged{Name: want.Name, Entries: index[string(want.Name)]}
		same := slices.EqualFunc(want.Entries, now.Entries, func(a, b store.IndexEntry) bool {
			a.Object = ""
			return a == b
		})
		blob := ""
		if len(now.Entries) > 0 {
			blob = now.Entries[0].Blob
		}
		lost := slices.ContainsFunc(want.Entries, func(e store.IndexEntry) bool { return e.Object != "" && missing[e.Blob] })
		touched := !want.Maybe || slices.Contains(want.Becomes, blob) || lost && blob == ""
		if same && lost || !same && touched {
			r.want.Index, r.now.Index = append(r.want.Index, want), append(r.now.Index, now)
		}
	}
	return err
}

func blobsOf(all []store.Staged) (blobs []string) {
	for _, staged := range all {
		for _, entry := range staged.Entries {
			if !gitstate.IsSubmodule(entry) {
				blobs = append(blobs, entry.Blob)
			}
		}
	}
	return blobs
}

func (r *repoPlan) compareRefs(id string) error {
	if len(r.saved.Refs) == 0 {
		return nil
	}
	refs, err := r.git.Refs()
	if err != nil {
		return err
	}
	set := func(want, now store.Ref) {
		now.Name, now.Risk = want.Name, store.Risk{Maybe: true, Becomes: []string{want.Commit}}
		r.want.Refs, r.now.Refs = append(r.want.Refs, want), append(r.now.Refs, now)
	}
	head := r.git.Head()
	for _, want := range r.saved.Refs {
		name := string(want.Name)
		now := refs[name]
		switch {
		case name == gitstate.Head:
			same := want.Branch == head.Branch && (want.Branch != "" || want.Commit == head.Commit)
			if !same && (head.Commit == "" || slices.Contains(want.Becomes, head.Commit)) {
				set(want, head)
			}
		case now.Commit == want.Commit:
		case want.Commit == "" && want.Name == head.Branch: // It is in use now.
		case now.Commit == "", slices.Contains(want.Becomes, now.Commit):
			set(want, now)
		case want.Commit == "", want.Maybe && len(want.Becomes) == 0, r.git.Contains(now.Commit, want.Commit):
			// It has moved on, and nothing is lost.
		case r.git.Commit(name+"@{1}") == want.Commit: // Only the call has moved it.
			set(want, now)
		case want.Name != head.Branch && strings.HasPrefix(name, gitstate.BranchPrefix) && r.git.IsShared(now.Commit):
			set(want, now) // It has no work of its own.
		default:
			// It has later work of its own, so the lost commits get a name beside it.
			if beside := name + "-" + id; refs[beside].Commit == "" {
				set(store.Ref{Name: store.Text(beside), Commit: want.Commit}, store.Ref{})
			}
		}
	}
	return nil
}

// gitSteps says what the restore does in repositories.
func (p *Plan) gitSteps() []string {
	steps := []string{}
	for _, r := range p.repos {
		where := ""
		if r.saved.Root != p.Snapshot.Project {
			where = " in " + string(r.saved.Root)
		}
		say := func(format string, args ...any) { steps = append(steps, fmt.Sprintf(format, args...)+where) }
		if r.create {
			say("create a repository, since the old one is gone")
		}
		if n := len(r.want.Index); n > 0 {
			say("restore what was staged for %s", capture.Count(n, "file"))
		}
		for _, ref := range r.want.Refs {
			switch {
			case ref.Branch != "":
				say("switch back to %s", capture.DescribeRef(ref.Branch))
			case ref.Commit == "":
				say("delete %s", capture.DescribeRef(ref.Name))
			default:
				say("set %s to %.12s", capture.DescribeRef(ref.Name), ref.Commit)
			}
		}
		for _, stash := range r.want.Stashes {
			if stash.Absent {
				say("drop the stash %q", stash.Message)
			} else {
				say("restore the stash %q", stash.Message)
			}
		}
	}
	return steps
}
