// Package capture turns what a call would destroy into a snapshot, in two steps.
// A [Survey] finds the files, staged content and commits at stake, and copies
// nothing: the call may yet be denied. [Survey.Save] copies them.
package capture

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Amount is some files and their size.
type Amount struct {
	Files int
	Bytes int64
}

var (
	// Most is what one snapshot can hold.
	Most = Amount{Files: 20000, Bytes: 256 << 20}
	// small is how much is copied outright, without asking git what it could give back.
	small = Amount{Files: 1000, Bytes: 16 << 20}
)

// timeForExtras keeps what a call can do without from using up the time for the rest.
const timeForExtras = 2 * time.Second

// ErrTooLarge is the kind of error for a snapshot that would be past its limits.
var ErrTooLarge = errors.New("more than")

// fate is what a call does to a file.
type fate uint8

const (
	bystander fate = iota // saved only so that the rest can be restored
	overwritten
	discarded
	deleted
)

// claim says why a file is saved.
type claim struct {
	fate fate
	risk store.Risk
	// optional means that the call may go ahead without a copy.
	optional bool
}

type item struct {
	store.File
	fate     fate
	optional bool
}

// Call is what a survey needs to know of a tool call.
type Call struct {
	Losses    []engine.Loss
	Cwd, Home string
	// Reshuffles says that it runs several git commands, so that one may move work
	// into the way of another, as in git add -A && git reset --hard.
	Reshuffles bool
}

// Survey is a list of what to save.
type Survey struct {
	ctx  context.Context
	call Call
	// storeDir is never saved into itself.
	storeDir    string
	limit, used Amount

	items   []item
	indexOf map[store.Text]int
	repos   []*repoState
	skipped []store.Text
	// extras are tried once all that must be saved has its room.
	extras []func()
	stake  stake
}

// New returns an empty survey, whose work ends with ctx.
func New(ctx context.Context, storeDir string, limit Amount) *Survey {
	return &Survey{ctx: ctx, storeDir: storeDir, limit: limit, indexOf: map[store.Text]int{}}
}

// AddCall adds all that a call would destroy.
func (s *Survey) AddCall(call Call) error {
	s.call = call
	for _, loss := range call.Losses {
		if err := s.addLoss(loss); err != nil {
			return errors.Join(s.ctx.Err(), err)
		}
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithTimeout(s.ctx, timeForExtras)
	defer cancel()
	for i := 0; i < len(s.extras); i++ { // One may add others.
		s.extras[i]()
	}
	return nil
}

func (s *Survey) addLoss(loss engine.Loss) error {
	switch loss.Kind {
	case engine.LossDelete:
		return s.delete(loss)
	case engine.LossOverwrite:
		s.extras = append(s.extras, func() { s.overwrite(loss) })
		return nil
	case engine.LossMove:
		// After all overwrites, since it matters whether there is one.
		s.extras = append(s.extras, func() { s.extras = append(s.extras, func() { s.move(loss) }) })
		return nil
	}
	return s.addGitLoss(loss)
}

// Empty reports whether there is nothing to save.
func (s *Survey) Empty() bool { return len(s.items) == 0 && !s.hasGitState() }

func (s *Survey) hasGitState() bool {
	return slices.ContainsFunc(s.repos, func(r *repoState) bool { return !r.empty() })
}

// Required reports whether the call must wait for a person if the save fails.
func (s *Survey) Required() bool {
	return s.hasGitState() || slices.ContainsFunc(s.items, func(i item) bool { return !i.optional })
}

// add adds one path, as it is.
func (s *Survey) add(file store.File, c claim) error {
	if file.Kind == store.Special {
		return nil
	}
	file.Risk = c.risk
	if at, known := s.indexOf[file.Path]; known {
		s.items[at].merge(c)
		return nil
	}
	if file.Kind == store.Regular || file.Kind == store.Link {
		s.used.Files++
		s.used.Bytes += file.Size
	}
	s.indexOf[file.Path] = len(s.items)
	s.items = append(s.items, item{file, c.fate, c.optional})
	return s.check()
}

// merge keeps the stronger of two reasons to save a file.
func (i *item) merge(c claim) {
	i.optional = i.optional && c.optional
	switch {
	case i.Maybe && c.risk.Maybe:
		i.Becomes = slices.Concat(i.Becomes, c.risk.Becomes)
	case i.Maybe:
		i.Risk, i.fate = c.risk, c.fate
	case !c.risk.Maybe:
		i.fate = max(i.fate, c.fate)
	}
}

func (s *Survey) check() error {
	switch {
	case s.used.Files > s.limit.Files:
		return fmt.Errorf("it takes %w %s", ErrTooLarge, Count(s.limit.Files, "file"))
	case s.used.Bytes > s.limit.Bytes:
		return fmt.Errorf("it takes %w %d MB", ErrTooLarge, s.limit.Bytes>>20)
	}
	return s.ctx.Err()
}

// try keeps the files that add adds if it succeeds within an amount, and none otherwise.
func (s *Survey) try(within Amount, add func() error) error {
	limit, used, count := s.limit, s.used, len(s.items)
	s.limit = Amount{min(limit.Files, used.Files+within.Files), min(limit.Bytes, used.Bytes+within.Bytes)}
	err := add()
	s.limit = limit
	if err != nil {
		for _, added := range s.items[count:] {
			delete(s.indexOf, added.Path)
		}
		s.items, s.used = s.items[:count], used
	}
	return err
}

// tryOrSkip adds a tree that the call may go ahead without, or notes that it could not.
func (s *Survey) tryOrSkip(path string, c claim) {
	c.optional = true
	if s.try(Most, func() error { return s.walk(c).from(path) }) != nil {
		s.skipped = append(s.skipped, store.Text(path))
	}
}

// AddTree adds a path and all beneath it, build output too.
func (s *Survey) AddTree(path string) error {
	w := s.walk(claim{})
	w.keepBuilds = true
	return w.from(path)
}

// AddFile adds one path in a state that the caller knows.
func (s *Survey) AddFile(file store.File) error { return s.add(file, claim{}) }

// AddRepo adds the state of a repository, with all its blobs and commits.
func (s *Survey) AddRepo(git *gitstate.Git, state store.Repo) {
	r := &repoState{git: git, Repo: state}
	r.Root, r.Common, r.Format = store.Text(git.Root), store.Text(git.Common), git.Format
	for _, staged := range state.Index {
		r.keepBlobs(staged.Entries)
	}
	s.repos = append(s.repos, r)
}

// Count returns a number with its noun, such as "1 file" or "20,000 files".
func Count(n int, noun string) string {
	digits := fmt.Sprint(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// native returns a path of the engine's as this system spells it, or "" if it is not absolute.
func native(path string) string {
	path = filepath.FromSlash(path)
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}
