package store

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// pruneBatch keeps each removal short, since checks wait for it.
const pruneBatch = 1000

// Prune removes the tenant's records that were written before cutoff, and
// seals the chain's new start. It returns their number; with dryRun it only counts.
func (s *Store) Prune(ctx context.Context, tenant string, cutoff time.Time, dryRun bool) (int64, error) {
	c, err := s.index(ctx, tenant, 1)
	if err != nil {
		return 0, err
	}
	last, err := c.lastLoggedBefore(s.reader(ctx), cutoff)
	if err != nil || dryRun {
		return max(last-c.tail.seq, 0), err
	}
	var removed int64
	for {
		n, more, err := s.pruneOldest(ctx, tenant, c.id(0), c.id(last))
		removed += n
		if err != nil {
			return removed, err
		}
		if !more {
			return removed, s.Write(tenant, func(tx *Tx) error { return tx.dropEmptySummaries(cutoff) })
		}
	}
}

// pruneOldest removes one batch of the records between two ids, and takes them out
// of the counts in the same commit: so a count never includes a record that is gone.
func (s *Store) pruneOldest(ctx context.Context, tenant string, firstID, lastID int64) (removed int64, more bool, err error) {
	const oldest = ` FROM audit WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3`
	rows, err := list(s.reader(ctx), (*row).fields, `SELECT id, made_at, logged_at, record, mac`+oldest, firstID, lastID, pruneBatch)
	if err != nil || len(rows) == 0 {
		return 0, false, err
	}
	records := make([]*api.Record, len(rows))
	for i, stored := range rows {
		records[i] = new(stored.decode())
	}
	gone, newest := tally(tenant, records, -1), rows[len(rows)-1]
	err = s.Write(tenant, func(tx *Tx) error {
		first, err := optional(one(tx.querier, column[int64], `SELECT id`+oldest, firstID, lastID, 1))
		if err != nil || first != rows[0].id { // Another replica was quicker.
			return err
		}
		if err := tx.deleteRecords(newest.id); err != nil {
			return err
		}
		if err := gone.writeCounts(tx); err != nil {
			return err
		}
		c := &tx.chain
		c.tail, removed = end{seq: newest.id & maxSeq, mac: newest.mac}, int64(len(rows))
		return tx.exec(`UPDATE chains SET tail_seq = $2, tail_mac = $3, tail_seal = $4 WHERE tenant = $1`,
			tenant, c.tail.seq, c.tail.mac, s.seal("tail", tenant, c.number, c.tail))
	})
	if err != nil {
		return 0, false, err
	}
	return removed, true, nil
}

// dropEmptySummaries removes what only told of the records from before cutoff.
func (tx *Tx) dropEmptySummaries(cutoff time.Time) error {
	if err := tx.exec(`DELETE FROM receipts WHERE tenant = $1 AND seq <= $2`, tx.tenant, tx.chain.tail.seq); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM counts WHERE tenant = $1 AND n <= 0`, tx.tenant); err != nil {
		return err
	}
	// A session stays while any below it does, since they share a budget and a timeline.
	return tx.exec(`WITH RECURSIVE kept (id, parent) AS (
			SELECT id, parent FROM sessions WHERE tenant = $1 AND (last_at >= $2 OR allowed + held + denied > 0)
			UNION SELECT s.id, s.parent FROM kept CROSS JOIN sessions s WHERE s.tenant = $1 AND s.id = kept.parent)
		DELETE FROM sessions WHERE tenant = $1 AND id NOT IN (SELECT id FROM kept)`, tx.tenant, cutoff)
}

// Shrink frees the space that removed records took. SQLite gives it back to the
// file system; PostgreSQL keeps it for new records.
func (s *Store) Shrink(ctx context.Context) error { return s.dialect.shrink(ctx) }

func (tx *Tx) deleteRecords(lastID int64) error {
	if err := tx.exec(`DELETE FROM audit_terms WHERE rowid BETWEEN $1 AND $2`, tx.chain.id(0), lastID); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM audit WHERE id BETWEEN $1 AND $2`, tx.chain.id(0), lastID)
}

// Forget removes the tenant's approvals that ended before cutoff, which the
// audit log tells of, and the rate windows and tokens that have run out.
func (tx *Tx) Forget(cutoff time.Time) error {
	const ended = ` FROM approvals WHERE resolved_at > 0 AND resolved_at < $2 AND tenant = $1`
	if err := tx.exec(`DELETE FROM claims WHERE approval IN (SELECT id`+ended+`)`, tx.tenant, cutoff); err != nil {
		return err
	}
	if err := tx.exec(`DELETE`+ended, tx.tenant, cutoff); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM rates WHERE tenant = $1 AND ends_at < $2`, tx.tenant, tx.Now); err != nil || tx.tenant != api.LocalTenant {
		return err
	}
	// Tokens belong to no tenant, and are written under the local one's lock.
	return tx.exec(`DELETE FROM tokens WHERE expires_at < $1`, tx.Now)
}
