package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
)

// IsDamaged reports whether err says that a SQLite file is corrupt, which no retry mends.
func IsDamaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

// Damage returns the error with which a write found the database corrupt, or nil.
func (s *Store) Damage() error {
	if err := s.damage.Load(); err != nil {
		return *err
	}
	return nil
}

// SetAside gives a closed SQLite database a new name, so that [Open] starts an
// empty one. Its write-ahead log and its anchor go with it. Nothing is deleted.
func SetAside(opts Options, name string) error {
	path, err := filepath.Abs(opts.Database)
	if err != nil {
		return err
	}
	// The database goes last: a new one must never meet the old one's log.
	for _, move := range [][2]string{
		{anchorPath(opts.AnchorDir, path), name + ".anchor"}, {path + "-shm", name + "-shm"}, {path + "-wal", name + "-wal"}, {path, name},
	} {
		if err := os.Rename(move[0], move[1]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// lacksRoom reports whether err may come from a full disk.
func lacksRoom(err error) bool { return errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR) }

// finishOpening does what [Open] had to leave undone on a full disk. Only the writer calls it.
func (s *Store) finishOpening(ctx context.Context) error {
	if s.unprepared == nil {
		return nil
	}
	if err := s.prepare(ctx, *s.unprepared); lacksRoom(err) {
		return fmt.Errorf("the disk of %s may be full: %w", s.dialect.identity, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", s.dialect.identity, err)
	}
	s.unprepared = nil
	return nil
}
