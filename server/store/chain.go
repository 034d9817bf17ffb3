package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"

	"github.com/vanzik/vanzik/server/api"
)

// ErrWrongKey means that the database's log is sealed with another audit key.
var ErrWrongKey = errors.New("the audit log in this database was written with another audit key")

// A record's id is its tenant's number, followed by seqBits of its sequence number.
const (
	seqBits = 40
	maxSeq  = 1<<seqBits - 1
)

// chain is a row of the table chains. Each record's MAC covers the MAC before
// it, and the seals cover the two ends, so that nothing can be changed, removed
// or added anywhere without the key.
type chain struct {
	number     int64
	head, tail end // the newest record, and the last that retention removed
	loggedAt   int64
	indexed    int64
}

type end struct {
	seq       int64
	mac, seal string
}

const selectChain = `SELECT number, head_seq, head_mac, head_seal, tail_seq, tail_mac, tail_seal, logged_at, indexed_seq
	FROM chains WHERE tenant = $1`

func (c *chain) fields() []any {
	return []any{&c.number, &c.head.seq, &c.head.mac, &c.head.seal, &c.tail.seq, &c.tail.mac, &c.tail.seal, &c.loggedAt, &c.indexed}
}

func (c *chain) id(seq int64) int64 { return c.number<<seqBits + seq }

// Sum returns a keyed hash of parts, which is the same on every replica. The
// purpose keeps one use of it from standing in for another.
func (s *Store) Sum(purpose string, parts ...string) string {
	h, ok := s.hashers.Get().(*hasher)
	if !ok {
		h = &hasher{mac: hmac.New(sha256.New, s.key)}
	}
	defer s.hashers.Put(h)
	h.mac.Reset()
	for _, part := range append([]string{purpose}, parts...) {
		h.buffer = append(append(strconv.AppendInt(h.buffer[:0], int64(len(part)), 10), ':'), part...)
		h.mac.Write(h.buffer)
	}
	return hex.EncodeToString(h.mac.Sum(h.buffer[:0]))
}

// hasher is kept between sums, since setting up a key costs more than a short sum.
type hasher struct {
	mac    hash.Hash
	buffer []byte
}

func (s *Store) seal(which, tenant string, number int64, e end) string {
	return s.Sum(which, tenant, fmt.Sprint(number, e.seq), e.mac)
}

// row is a row of the table audit.
type row struct {
	id, madeAt, loggedAt int64
	record, mac          string
}

func (r *row) fields() []any { return []any{&r.id, &r.madeAt, &r.loggedAt, &r.record, &r.mac} }

func (s *Store) link(previous string, r row) string {
	return s.Sum("record", previous, fmt.Sprint(r.id, r.madeAt, r.loggedAt), r.record)
}

// loadKey takes the given audit key, or else the database's, and makes sure
// that it is the one that the log was written with.
func (s *Store) loadKey(ctx context.Context, given string) error {
	q := s.reader(ctx)
	// Replicas that start together all get the first one's value.
	agree := func(name, value string) (string, error) {
		return one(q, column[string], `INSERT INTO settings VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value`, name, value)
	}
	key, err := given, error(nil)
	if s.keyInDatabase {
		if key, err = agree("audit_key", rand.Text()+rand.Text()); err != nil {
			return err
		}
		s.key = []byte(key)
	}
	known, err := agree("audit_key_check", s.Sum("key"))
	if err != nil {
		return err
	}
	// The database keeps no copy of a key that is held elsewhere, and no wrong one.
	if right := known == s.Sum("key"); right != s.keyInDatabase {
		err = q.exec(`DELETE FROM settings WHERE name = 'audit_key' AND value = $1`, key)
	}
	if known != s.Sum("key") {
		return ErrWrongKey
	}
	return err
}

func (s *Store) createChain(q querier, tenant string, number int64) error {
	return q.exec(`INSERT INTO chains VALUES ($1, $2, 0, '', $3, 0, '', $4, 0, 0) ON CONFLICT DO NOTHING`,
		tenant, number, s.seal("head", tenant, number, end{}), s.seal("tail", tenant, number, end{}))
}

// lockChain takes the tenant's lock. If the head was forged or put back, it
// leaves a gap in the sequence: new records must not cover up the loss.
func (tx *Tx) lockChain() (err error) {
	if tx.chain, err = one(tx.querier, (*chain).fields, selectChain+tx.s.dialect.lock, tx.tenant); err != nil {
		return err
	}
	c := &tx.chain
	forged := c.head.seal != tx.s.seal("head", tx.tenant, c.number, c.head)
	if known := tx.s.anchor.seq(c.number); forged || c.head.seq == 0 || c.head.seq < known {
		last, err := optional(one(tx.querier, column[int64],
			`SELECT id FROM audit WHERE id BETWEEN $1 AND $2 ORDER BY id DESC LIMIT 1`, c.id(0), c.id(maxSeq)))
		if err != nil {
			return err
		}
		if forged || last&maxSeq > c.head.seq {
			c.head.seq = last&maxSeq + 1
		}
		c.head.seq = max(c.head.seq, known)
	}
	return nil
}

// Append adds a record to the audit log. It sets the record's Seq and
// TenantID, and its Timestamp if that is zero or in the future.
func (tx *Tx) Append(r api.Record) {
	r.Seq, r.TenantID = tx.chain.head.seq+1, tx.tenant
	if r.Timestamp.IsZero() || r.Timestamp.After(tx.Now) {
		r.Timestamp = tx.Now
	}
	tx.addToChain(&r, encode(&r))
}

// addToChain makes a record, which has the next Seq, the head. text is its JSON.
func (tx *Tx) addToChain(r *api.Record, text string) {
	c := &tx.chain
	c.head.seq = r.Seq
	c.loggedAt = max(c.loggedAt, tx.Now.UnixMicro())
	stored := row{id: c.id(r.Seq), madeAt: r.Timestamp.UnixMicro(), loggedAt: c.loggedAt, record: text}
	c.head.mac = tx.s.link(c.head.mac, stored)
	tx.records = append(tx.records, []any{stored.id, stored.madeAt, stored.loggedAt, stored.record, c.head.mac})
	tx.s.backlog.fresh[r.Seq%freshSlots].Store(&fresh{c.head.mac, r})
	tx.publish(Event{Kind: RecordWritten, Record: r})
}

// AppendOnce is [Tx.Append] unless the log has a record with the same ID from the same key.
func (tx *Tx) AppendOnce(r api.Record) (added bool, err error) {
	seq, err := optional(one(tx.querier, column[int64], `INSERT INTO receipts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING seq`,
		tx.tenant, r.Key+"/"+r.ID, tx.chain.head.seq+1))
	if seq != 0 {
		tx.Append(r)
	}
	return seq != 0, err
}

func (tx *Tx) flushRecords() error {
	if len(tx.records) == 0 {
		return nil
	}
	if err := tx.insertRecords(); err != nil {
		return err
	}
	c := tx.chain
	return tx.exec(`UPDATE chains SET head_seq = $2, head_mac = $3, head_seal = $4, logged_at = $5 WHERE tenant = $1`,
		tx.tenant, c.head.seq, c.head.mac, tx.s.seal("head", tx.tenant, c.number, c.head), c.loggedAt)
}

func (tx *Tx) insertRecords() error {
	if tx.s.relay != nil && len(tx.records) >= leastCopied {
		return tx.copyRecords()
	}
	return tx.insert(`INSERT INTO audit`, tx.records, "")
}
