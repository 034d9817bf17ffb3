// Package store keeps snapshots in Vanzik's folder.
//
//	objects/ab/cdef…   content, named by its SHA-256
//	records/ID.json    one snapshot: a line with its summary, and one with its contents
//	usage              the store's size, so that a snapshot need not measure it
//
// Every file is written under another name and then renamed, and a record comes
// after all its objects. So a record is whole or absent wherever a writer stops,
// and readers need no lock. Writers take turns, each in a [Tx].
package store

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/local/state"
)

// What the store keeps, unless the configuration says otherwise.
const (
	DefaultDays      = 14
	DefaultMegabytes = 2048
)

// ErrNotFound is the error for a snapshot that was never taken, or is kept no longer.
var ErrNotFound = errors.New("there is no such snapshot")

// Store is the snapshots of one user.
type Store struct {
	home     state.Dir
	MaxAge   time.Duration
	MaxBytes int64
}

// Open returns the store in Vanzik's folder. It touches no file.
func Open(home state.Dir, config state.Config) *Store {
	return &Store{
		home:     home,
		MaxAge:   time.Duration(cmp.Or(max(config.SnapshotDays, 0), DefaultDays)) * 24 * time.Hour,
		MaxBytes: int64(cmp.Or(max(config.SnapshotMegabytes, 0), DefaultMegabytes)) << 20,
	}
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.home.Snapshots() }

func (s *Store) path(name ...string) string { return filepath.Join(s.Dir(), filepath.Join(name...)) }

const (
	recordSuffix     = ".json"
	unfinishedSuffix = ".unfinished"
)

func (s *Store) recordPath(id string) string { return s.path("records", id+recordSuffix) }

func (s *Store) unfinishedPath(id string) string { return s.path("records", id+unfinishedSuffix) }

// ids returns those of all records, expired and damaged ones too.
func (s *Store) ids() ([]string, error) {
	entries, err := os.ReadDir(s.path("records"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), recordSuffix); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// List returns all snapshots, newest first. A damaged one does not hide the others.
func (s *Store) List() ([]Summary, error) {
	ids, err := s.ids()
	var all []Summary
	for _, id := range ids {
		var summary Summary
		if s.read(id, &summary, nil) == nil && !s.expired(summary) {
			all = append(all, summary)
		}
	}
	slices.SortFunc(all, func(a, b Summary) int { return b.Time.Compare(a.Time) })
	return all, err
}

// Load returns one snapshot.
func (s *Store) Load(id string) (*Snapshot, error) {
	if !isID(id) {
		return nil, ErrNotFound
	}
	var snapshot Snapshot
	err := s.read(id, &snapshot.Summary, &snapshot.Contents)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotFound
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", s.recordPath(id), err)
	case s.expired(snapshot.Summary):
		return nil, ErrNotFound
	}
	return &snapshot, nil
}

func (s *Store) expired(summary Summary) bool { return time.Since(summary.Time) > s.MaxAge }

// read decodes a record. With no contents to fill, it stops after the first line.
func (s *Store) read(id string, summary *Summary, contents *Contents) error {
	f, err := os.Open(s.recordPath(id))
	if err != nil {
		return err
	}
	defer f.Close()
	lines := json.NewDecoder(bufio.NewReader(f))
	if err := lines.Decode(summary); err != nil {
		return err
	}
	if summary.Undoes != "" {
		summary.Unfinished = paths.Exists(s.unfinishedPath(id))
	}
	if contents == nil {
		return nil
	}
	return lines.Decode(contents)
}

// Probe finds out whether the store can be written to, and leaves it as it was.
func (s *Store) Probe(ctx context.Context) error {
	tx, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	_, _, err = tx.Put(ctx, strings.NewReader(NewID()))
	return errors.Join(err, tx.Close())
}

// Object names content in the store.
type Object string

// Sum returns the name that content has, or would have, in the store.
func Sum(content io.Reader) (Object, int64, error) {
	hash := sha256.New()
	// Without WriteTo, a file is read into the buffer given, and not into a new and larger one.
	size, err := io.CopyBuffer(hash, struct{ io.Reader }{content}, make([]byte, 16<<10))
	return Object(hex.EncodeToString(hash.Sum(nil))), size, err
}

func (s *Store) objectPath(object Object) string {
	return s.path("objects", string(object[:2]), string(object[2:]))
}

// Copy writes an object's content to w. It fails if that is not what was saved.
func (s *Store) Copy(w io.Writer, object Object) error {
	if digest, err := hex.DecodeString(string(object)); err != nil || len(digest) != sha256.Size {
		return errors.New("the snapshot's record is damaged")
	}
	f, err := os.Open(s.objectPath(object))
	if err != nil {
		return fmt.Errorf("the saved copy is gone: %w", err)
	}
	defer f.Close()
	found, _, err := Sum(io.TeeReader(f, w))
	if err == nil && found != object {
		return fmt.Errorf("the saved copy is damaged: %s", f.Name())
	}
	return err
}
