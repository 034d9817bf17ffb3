package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// git prepares a git command. Git also reads jj's commits, which are git's.
func (r *Repo) git(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"--literal-pathspecs"}
	if r.gitDir == "" {
		options = append(options, "--git-dir="+r.jjStore, "--work-tree="+r.Root)
	}
	return Git(ctx, r.Root, append(options, args...)...)
}

// Git prepares a git command for the repository around dir. It is the only way
// in which Vanzik starts git: with no pager, optional lock or file monitor.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	options := []string{"--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir = dir
	// These would point git at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	return cmd
}

// output runs a command. Its error includes what the command complained of.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", cmd.Args[0], err, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// gitList runs a command whose output is items that end in NUL.
func (r *Repo) gitList(ctx context.Context, args ...string) ([]string, error) {
	out, err := output(r.git(ctx, args...))
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// LogEntry describes one commit.
type LogEntry struct {
	Commit  Commit `json:"commit"`
	Date    string `json:"date"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`
}

// Log returns up to limit commits that lead to from and touch one of the given
// files or folders, newest first.
func (r *Repo) Log(ctx context.Context, from Commit, names []string, limit int) ([]LogEntry, error) {
	if from == WorkingCopy {
		var err error
		if from, err = r.Parent(ctx, WorkingCopy); err != nil {
			return nil, err
		}
	}
	if from == Empty {
		return nil, nil
	}
	args := []string{
		"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%as%x00%an%x00%s%x00%b",
		"--max-count=" + strconv.Itoa(limit), string(from), "--",
	}
	if !slices.Contains(names, ".") { // As a filter, it would hide commits that change nothing.
		args = append(args, names...)
	}
	fields, err := r.gitList(ctx, args...)
	var entries []LogEntry
	for ; len(fields) >= 5; fields = fields[5:] {
		entries = append(entries, LogEntry{Commit(fields[0]), fields[1], fields[2], fields[3], strings.TrimSpace(fields[4])})
	}
	return entries, err
}

// Changed returns, in order, the files that may differ between two states. Only
// to can be the working copy. Some of the files may turn out to be equal.
func (r *Repo) Changed(ctx context.Context, from, to Commit) ([]string, error) {
	var first, second []string
	var err1, err2 error
	lacksIndex := to == WorkingCopy && r.gitDir == ""
	switch {
	case from == Empty || to == Empty || lacksIndex:
		first, err1 = r.Files(ctx, from)
		second, err2 = r.Files(ctx, to)
	case to == WorkingCopy:
		first, err1 = r.gitList(ctx, "diff-index", "-z", "--name-only", "--ignore-submodules", string(from), "--")
		second, err2 = r.gitList(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	default:
		first, err1 = r.gitList(ctx, "diff-tree", "-z", "-r", "--name-only", "--ignore-submodules", string(from), string(to), "--")
	}
	return tidy(append(first, second...)), errors.Join(err1, err2)
}

// tidy sorts names, and drops repeats and the files of git and jj themselves.
func tidy(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), isMetadata) })
	slices.Sort(names)
	return slices.Compact(names)
}
