package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// writeTimeout lets a caller sit out one commit and its own within the hook's 10 s.
const writeTimeout = 4 * time.Second

// Tx is one tenant's part of a transaction.
type Tx struct {
	querier
	// Now is the time of everything that the transaction does.
	Now time.Time

	tenant  string
	chain   chain
	records [][]any
	uploads []*Upload
	rates   map[string]*rate
	events  []Event
	removed bool // the tenant goes when the transaction ends
}

type write struct {
	tenant string
	fn     func(*Tx) error
	err    error
	done   chan struct{}
}

// Write runs fn with the tenant's lock held, and returns once its changes are
// committed. Whatever queues up during one commit shares the next, so a lone
// caller waits for nobody and many callers split the cost. For that reason any
// error but ErrNotFound and ErrConflict fails them all: check input first.
func (s *Store) Write(tenant string, fn func(*Tx) error) error {
	return s.submit(s.writes, tenant, fn)
}

// chore is [Store.Write] for long upkeep. It has a commit to itself, so that a
// check which has waited for one chore need not sit through the next.
func (s *Store) chore(tenant string, fn func(*Tx) error) error {
	return s.submit(s.chores, tenant, fn)
}

func (s *Store) submit(queue chan<- *write, tenant string, fn func(*Tx) error) error {
	w := &write{tenant: tenant, fn: fn, done: make(chan struct{})}
	select {
	case queue <- w:
		<-w.done
		return w.err
	case <-s.closing:
		return errors.New("the database is closed")
	}
}

// probe makes a write that changes nothing.
func (s *Store) probe() error {
	return s.Write(api.LocalTenant, func(tx *Tx) error {
		return tx.exec(`INSERT INTO settings VALUES ('probed_at', $1) ON CONFLICT (name) DO UPDATE SET value = $1`, tx.Now.String())
	})
}

func (s *Store) commitWrites(ctx context.Context) {
	w := writer{querier{s: s}}
	defer w.disconnect()
	var crowd crowd
	for {
		var batch []*write
		select {
		case first := <-s.writes:
			batch = crowd.gather(first, s.writes)
		case chore := <-s.chores:
			batch = []*write{chore}
		case <-ctx.Done():
			return
		}
		err := s.finishOpening(ctx)
		if err == nil {
			err = w.commit(batch)
		}
		if IsDamaged(err) {
			s.damage.CompareAndSwap(nil, &err)
		}
		if err != nil {
			w.disconnect()
			s.failure.Store(&err)
		} else {
			s.failure.Store(nil)
		}
		for _, each := range batch {
			if err != nil {
				each.err = err
			}
			close(each.done)
		}
		if len(batch) > 1 {
			runtime.Gosched() // The callers now wait on this processor, and would sit out the next commit too.
		}
	}
}

// writer owns the one connection that this replica writes with.
type writer struct{ querier }

func (w *writer) commit(batch []*write) error {
	w.ctx = context.Background()
	if w.s.relay != nil { // SQLite has its busy timeout, and no network to hang on.
		var cancel context.CancelFunc
		w.ctx, cancel = context.WithTimeout(w.ctx, writeTimeout)
		defer cancel()
	}
	if w.s.checkpointDue.Swap(false) && w.conn != nil {
		_ = w.exec(checkpoint) // What it leaves undone, the next one does.
	}
	began := w.begin()
	if err := cmp.Or(w.s.dialect.present(), began); err != nil {
		return err
	}
	// Replicas that lock tenants in the same order cannot deadlock.
	slices.SortStableFunc(batch, func(a, b *write) int { return strings.Compare(a.tenant, b.tenant) })
	var txs []*Tx
	var events []Event
	for len(batch) > 0 {
		n := 1
		for n < len(batch) && batch[n].tenant == batch[0].tenant {
			n++
		}
		tx := &Tx{querier: w.querier, tenant: batch[0].tenant}
		if err := tx.run(batch[:n]); err != nil {
			return err
		}
		txs, events, batch = append(txs, tx), append(events, tx.events...), batch[n:]
	}
	if w.s.relay != nil {
		if err := w.s.relay.notify(w.querier, events); err != nil {
			return err
		}
	}
	if err := w.exec("COMMIT"); err != nil {
		return err
	}
	for _, tx := range txs {
		if len(tx.records) > 0 {
			w.s.anchor.advance(tx.chain.number, tx.chain.head.seq)
			w.s.backlog.note(tx.tenant, tx.chain.head.seq-tx.chain.indexed)
		}
	}
	w.s.Publish(events...)
	return nil
}

func (w *writer) begin() (err error) {
	if w.conn != nil {
		// A connection that a restart of PostgreSQL broke gets a second chance.
		if err := w.exec(w.s.dialect.begin); err == nil || w.s.relay == nil {
			return err
		}
		w.disconnect()
	}
	if w.conn, err = w.s.db.Conn(w.ctx); err != nil {
		return err
	}
	w.prepared = map[string]*sql.Stmt{}
	if err := w.exec(w.s.dialect.writer); err != nil {
		return err
	}
	return w.exec(w.s.dialect.begin)
}

// disconnect closes the connection for good, which rolls back its transaction.
func (w *writer) disconnect() {
	if w.conn == nil {
		return
	}
	for _, stmt := range w.prepared {
		stmt.Close()
	}
	_ = w.conn.Raw(func(any) error { return driver.ErrBadConn }) // Keeps it out of the pool.
	w.conn = nil
}

// run locks the tenant, and makes its writes.
func (tx *Tx) run(writes []*write) error {
	err := tx.lockChain()
	if errors.Is(err, ErrNotFound) {
		for _, w := range writes {
			w.err = fmt.Errorf("tenant %q: %w", tx.tenant, err)
		}
		return nil
	} else if err != nil {
		return err
	}
	tx.Now = time.Now().UTC().Truncate(time.Microsecond)
	for _, w := range writes {
		if w.err = w.fn(tx); w.err != nil && !errors.Is(w.err, ErrNotFound) && !errors.Is(w.err, ErrConflict) {
			return w.err
		}
	}
	if err := tx.flushUploads(); err != nil {
		return err
	}
	if tx.removed {
		return tx.erase()
	}
	if err := tx.flushRates(); err != nil {
		return err
	}
	return tx.flushRecords()
}

func (tx *Tx) publish(e Event) {
	e.Tenant = tx.tenant
	tx.events = append(tx.events, e)
}
