package store

import (
	"context"

	"github.com/vanzik/vanzik/server/api"
)

// makeShrinkable lets a SQLite file give pages back. That takes one rewriting
// of the file, which no check should wait for, so it happens at the start.
func (s *Store) makeShrinkable(ctx context.Context) {
	mode, err := one(s.reader(ctx), column[int], `PRAGMA auto_vacuum`)
	if err == nil && mode == 0 {
		err = s.reader(ctx).exec(`PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	if err != nil {
		s.log.Warn("cannot rewrite the database, so pruning will not make its file smaller", "error", err)
	}
}

// shrinkSQLite works in short steps, since checks wait for each.
func (s *Store) shrinkSQLite(ctx context.Context) error {
	// The index only marks removed records, until a merge leaves them out. A
	// merge that finds nothing to do changes one row at most.
	err := s.repeat(ctx, `INSERT INTO audit_terms (audit_terms, rank) VALUES ('merge', 200)`, `SELECT total_changes()`, 2)
	if err != nil {
		return err
	}
	if err := s.repeat(ctx, `PRAGMA incremental_vacuum(1000)`, `SELECT -freelist_count FROM pragma_freelist_count`, 1); err != nil {
		return err
	}
	return s.reader(ctx).exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
}

// repeat commits step again and again, while it raises progress by at least least.
func (s *Store) repeat(ctx context.Context, step, progress string, least int64) error {
	for more := true; more && ctx.Err() == nil; {
		err := s.Write(api.LocalTenant, func(tx *Tx) error {
			before, err := one(tx.querier, column[int64], progress)
			if err != nil {
				return err
			}
			if err := tx.exec(step); err != nil {
				return err
			}
			after, err := one(tx.querier, column[int64], progress)
			more = after-before >= least
			return err
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
