package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// A check writes only its record. The search terms, the counts and the session
// summaries follow in batches, or as soon as a query needs them.
const (
	indexBatch  = 256
	settleEvery = 2 * time.Second
)

// backlog lists the tenants that have records to index.
type backlog struct {
	mu      sync.Mutex
	tenants map[string]bool
	wake    chan struct{}
	// turns has a lock for each tenant, as a channel, so that no two callers index the same records.
	turns sync.Map
	// fresh holds this replica's latest records, to spare parsing them again.
	fresh [freshSlots]atomic.Pointer[fresh]
}

const freshSlots = 4 * indexBatch

type fresh struct {
	mac    string
	record *api.Record
}

func (b *backlog) decode(stored row) *api.Record {
	slot := &b.fresh[stored.id&maxSeq%freshSlots]
	if f := slot.Load(); f != nil && f.mac == stored.mac {
		slot.CompareAndSwap(f, nil)
		return f.record
	}
	return new(stored.decode())
}

func (b *backlog) note(tenant string, behind int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tenants == nil {
		b.tenants = map[string]bool{}
	}
	b.tenants[tenant] = true
	if behind >= indexBatch {
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
}

func (b *backlog) take(forget bool) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	tenants := slices.Collect(maps.Keys(b.tenants))
	if forget {
		clear(b.tenants)
	}
	return tenants
}

// takeTurn waits until nobody else on this replica indexes the tenant.
func (b *backlog) takeTurn(ctx context.Context, tenant string) (done func(), err error) {
	stored, _ := b.turns.LoadOrStore(tenant, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// noteUnindexed finds what an earlier run left to index: everything, after a
// migration has emptied the index.
func (s *Store) noteUnindexed(ctx context.Context) error {
	tenants, err := list(s.reader(ctx), column[string], `SELECT tenant FROM chains WHERE indexed_seq < head_seq`)
	for _, tenant := range tenants {
		s.backlog.note(tenant, indexBatch)
	}
	return err
}

// keepUp does the work that checks leave for later, until ctx ends.
func (s *Store) keepUp(ctx context.Context) {
	tick := time.NewTicker(settleEvery)
	defer tick.Stop()
	for {
		settle, least := false, int64(indexBatch)
		select {
		case <-ctx.Done():
			return
		case <-s.backlog.wake:
		case <-tick.C:
			settle, least = true, 1
		}
		var err error
		tenants := s.backlog.take(settle)
		for _, tenant := range tenants {
			_, failed := optional(s.index(ctx, tenant, least))
			err = errors.Join(err, failed)
		}
		if settle && len(tenants) > 0 {
			err = errors.Join(err, s.settle(ctx))
		}
		if err != nil && ctx.Err() == nil {
			s.log.Warn("upkeep of the audit log failed", "error", err)
		}
	}
}

// settle gets the log onto the disk, and then notes its length.
func (s *Store) settle(ctx context.Context) error {
	if s.dialect.settle != nil {
		if err := s.dialect.settle(ctx); err != nil {
			return err
		}
	}
	return s.anchor.save()
}

// index catches up with the records that the tenant has now, in batches of at
// least least, and returns the chain as it was when it began.
func (s *Store) index(ctx context.Context, tenant string, least int64) (chain, error) {
	q := s.reader(ctx)
	c, err := one(q, (*chain).fields, selectChain, tenant)
	if err != nil || c.head.seq-c.indexed < least {
		return c, err
	}
	done, err := s.backlog.takeTurn(ctx, tenant)
	if err != nil {
		return c, err
	}
	defer done()
	from, err := one(q, column[int64], `SELECT indexed_seq FROM chains WHERE tenant = $1`, tenant)
	for err == nil && c.head.seq-from >= least {
		var rows []row
		rows, err = list(q, (*row).fields, `SELECT id, made_at, logged_at, record, mac FROM audit
			WHERE id > $1 AND id <= $2 ORDER BY id LIMIT $3`, c.id(from), c.id(c.head.seq), indexBatch)
		if err != nil {
			break
		}
		to := c.head.seq
		if len(rows) == indexBatch {
			to = rows[indexBatch-1].id & maxSeq
		}
		batch := s.summarize(tenant, rows)
		err = s.chore(tenant, func(tx *Tx) error {
			if tx.chain.indexed != from { // Another replica, or retention, was quicker.
				from = tx.chain.indexed
				return nil
			}
			from, tx.chain.indexed = to, to
			return batch.write(tx, to)
		})
		if err == nil {
			err = s.tidyIndex(tenant)
		}
	}
	return c, err
}

// tidyIndex follows each batch of terms. It is a write of its own, so that no check waits for both.
func (s *Store) tidyIndex(tenant string) error {
	if s.dialect.tidy == "" {
		return nil
	}
	return s.chore(tenant, func(tx *Tx) error { return tx.exec(s.dialect.tidy) })
}
