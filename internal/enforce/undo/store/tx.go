package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/internal/base/paths"
)

// Tx is one writer's turn. It adds at most one snapshot, and nothing is removed
// from the store until it is closed.
type Tx struct {
	store *Store
	lock  *flock.Flock
	usage usage
	// added has the new objects that no record needs yet.
	added     map[Object]bool
	committed string
	// counting guards usage and added, and drafting the draft, within [Tx.PutFiles].
	counting, drafting sync.Mutex
}

// Begin waits for the other writers.
func (s *Store) Begin(ctx context.Context) (*Tx, error) {
	if !paths.Exists(s.path("records")) {
		if err := errors.Join(s.home.Create(), os.MkdirAll(s.path("records"), 0o700)); err != nil {
			return nil, err
		}
		// The folder's own .gitignore may be older than the store.
		_ = os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o600)
	}
	tx := &Tx{store: s, lock: flock.New(s.path("lock")), added: map[Object]bool{}}
	if _, err := tx.lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	tx.usage = s.readUsage()
	// If this writer is killed, the next finds no usage, and sweeps up after it.
	if err := s.writeUsage(usage{}); err != nil {
		tx.usage = usage{} // A full disk must not keep anyone from making room.
	}
	return tx, nil
}

// has compares sizes, since a power cut can leave a new file empty.
func (tx *Tx) has(object Object, size int64) bool {
	info, err := os.Lstat(tx.store.objectPath(object))
	return err == nil && info.Size() == size
}

// Put saves content.
func (tx *Tx) Put(ctx context.Context, content io.Reader) (object Object, size int64, err error) {
	err = tx.writeDraft(func(w io.Writer) error {
		object, size, err = Sum(io.TeeReader(interruptible{ctx, content}, w))
		return err
	})
	if err != nil || tx.has(object, size) {
		return object, size, errors.Join(err, tx.dropDraft())
	}
	path := tx.store.objectPath(object)
	err = os.Rename(tx.draft(), path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(tx.draft(), path))
	}
	if err != nil {
		return "", 0, err
	}
	tx.count(object, size)
	return object, size, nil
}

// count notes a new object once, though two workers may have written it.
func (tx *Tx) count(object Object, size int64) {
	tx.counting.Lock()
	defer tx.counting.Unlock()
	if !tx.added[object] {
		tx.added[object] = true
		tx.usage.bytes += onDisk(size)
	}
}

// draft is the file that is being written. One name will do, as writers take turns.
func (tx *Tx) draft() string { return tx.store.path("draft") }

func (tx *Tx) writeDraft(write func(io.Writer) error) error {
	f, err := os.OpenFile(tx.draft(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

func (tx *Tx) dropDraft() error {
	if err := os.Remove(tx.draft()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Commit adds a snapshot whose objects were put. One that undoes another is
// unfinished until [Tx.Finish].
func (tx *Tx) Commit(snapshot *Snapshot) error {
	s := tx.store
	if !isID(snapshot.ID) {
		return fmt.Errorf("%q is not a snapshot's id", snapshot.ID)
	}
	var record bytes.Buffer
	lines := json.NewEncoder(&record)
	if err := errors.Join(lines.Encode(snapshot.Summary), lines.Encode(snapshot.Contents)); err != nil {
		return err
	}
	size := onDisk(int64(record.Len()))
	if !s.couldHold(snapshot, size) {
		return fmt.Errorf("it is larger than the store's limit of %d MB", s.MaxBytes>>20)
	}
	err := tx.writeDraft(func(w io.Writer) error {
		_, err := record.WriteTo(w)
		return err
	})
	if err == nil && snapshot.Undoes != "" {
		err = os.WriteFile(s.unfinishedPath(snapshot.ID), nil, 0o600)
	}
	if err == nil {
		err = os.Rename(tx.draft(), s.recordPath(snapshot.ID))
	}
	if err != nil {
		return err
	}
	tx.usage.bytes += size
	tx.committed = snapshot.ID
	clear(tx.added)
	return nil
}

// couldHold reports whether a snapshot would fit in the store by itself.
func (s *Store) couldHold(snapshot *Snapshot, recordSize int64) bool {
	objects := snapshot.objects()
	atMost := recordSize + snapshot.Bytes + int64(len(objects))*blockSize
	if atMost <= s.MaxBytes {
		return true
	}
	sizes := map[Object]int64{}
	total := recordSize
	for _, object := range objects {
		if info, err := os.Lstat(s.objectPath(object)); err == nil && sizes[object] == 0 {
			sizes[object] = onDisk(info.Size())
			total += sizes[object]
		}
	}
	return total <= s.MaxBytes
}

// Finish records that the restore for which the snapshot was committed has ended.
func (tx *Tx) Finish() error { return os.Remove(tx.store.unfinishedPath(tx.committed)) }

// Close takes back what was not committed, brings the store within its limits,
// and lets the next writer in. It fails if it had to drop the new snapshot.
// A second call does nothing.
func (tx *Tx) Close() error {
	if !tx.lock.Locked() {
		return nil
	}
	defer tx.lock.Close()
	s := tx.store
	_ = tx.dropDraft() // The next draft replaces one that is left.
	for object := range tx.added {
		path := s.objectPath(object)
		if info, err := os.Lstat(path); err == nil && os.Remove(path) == nil {
			tx.usage.bytes -= onDisk(info.Size())
		}
	}
	if tx.usage.bytes <= s.MaxBytes && time.Since(tx.usage.swept) < sweepEvery {
		_ = s.writeUsage(tx.usage) // Without it, the next writer measures.
		return nil
	}
	s.sweep(tx.committed)
	if tx.committed != "" && !paths.Exists(s.recordPath(tx.committed)) {
		return fmt.Errorf("the store is at its limit of %d MB", s.MaxBytes>>20)
	}
	return nil
}

// interruptible stops a long copy when its time is up.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}
