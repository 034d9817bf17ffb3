package store

import (
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// lateness is how far a record's timestamp can precede its writing before the
// index audit_late lists it, in microseconds.
const lateness = 1_000_000

// bounds returns the first and the last sequence number that can pass a filter.
func (c *chain) bounds(q querier, f api.Filter) (first, last int64, err error) {
	first, last = max(c.tail.seq, min(f.After, maxSeq-1))+1, c.head.seq
	if f.Before > 0 {
		last = min(last, f.Before-1)
	}
	if !f.Since.IsZero() {
		before, err := c.lastLoggedBefore(q, f.Since)
		if err != nil {
			return 0, 0, err
		}
		first = max(first, before+1)
	}
	if !f.Until.IsZero() {
		before, err := c.lastLoggedBefore(q, f.Until.Add(lateness*time.Microsecond))
		if err != nil {
			return 0, 0, err
		}
		late, err := optional(one(q, column[int64], `SELECT id FROM audit WHERE made_at < logged_at - 1000000
			AND id > $1 AND id <= $2 AND made_at < $3 ORDER BY id DESC LIMIT 1`, c.id(before), c.id(last), f.Until))
		if err != nil {
			return 0, 0, err
		}
		last = min(last, max(before, late&maxSeq))
	}
	return first, last, nil
}

// lastLoggedBefore returns the sequence number of the last record written
// before t. Records are in order of time, so a binary search spares every check
// the cost of another index.
func (c *chain) lastLoggedBefore(q querier, t time.Time) (int64, error) {
	low, high := c.tail.seq, c.head.seq
	for low < high {
		middle := (low + high + 1) / 2
		loggedAt, err := optional(one(q, column[int64], `SELECT logged_at FROM audit WHERE id BETWEEN $1 AND $2 ORDER BY id DESC LIMIT 1`, c.id(0), c.id(middle)))
		if err != nil {
			return 0, err
		}
		if loggedAt < t.UnixMicro() {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low, nil
}
