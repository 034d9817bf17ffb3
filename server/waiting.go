package server

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// A caller that says it waits holds a lease on its claim. The replica that has
// its long poll renews the lease, and any replica withdraws one that ran out.
const (
	tick        = 500 * time.Millisecond
	localLease  = 2500 * time.Millisecond
	remoteLease = 10 * time.Second // A network can drop out for a moment.
	// restartGrace is the time that callers get to come back when the server
	// was down, asleep or without its database.
	restartGrace = 10 * time.Second
	maxWait      = time.Minute
)

func (s *Server) lease() time.Duration {
	if s.opts.Local {
		return localLease
	}
	return remoteLease
}

// waiters are this replica's long polls.
type waiters struct {
	mu         sync.Mutex
	all        map[chan struct{}]string // to the claim's id
	left       []string                 // claims that were polled since the last tick
	anyPending atomic.Bool              // false spares an idle server its queries
}

func (w *waiters) add(claim string) (woken chan struct{}, remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.all == nil {
		w.all = map[chan struct{}]string{}
	}
	woken = make(chan struct{}, 1)
	w.all[woken] = claim
	return woken, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.all, woken)
		w.left = append(w.left, claim)
	}
}

// wake rouses those who wait for the event's approval; without one, everybody.
func (w *waiters) wake(e store.Event) {
	w.anyPending.Store(true)
	w.mu.Lock()
	defer w.mu.Unlock()
	for woken, claim := range w.all {
		if strings.HasPrefix(claim, e.ID) {
			signal(woken)
		}
	}
}

// signal leaves a signal on c, unless one is there already.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// present returns the claims that were polled since it was last called.
func (w *waiters) present() map[string]bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	claims := map[string]bool{}
	for _, claim := range w.all {
		claims[claim] = true
	}
	for _, claim := range w.left {
		claims[claim] = true
	}
	w.left = nil
	return claims
}

func (w *waiters) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.all)
}

// status reports a claim, waiting up to wait, or until ctx ends, while it is pending.
func (s *Server) status(ctx context.Context, caller Caller, id string, wait time.Duration) (api.Status, error) {
	if s.opts.Team != nil {
		status, err := s.opts.Team.Status(ctx, id, wait)
		if err == nil {
			s.noteTeamsAnswer(ctx, caller.Tenant, id, status)
		}
		return status, teamFailed(err)
	}
	woken, remove := s.waiters.add(id)
	defer remove()
	waiting, cancel := context.WithTimeout(ctx, min(wait, maxWait))
	defer cancel()
	for {
		claim, err := s.store.Claim(ctx, caller.Tenant, id)
		if owner := claim.Approval.Key; caller.Role == api.RoleHook && owner != "" && owner != caller.Key {
			err = store.ErrNotFound
		}
		if err != nil {
			return api.Status{}, missing(err, "approval", id)
		}
		outcome := claim.Approval.Outcome
		if claim.State == store.Withdrawn {
			outcome = api.OutcomeWithdrawn
		}
		if outcome != "" {
			note := claim.Note
			return api.Status{ID: id, Status: api.StatusResolved, Decision: verdictOf(outcome), Outcome: outcome, Note: note, Reason: whyRefused(outcome, note)}, nil
		}
		select {
		case <-woken:
		case <-waiting.Done():
			return api.Status{ID: id, Status: api.StatusPending}, nil
		}
	}
}

// whyRefused is empty for an approval.
func whyRefused(outcome, note string) string {
	switch outcome {
	case api.OutcomeDenied:
		return strings.TrimSuffix("A person denied it: "+note, ": ")
	case api.OutcomeExpired:
		return "Nobody answered in time"
	case api.OutcomeWithdrawn:
		return "The request was withdrawn"
	}
	return ""
}

// keepLeases renews the leases of callers that wait here, and ends the
// approvals that have expired or that nobody waits for, until ctx ends.
func (s *Server) keepLeases(ctx context.Context) {
	var lastWorked time.Time
	var failing bool
	every(ctx, tick, func() {
		now := time.Now().Round(0) // By the wall clock, which counts a laptop's sleep.
		err := s.sweep(ctx, now, now.Sub(lastWorked) > s.lease()/2)
		if err == nil {
			lastWorked = now
		} else if s.waiters.anyPending.Store(true); !failing && ctx.Err() == nil {
			s.log.Warn("cannot look after pending approvals", "error", err)
		}
		failing = err != nil
	})
}

func (s *Server) sweep(ctx context.Context, now time.Time, wasAway bool) error {
	present := s.waiters.present()
	if !s.waiters.anyPending.Swap(false) {
		return nil
	}
	leases, err := s.store.Leases(ctx)
	if err != nil || len(leases) == 0 {
		return err
	}
	s.waiters.anyPending.Store(true)
	// Side by side, the writes share a commit.
	results := make([]error, len(leases))
	var writes sync.WaitGroup
	for i, l := range leases {
		renew := func(until time.Time) {
			writes.Go(func() {
				results[i] = s.store.Write(l.Tenant, func(tx *store.Tx) error { return tx.Renew(l.Claim, until) })
			})
		}
		switch leased := !l.Until.IsZero(); {
		case now.After(l.ExpiresAt), leased && now.After(l.Until) && !wasAway && !present[l.Claim]:
			writes.Go(func() { results[i] = s.change(l.Tenant, l.Claim, lapse) })
		case leased && wasAway:
			renew(now.Add(restartGrace + s.lease()))
		case leased && present[l.Claim] && l.Until.Sub(now) < s.lease()*3/4:
			renew(now.Add(s.lease()))
		}
	}
	writes.Wait()
	return errors.Join(results...)
}

// lapse releases a claim whose lease no replica has renewed in the meantime.
func lapse(tx *store.Tx, claim store.Claim) error {
	if claim.Approval.Outcome != "" || claim.LeaseUntil.IsZero() || tx.Now.Before(claim.LeaseUntil) {
		return nil
	}
	return release(tx, claim, "The caller stopped waiting")
}
