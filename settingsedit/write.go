package settingsedit

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Temporary files have names that no program takes for settings.
const tempPrefix, tempSuffix = ".settingsedit-", ".tmp"

// A write replaces or removes one file.
type write struct {
	file   File
	data   []byte
	remove bool
	like   File        // whose mode, owner and access lists the new file gets, if it exists
	mode   fs.FileMode // otherwise its mode, if not zero

	staged string // a temporary file with the new content
	undo   string // one with the old content, so that going back needs no free space
}

// A writer applies one plan.
type writer struct {
	lockWait time.Duration
	// before is called ahead of every step that touches the disk. Tests fail or die in it.
	before func(step string) error

	created []string // folders
	temps   []string
	unlocks []func() error
}

func newWriter() *writer {
	return &writer{lockWait: 10 * time.Second, before: func(string) error { return nil }}
}

func (w *writer) apply(p Plan) error {
	writes, err := p.writes()
	if err != nil {
		return err
	}
	defer func() {
		for _, unlock := range w.unlocks {
			_ = unlock()
		}
	}()
	err = w.run(p, writes)
	for _, temp := range w.temps {
		_ = os.Remove(temp) // Most have been renamed. The next run sweeps up any that stay.
	}
	if err != nil {
		removeEmptyDirs(w.created)
		return err
	}
	var dirs []string
	for _, c := range p {
		dirs = append(dirs, c.RemoveDirs...)
	}
	removeEmptyDirs(dirs)
	return nil
}

func (w *writer) run(p Plan, writes []*write) error {
	var dirs []string
	for _, wr := range writes {
		if err := w.makeDirs(wr.file); err != nil {
			return systemError(wr.file.Path, "cannot create its folder", err)
		}
		dirs = append(dirs, filepath.Dir(wr.file.Target))
	}
	for _, c := range p {
		for _, path := range []string{c.File.Target, c.File.Path} {
			if dir, err := resolve(filepath.Dir(path)); err == nil && len(strays(dir)) > 0 {
				dirs = append(dirs, dir)
			}
		}
	}
	if err := w.lock(dirs); err != nil {
		return err
	}
	for i, wr := range writes {
		if err := w.stage(wr, i < len(writes)-1); err != nil {
			return systemError(wr.file.Path, "cannot write the file", err)
		}
	}
	for _, wr := range writes {
		if err := wr.file.unchanged(); err != nil {
			return err
		}
	}
	for i, wr := range writes {
		if err := w.commit(wr); err != nil {
			return errors.Join(err, w.rollBack(writes[:i]))
		}
	}
	return nil
}

func (w *writer) makeDirs(f File) error {
	missing, _ := f.missingDirs()
	for _, dir := range missing {
		if err := w.before("mkdir"); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o755); err == nil {
			w.created = append(w.created, dir)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (w *writer) stage(wr *write, mayRollBack bool) (err error) {
	dir := filepath.Dir(wr.file.Target)
	if !wr.remove {
		if wr.staged, err = w.writeTemp(dir, wr.data, wr.like, wr.mode); err != nil {
			return err
		}
	}
	if mayRollBack && wr.file.Exists {
		wr.undo, err = w.writeTemp(dir, wr.file.Data, wr.file, 0)
	}
	return err
}

func (w *writer) writeTemp(dir string, data []byte, like File, mode fs.FileMode) (string, error) {
	if like.Exists {
		mode = like.Mode
	}
	if err := w.before("create"); err != nil {
		return "", err
	}
	path := filepath.Join(dir, tempPrefix+rand.Text()+tempSuffix)
	// Until it has its owner and mode, nobody else may open it.
	initial := fs.FileMode(0o600)
	if mode == 0 {
		initial = 0o644
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, initial)
	if err != nil {
		return "", err
	}
	defer f.Close()
	w.temps = append(w.temps, path)

	for _, step := range []struct {
		name   string
		needed bool
		do     func() error
	}{
		{"chown", like.Exists, func() error { return copyOwner(f, like.info) }},
		// Before the mode: with an access list, the group's bits are only its mask.
		{"attributes", like.Exists, func() error { return copyAttributes(f, like.Target) }},
		{"write", true, func() error { _, err := f.Write(data); return err }},
		{"chmod", mode != 0, func() error { return f.Chmod(mode) }},
		{"sync", true, f.Sync},
		{"close", true, f.Close},
	} {
		if !step.needed {
			continue
		}
		if err := w.before(step.name); err != nil {
			return "", err
		}
		if err := step.do(); err != nil {
			return "", err
		}
	}
	return path, nil
}

// commit looks at the file once more, because other programs do not honour the lock.
func (w *writer) commit(wr *write) error {
	err := w.before("commit")
	if err == nil {
		if err := wr.file.unchanged(); err != nil {
			return err
		}
		err = swapIn(wr.staged, wr.file.Target)
	}
	if errors.Is(err, syscall.EBUSY) {
		return mounted(wr.file) // Not every system tells so beforehand.
	}
	if err != nil {
		return systemError(wr.file.Path, "cannot replace the file", err)
	}
	return nil
}

// rollBack undoes committed writes, but for a file that someone has written since.
func (w *writer) rollBack(done []*write) error {
	var errs []error
	for _, wr := range slices.Backward(done) {
		now, err := Read(wr.file.Target)
		if err == nil && (Change{File: now, New: wr.data, Remove: wr.remove}).Changed() {
			err = ErrChanged
		}
		if err == nil {
			err = swapIn(wr.undo, wr.file.Target)
		}
		if err != nil {
			errs = append(errs, systemError(wr.file.Path, "the change was made and cannot be taken back", err))
		}
	}
	return errors.Join(errs...)
}

// swapIn renames temp to target, or removes target if there is no temp.
func swapIn(temp, target string) error {
	defer syncDir(filepath.Dir(target))
	if temp == "" {
		return os.Remove(target)
	}
	return os.Rename(temp, target)
}

// removeEmptyDirs works from the inside out, and leaves what is not an empty folder.
func removeEmptyDirs(dirs []string) {
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, dir := range dirs {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir)
		}
	}
}
