package store

import (
	"sync"

	"github.com/vanzik/vanzik/server/api"
)

// EventKind says what changed.
type EventKind string

// The kinds of event.
const (
	ApprovalRaised   EventKind = "approval_raised"
	ApprovalResolved EventKind = "approval_resolved"
	// ApprovalChanged is a pending approval getting its diff, or one for a session being revoked.
	ApprovalChanged EventKind = "approval_changed"
	// ClaimWithdrawn is one caller leaving an approval that another may still wait for.
	ClaimWithdrawn EventKind = "claim_withdrawn"
	// RecordWritten from another replica can stand for several records.
	RecordWritten EventKind = "record_written"
	// PolicyChanged also tells of a reload that failed. It has no Tenant when
	// it is about the server's own policy file.
	PolicyChanged EventKind = "policy_changed"
	// AccessChanged means that a tenant or a key came or went.
	AccessChanged EventKind = "access_changed"
	// Missed means that events of any kind and tenant may have been lost.
	Missed EventKind = "missed"
)

// Event tells of a change that was committed, by this replica or another.
type Event struct {
	Kind   EventKind
	Tenant string
	// ID is the approval's.
	ID string
	// Approval and Record are set only on the replica that made the change, so
	// that work which hangs on them is done once. They are shared: do not change them.
	Approval *api.Approval
	Record   *api.Record
}

type subscribers struct {
	mu  sync.RWMutex
	all map[*func(Event)]bool
}

// Subscribe calls fn for each event until cancel is called. Verdicts wait for
// fn, so it must neither block nor use the store.
func (s *Store) Subscribe(fn func(Event)) (cancel func()) {
	s.events.mu.Lock()
	defer s.events.mu.Unlock()
	if s.events.all == nil {
		s.events.all = map[*func(Event)]bool{}
	}
	s.events.all[&fn] = true
	return func() {
		s.events.mu.Lock()
		defer s.events.mu.Unlock()
		delete(s.events.all, &fn)
	}
}

// Publish gives events to this replica's subscribers.
func (s *Store) Publish(events ...Event) {
	s.events.mu.RLock()
	defer s.events.mu.RUnlock()
	for _, e := range events {
		for fn := range s.events.all {
			(*fn)(e)
		}
	}
}
