package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/enforce/undo/capture"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Apply restores. It returns the id of the snapshot with what it replaced, also
// when it fails half way. The error is nil even if the plan has problems.
func (p *Plan) Apply(ctx context.Context) (replaced string, err error) {
	tx, err := p.store.Begin(ctx)
	if err != nil {
		return "", err
	}
	// Only now may the store drop snapshots to make room, this one among them.
	defer func() { err = errors.Join(err, tx.Close()) }()
	replaced, err = p.saveReplaced(ctx, tx)
	if err != nil {
		return "", fmt.Errorf("nothing was restored, since what it would replace cannot be saved first: %w", err)
	}
	err = p.applyFiles(ctx)
	for _, r := range p.repos {
		if err == nil {
			err = p.applyRepo(ctx, r)
		}
	}
	if err != nil {
		return replaced, hint.Wrap(fmt.Errorf("the restore stopped half way: %w", err),
			"nothing is lost: mend the cause, then run `vanzik undo %s` again; `vanzik undo %s` takes back what was done", p.Snapshot.ID, replaced)
	}
	return replaced, tx.Finish()
}

// saveReplaced saves the state that is about to be replaced, as it is now: the
// plan may have been on the screen for a while.
func (p *Plan) saveReplaced(ctx context.Context, tx *store.Tx) (string, error) {
	survey := capture.New(ctx, p.store.Dir(), capture.Amount{Files: math.MaxInt, Bytes: p.store.MaxBytes})
	clear(p.folders)
	for i := range p.Files {
		c := &p.Files[i]
		var err error
		if c.Now, err = p.current(c.Path()); err != nil {
			return "", err
		}
		if c.clearsFolder() {
			err = survey.AddTree(c.Path())
		} else {
			err = survey.AddFile(c.Now)
		}
		if err != nil {
			return "", err
		}
	}
	for _, r := range p.repos {
		if r.git == nil {
			continue
		}
		if err := r.compare(p.Snapshot.ID); err != nil {
			return "", err
		}
		survey.AddRepo(r.git, r.now)
	}
	snapshot, err := survey.Save(ctx, tx, store.Summary{
		ID: store.NewID(), Command: "vanzik undo " + p.Snapshot.ID, Project: p.Snapshot.Project, Undoes: p.Snapshot.ID,
	})
	if err != nil {
		return "", err
	}
	return snapshot.ID, nil
}

// clearsFolder reports whether a folder goes with all that is in it, to make way for a file or a link.
func (c Change) clearsFolder() bool {
	return c.Now.Kind == store.Folder && (c.Want.Kind == store.Regular || c.Want.Kind == store.Link)
}

func (p *Plan) applyFiles(ctx context.Context) error {
	for _, c := range slices.Backward(p.Files) {
		if c.Want.Kind != store.Absent || c.Now.Kind == store.Absent {
			continue
		}
		// A folder that something has been put in since the plan stays.
		if err := os.Remove(c.Path()); err != nil && c.Now.Kind != store.Folder {
			return err
		}
	}
	for _, c := range p.Files {
		err := ctx.Err()
		switch {
		case err != nil, c.Want.Kind == store.Absent:
		case c.Want.Kind == store.Folder:
			err = makeFolder(c)
		default:
			err = p.replace(c)
		}
		if err != nil {
			return err
		}
	}
	// Folders get their modes last, since one may be read-only.
	for _, c := range slices.Backward(p.Files) {
		if c.Want.Kind == store.Folder && c.Want.Mode != 0 {
			if err := os.Chmod(c.Path(), c.Want.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

func makeFolder(c Change) error {
	switch c.Now.Kind {
	case store.Folder:
		return nil
	case store.Absent:
	default:
		if err := os.Remove(c.Path()); err != nil {
			return err
		}
	}
	mode := fs.FileMode(0o777)
	if c.Want.Mode != 0 {
		mode = c.Want.Mode.Perm() | 0o700
	}
	return os.Mkdir(c.Path(), mode)
}

// draftName is the file that is written beside its target. It is always the
// same, so running a killed restore again clears away what that left.
const draftName = ".vanzik-undo.tmp"

// replace puts a file or a link in place in one step.
func (p *Plan) replace(c Change) error {
	draft := filepath.Join(filepath.Dir(c.Path()), draftName)
	if c.Path() == draft {
		return nil // It was saved from a killed restore, and is half a file.
	}
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := p.writeDraft(c, draft)
	if err == nil && c.clearsFolder() {
		err = os.RemoveAll(c.Path())
	}
	if err == nil {
		err = os.Rename(draft, c.Path())
	}
	if err != nil {
		_ = os.Remove(draft) // It may never have been made.
		return fmt.Errorf("%s: %w", c.Path(), err)
	}
	return nil
}

func (p *Plan) writeDraft(c Change, draft string) error {
	if c.Want.Kind == store.Link {
		return os.Symlink(string(c.Want.Target), draft)
	}
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(p.copyContent(f, c), f.Chmod(c.Want.Mode), f.Close())
}

func (p *Plan) copyContent(w io.Writer, c Change) error {
	if c.checkedOut == "" {
		return p.store.Copy(w, c.Want.Object)
	}
	f, err := os.Open(c.checkedOut)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}
