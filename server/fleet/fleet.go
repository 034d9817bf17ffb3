// Package fleet is the team server's side of its laptops: it hands them the
// policy, takes their records, and knows which of them are guarded.
package fleet

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
	"github.com/vanzik/vanzik/server/versions"
)

const (
	// quietAfter is several of a laptop's polls.
	quietAfter = 5 * time.Minute
	// saveEvery is how often the sightings of keys are written.
	saveEvery = time.Minute
)

// Service is safe for concurrent use.
type Service struct {
	srv      *server.Server
	versions *versions.Service
	// reading bounds the batches in memory when a whole team comes back from an outage.
	// decoding bounds those that are decoded, which makes them several times as large.
	// writing bounds the records in one commit, since checks and answers wait for it.
	reading, decoding, writing *semaphore.Weighted

	mu sync.Mutex
	// changed is closed, and replaced, whenever a policy or a key may have changed.
	changed chan struct{}
	// seen holds, by tenant and key, the uses that are not in the database yet.
	// It is how a hook that asks this server directly shows in the fleet.
	seen map[string]map[string]time.Time

	stop func()
}

// Mount adds the routes, and notes the use of keys until [Service.Close].
func Mount(srv *server.Server, policies *versions.Service) *Service {
	s := &Service{
		srv: srv, versions: policies, changed: make(chan struct{}),
		reading: semaphore.NewWeighted(mostUnwritten), decoding: semaphore.NewWeighted(mostDecoded), writing: semaphore.NewWeighted(mostInFlight),
	}
	srv.Handle("POST", "sync", api.RoleHook, s.postSync)
	srv.Handle("POST", "batches", api.RoleHook, s.postBatch)
	srv.Handle("GET", "fleet", api.RoleViewer, s.getFleet)

	unsubscribe := srv.Store().Subscribe(s.onEvent)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(saveEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				s.saveSightings()
			}
		}
	})
	s.stop = func() {
		unsubscribe()
		cancel()
		running.Wait()
		s.saveSightings()
	}
	return s
}

// Close writes what is left to write.
func (s *Service) Close() { s.stop() }

func (s *Service) onEvent(e store.Event) {
	switch e.Kind {
	case store.PolicyChanged, store.AccessChanged, store.Missed:
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.changed)
		s.changed = make(chan struct{})
	case store.RecordWritten:
		if e.Record == nil || e.Record.Key == "" || e.Record.Kind != api.KindCheck {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.seen == nil {
			s.seen = map[string]map[string]time.Time{}
		}
		if s.seen[e.Tenant] == nil {
			s.seen[e.Tenant] = map[string]time.Time{}
		}
		s.seen[e.Tenant][e.Record.Key] = time.Now()
	}
}

func (s *Service) saveSightings() {
	s.mu.Lock()
	seen := s.seen
	s.seen = nil
	s.mu.Unlock()
	for tenant, keys := range seen {
		_ = s.srv.Store().Write(tenant, func(tx *store.Tx) error { return tx.SaveSightings(keys) }) // The next use tells again.
	}
}

func (s *Service) getFleet(r *http.Request, caller server.Caller) (any, error) {
	_, about, err := s.srv.Policy(r.Context(), caller.Tenant)
	if err != nil {
		return nil, err
	}
	s.saveSightings()
	laptops, err := s.srv.Store().Laptops(r.Context(), caller.Tenant)
	for i, laptop := range laptops {
		laptops[i].Quiet = time.Since(laptop.LastSeen) > quietAfter
		laptops[i].Behind = laptop.PolicyVersion != "" && laptop.PolicyVersion != about.Version
	}
	return laptops, err
}
