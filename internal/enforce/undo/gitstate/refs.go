package gitstate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Head is the name of the reference that says what is checked out.
const Head = "HEAD"

// BranchPrefix starts the full name of a branch.
const BranchPrefix = "refs/heads/"

// reason is what the reflog says of a restore.
const reason = "vanzik undo"

// Commit returns the commit that a revision names, or "".
func (g *Git) Commit(revision string) string {
	out, _ := g.run("", "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(out)
}

// HeadCommit returns the commit that is checked out, or "". It seldom has to start git.
func (g *Git) HeadCommit() string {
	r, err := repo.Find(g.Root)
	if err != nil {
		return ""
	}
	commit, err := r.Base(g.ctx)
	if err != nil || commit == repo.Empty {
		return ""
	}
	return string(commit)
}

// FullName returns the reference that a revision such as @{-1} stands for, or "".
func (g *Git) FullName(revision string) string {
	out, _ := g.run("", "rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", revision)
	return strings.TrimSpace(out)
}

// Head returns what is checked out.
func (g *Git) Head() store.Ref {
	branch, _ := g.run("", "symbolic-ref", "--quiet", Head) // It fails where HEAD is detached.
	return store.Ref{Name: Head, Commit: g.HeadCommit(), Branch: store.Text(strings.TrimSpace(branch))}
}

// Refs returns the references beneath some prefixes, by their full names.
func (g *Git) Refs(prefixes ...string) (map[string]store.Ref, error) {
	const format = "--format=%(refname)%00%(objectname)%00%(upstream:remotename)%00%(upstream:remoteref)%00%(symref)"
	out, err := g.run("", append([]string{"for-each-ref", format, "--"}, prefixes...)...)
	refs := map[string]store.Ref{}
	for _, line := range split(out, "\n") {
		if f := strings.Split(line, "\x00"); len(f) == 5 && f[4] == "" {
			refs[f[0]] = store.Ref{Name: store.Text(f[0]), Commit: f[1], Remote: store.Text(f[2]), Merge: store.Text(f[3])}
		}
	}
	return refs, err
}

// Contains reports whether a commit is in the history of another.
func (g *Git) Contains(tip, commit string) bool {
	_, err := g.run("", "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// IsShared reports whether more than one branch has a commit.
func (g *Git) IsShared(commit string) bool {
	out, _ := g.run("", "for-each-ref", "--count=2", "--contains="+commit, BranchPrefix) // If in doubt, it is not.
	return len(split(out, "\n")) > 1
}

// Ahead counts the commits that lead to tip, and not to base.
func (g *Git) Ahead(tip, base string) int {
	out, _ := g.run("", "rev-list", "--count", tip, "--not", base)
	count, _ := strconv.Atoi(strings.TrimSpace(out))
	return count
}

// SetRef creates, moves or deletes a reference, provided that it is still as was says.
func (g *Git) SetRef(ref, was store.Ref) error {
	name := string(ref.Name)
	args := []string{"update-ref", "-m", reason, "--no-deref", name, ref.Commit, was.Commit}
	switch {
	case ref.Branch != "":
		args = []string{"symbolic-ref", "-m", reason, name, string(ref.Branch)}
	case ref.Commit == "":
		args = []string{"update-ref", "-d", name, was.Commit}
	case name == Head:
		args = args[:len(args)-1] // Its branch may have been moved back just now.
	}
	if _, err := g.run("", args...); err != nil {
		return err
	}
	if ref.Remote == "" || was.Commit != "" {
		return nil
	}
	section := "branch." + strings.TrimPrefix(name, BranchPrefix)
	if _, err := g.run("", "config", "--", section+".remote", string(ref.Remote)); err != nil {
		return err
	}
	_, err := g.run("", "config", "--", section+".merge", string(ref.Merge))
	return err
}

const stashRef = "refs/stash"

// Stashes returns the stash's entries, newest first.
func (g *Git) Stashes() ([]store.Stash, error) {
	if g.Commit(stashRef) == "" {
		return nil, nil
	}
	out, err := g.run("", "log", "--walk-reflogs", "--no-show-signature", "-z", "--format=%H %gs", stashRef, "--")
	items := split(out, "\x00")
	stashes := make([]store.Stash, len(items))
	for i, item := range items {
		commit, message, _ := strings.Cut(item, " ")
		stashes[i] = store.Stash{Commit: commit, Message: store.Text(message), Older: len(items) - 1 - i}
	}
	return stashes, err
}

// SetStash puts an entry back in its old place in the stash, or drops it if it is absent.
func (g *Git) SetStash(stash store.Stash) error {
	stashes, err := g.Stashes()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(stashes, func(s store.Stash) bool { return s.Commit == stash.Commit })
	switch {
	case stash.Absent == (at < 0):
		return nil
	case stash.Absent && len(stashes) == 1:
		_, err := g.run("", "update-ref", "-d", stashRef, stash.Commit)
		return err
	case stash.Absent:
		return g.dropStash(at)
	}
	// Git only adds at the top. So each newer entry is then added again, oldest
	// first, and dropped from its old place only after that.
	newer := max(len(stashes)-stash.Older, 0)
	if err := g.pushStash(stash); err != nil {
		return err
	}
	top := stash
	for _, moved := range slices.Backward(stashes[:newer]) {
		if moved.Commit == top.Commit {
			break // Git would not add it, and another entry would be dropped in its place.
		}
		top = moved
		if err := g.pushStash(moved); err != nil {
			return err
		}
		if err := g.dropStash(newer + 1); err != nil {
			return err
		}
	}
	return nil
}

func (g *Git) pushStash(stash store.Stash) error {
	_, err := g.run("", "stash", "store", "--quiet", "--message="+string(stash.Message), stash.Commit)
	return err
}

func (g *Git) dropStash(n int) error {
	_, err := g.run("", "stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", n))
	return err
}

// RebaseFiles are what git keeps, in its own folder, of a rebase or a git am until it ends.
var RebaseFiles = []string{"REBASE_HEAD", "rebase-merge", "rebase-apply"}
