// Package vr is `vanzik vr`: it shows an agent the files of one repository,
// and records each step in a trace. A step is recorded before its result is
// returned, so nothing is shown that the trace lacks.
package vr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// The variables that whoever starts an agent can set for its reader.
const (
	EnvLog     = "VR_LOG"
	EnvRoot    = "VR_ROOT"
	EnvAgent   = "VR_AGENT"
	EnvSession = "VR_SESSION"
)

// Options describe the process that reads.
type Options struct {
	Dir    string // where relative paths start
	Home   string
	State  state.Dir // empty for a user who has none
	Getenv func(string) string
	// Rev is the revision to read, or empty for the working copy.
	Rev string
}

// Reader reads one state of a repository.
type Reader struct {
	dir            string
	repo           *repo.Repo
	log            trace.Log
	agent, session string
	rules          *rules
	at             *snapshot
}

// Open finds the repository, the trace and the policy. Close the reader after use.
func Open(ctx context.Context, o Options) (*Reader, error) {
	dir, err := filepath.EvalSymlinks(o.Dir)
	if err != nil {
		return nil, err
	}
	r := &Reader{dir: dir}
	if r.repo, err = repo.Find(cmp.Or(o.Getenv(EnvRoot), dir)); err != nil {
		return nil, err
	}
	if r.log, err = openLog(o, r.repo); err != nil {
		return nil, err
	}
	r.agent, r.session = identify(o.Getenv)
	if r.rules, err = loadRules(o, r.repo, r.log); err != nil {
		return nil, err
	}
	commit, err := r.repo.Revision(ctx, o.Rev)
	if err != nil {
		return nil, err
	}
	r.at, err = r.openSnapshot(ctx, commit)
	return r, err
}

// Close ends the reader's use of the repository.
func (r *Reader) Close() error { return r.at.tree.Close() }

func (r *Reader) abs(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(r.dir, arg)
}

// locate returns the name of the file or folder that an argument means.
func (r *Reader) locate(arg string) (string, error) {
	name, err := r.repo.Name(r.abs(arg))
	// Links on disk say nothing of a commit, but may lead to the root.
	if err != nil || r.at.commit == repo.WorkingCopy {
		name, err = r.repo.Resolve(r.abs(arg))
	}
	if err != nil {
		return "", hint.Wrap(r.refuse(arg, err), "only the files of %s can be read", r.repo.Root)
	}
	return name, nil
}

// display returns a file's name as an argument for the next command.
func (r *Reader) display(name string) string {
	rel, err := filepath.Rel(r.dir, r.repo.Path(name))
	if err != nil {
		return r.repo.Path(name)
	}
	return filepath.ToSlash(rel)
}

// snapshot is the files of one commit, or of the working copy.
type snapshot struct {
	commit repo.Commit
	rev    string // as records have it
	tree   repo.Tree
}

func (r *Reader) openSnapshot(ctx context.Context, commit repo.Commit) (s *snapshot, err error) {
	rev := commit
	if commit == repo.WorkingCopy {
		if rev, err = r.repo.Base(ctx); err != nil {
			return nil, err
		}
	}
	s = &snapshot{commit: commit}
	if rev != repo.Empty {
		s.rev = string(rev)
	}
	s.tree, err = r.repo.Open(ctx, commit)
	return s, err
}

var errBinary = errors.New("is not a text file")

// file is a text file of a snapshot.
type file struct {
	trace.Version
	data  []byte
	lines []string
}

func (s *snapshot) read(name string) (*file, error) {
	data, err := s.tree.Read(name)
	if err != nil {
		return nil, err
	}
	return s.decode(name, data)
}

func (s *snapshot) decode(name string, data []byte) (*file, error) {
	f := &file{data: data, lines: trace.Lines(data)}
	if bytes.IndexByte(data, 0) >= 0 && slices.ContainsFunc(f.lines, func(line string) bool { return strings.Contains(line, "\x00") }) {
		return nil, errBinary
	}
	f.Version = trace.Version{Rev: s.rev, Committed: s.commit != repo.WorkingCopy, File: name, Lines: len(f.lines)}
	return f, nil
}

// keep copies a file beside the trace, and sets its hash.
func (r *Reader) keep(f *file) (err error) {
	f.Hash, err = r.log.Keep(f.data)
	return logError(err)
}

// open returns the file that an argument names, if it may be read.
func (r *Reader) open(arg string) (*file, error) {
	name, err := r.locate(arg)
	if err != nil {
		return nil, err
	}
	// Behind a link, the file has two paths.
	for _, path := range slices.Compact([]string{r.abs(arg), r.repo.Path(name)}) {
		if err := r.rules.check(path); err != nil {
			return nil, r.refuse(arg, err)
		}
	}
	f, err := r.at.read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, r.notFound(arg)
	case errors.Is(err, repo.ErrFolder):
		return nil, hint.Wrap(fmt.Errorf("%s %w", arg, err), "list it with `vanzik vr ls`")
	case isNoText(err), errors.Is(err, repo.ErrTooLarge):
		return nil, errors.Join(fmt.Errorf("%s %w", arg, err), r.recordRefusal(arg, fmt.Errorf("it %w", err)))
	case err != nil:
		return nil, r.refuse(arg, err)
	}
	return f, nil
}

func (r *Reader) notFound(arg string) error {
	where := ""
	if r.at.commit != repo.WorkingCopy {
		where = fmt.Sprintf(" in revision %.12s", r.at.commit)
	}
	return hint.Wrap(fmt.Errorf("%s: no such file or folder%s", arg, where), "list the files with `vanzik vr ls`")
}
