package repo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/internal/base/hint"
)

// Commit is a full commit id.
type Commit string

const (
	// WorkingCopy stands for the files on disk.
	WorkingCopy Commit = ""
	// Empty stands for the time before the first commit.
	Empty Commit = "0000000000000000000000000000000000000000"
)

// Base returns the commit that the working copy started from: git's HEAD, or
// the parent of jj's @. It is [Empty] where there is none. Git's own files
// usually tell, so that no program has to start.
func (r *Repo) Base(ctx context.Context) (Commit, error) {
	switch {
	case r.gitDir != "":
		if commit, ok := r.readHead(); ok {
			return commit, nil
		}
		return r.commitOrEmpty(ctx, "HEAD")
	case r.jjStore != "":
		commit, _, err := r.jjRevision(ctx, jjBase)
		return commit, err
	}
	return Empty, nil
}

// readHead knows loose and packed references. Anything else is left to git.
func (r *Repo) readHead() (Commit, bool) {
	head := ReadSmall(filepath.Join(r.gitDir, "HEAD"))
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	if !symbolic {
		return asCommit(head)
	}
	_, common := GitFolders(r.Root)
	if loose := ReadSmall(filepath.Join(common, ref)); loose != "" {
		return asCommit(loose)
	}
	packed, err := os.Open(filepath.Join(common, "packed-refs"))
	if err != nil {
		return "", false
	}
	defer packed.Close()
	for lines := bufio.NewScanner(packed); lines.Scan(); {
		if id, name, _ := strings.Cut(lines.Text(), " "); name == ref {
			return asCommit(id)
		}
	}
	return "", false
}

func asCommit(id string) (Commit, bool) {
	return Commit(id), (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// Revision returns the commit that a git revision or a jj revset names. It is
// [WorkingCopy] for "" and for jj's @, whose recorded state may be stale.
func (r *Repo) Revision(ctx context.Context, rev string) (Commit, error) {
	if rev == "" {
		return WorkingCopy, nil
	}
	if !r.Versioned() {
		return "", r.noHistory()
	}
	var jjErr error
	if r.jjStore != "" {
		commit, current, err := r.jjRevision(ctx, rev)
		if current {
			return WorkingCopy, nil
		}
		if err == nil || r.gitDir == "" || errors.Is(err, errConflict) {
			return commit, err
		}
		jjErr = err // Git shares the folder, so its spellings work too.
	}
	commit, err := r.commitOrEmpty(ctx, rev)
	if err == nil && commit == Empty {
		return "", errors.Join(fmt.Errorf("no revision %q", rev), jjErr)
	}
	return commit, err
}

// Parent returns the first parent of a commit, or the base of the working copy.
func (r *Repo) Parent(ctx context.Context, commit Commit) (Commit, error) {
	if !r.Versioned() {
		return "", r.noHistory()
	}
	if commit == WorkingCopy {
		return r.Base(ctx)
	}
	return r.commitOrEmpty(ctx, string(commit)+"^")
}

func (r *Repo) noHistory() error {
	return fmt.Errorf("%s has no history: it is not in a git or jj repository", r.Root)
}

func (r *Repo) commitOrEmpty(ctx context.Context, rev string) (Commit, error) {
	out, err := output(r.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}"))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return Empty, nil
	} else if err != nil {
		return "", err
	}
	if commit, ok := asCommit(strings.TrimSpace(out)); ok {
		return commit, nil
	}
	return Empty, nil
}

// jjBase is the revset of the commit that the working copy started from.
const jjBase = "latest(@-)"

var errConflict = errors.New("has unresolved conflicts")

// jjRevision resolves a revset, and reports whether it is the working copy's commit.
func (r *Repo) jjRevision(ctx context.Context, revset string) (commit Commit, current bool, err error) {
	// A snapshot of the working copy would write to the repository.
	cmd := exec.CommandContext(ctx, "jj", "log", "--ignore-working-copy", "--no-pager", "--color=never", "--no-graph",
		"--limit=2", "--revisions="+revset, `--template=commit_id ++ " " ++ current_working_copy ++ " " ++ conflict ++ "\n"`)
	cmd.Dir = r.Root
	out, err := output(cmd)
	if err != nil {
		return "", false, err
	}
	fields := strings.Fields(out)
	if len(fields) != 3 {
		return "", false, fmt.Errorf("%q does not name exactly one revision", revset)
	}
	commit, current = Commit(fields[0]), fields[1] == "true"
	conflicted := fields[2] == "true"
	if conflicted && !current && revset != jjBase {
		// Git's view of such a commit is one side of the conflict.
		err = hint.Wrap(fmt.Errorf("revision %q %w", revset, errConflict), "name one of its parents")
	}
	return commit, current, err
}
