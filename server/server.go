// Package server decides checks, holds them for approval and audits them, over
// HTTP or in the same process.
//
// To read it, start with call.go and check.go, the path of every verdict; hold.go,
// answer.go and waiting.go take over when a call is held. routes.go lists the HTTP API.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// Options configures a server.
type Options struct {
	Store store.Options
	// PolicyFile is the policy of the local tenant, and of every tenant without its own.
	PolicyFile string
	// LastGoodPolicy is a file for a copy of the last text that loaded. With it,
	// the server also starts when PolicyFile is broken or gone.
	LastGoodPolicy string
	// HookKey and AdminKey are the server's own keys. Named keys are in the database.
	HookKey, AdminKey string
	// URL is where people reach the server, for the links to approvals.
	URL string
	// Local says that only this machine can reach the server. Checks then need no key.
	Local bool
	// Hosts are the names, besides localhost, that requests may address the server by.
	Hosts []string
	// Observe adds what this machine's disk says to a local request that has no home in its meta.
	Observe func(engine.Request) engine.Request
	// InForce, on a Local server, lays this machine's other layers around the
	// local tenant's policy for one request: the project's rules, say.
	InForce func(*engine.Policy, engine.Request) *engine.Policy
	// Team is set on a laptop that has joined a team. Its policy is then above the local tenant's.
	Team Team
	// ApprovalTTL is how long an approval can be answered, and then spent. The default is [api.ApprovalTTL].
	ApprovalTTL time.Duration
	// Retention says, once an hour, how long audit records are kept. Nil or zero is for ever.
	Retention func() time.Duration
	Version   string
	Log       *slog.Logger
}

// Server is the policy server. It is safe for concurrent use.
type Server struct {
	opts    Options
	log     *slog.Logger
	store   *store.Store
	file    policyFile
	known   atomic.Pointer[directory]
	waiters waiters
	metrics *metrics
	mux     *http.ServeMux
	// lastKnown outlives each change of known, for [Server.answerFromMemory].
	lastKnown directory
	// complained is the second in which a failure of the database was last logged.
	complained atomic.Int64

	stop    context.CancelFunc
	workers sync.WaitGroup
}

// New loads the policy, opens the database and starts the server's upkeep.
func New(opts Options) (*Server, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	opts.Store.Log = opts.Log
	opts.ApprovalTTL = cmp.Or(opts.ApprovalTTL, api.ApprovalTTL)
	opts.URL = strings.TrimRight(opts.URL, "/")
	if opts.HookKey == "" || opts.AdminKey == "" || opts.HookKey == opts.AdminKey {
		return nil, errors.New("the server needs a hook key and a different admin key")
	}
	s := &Server{opts: opts, log: opts.Log, mux: http.NewServeMux()}
	if err := s.file.open(opts.PolicyFile, opts.LastGoodPolicy); err != nil {
		return nil, err
	}
	if cause := s.file.current.Load().about.Error; cause != "" {
		s.log.Error(stalePolicy, "error", cause)
	}
	_ = s.file.keep() // [Server.watchPolicy] tries again, and reports it.
	ctx, stop := context.WithCancel(context.Background())
	var err error
	if s.store, err = store.Open(ctx, opts.Store); err != nil {
		stop()
		return nil, err
	}
	s.stop, s.metrics = stop, newMetrics(s)
	s.known.Store(new(directory))
	s.waiters.anyPending.Store(true)
	s.store.Subscribe(s.onEvent)
	s.addRoutes()
	s.workers.Go(func() { s.keepLeases(ctx) })
	s.workers.Go(func() { s.watchPolicy(ctx) })
	// Should a replica's notice get lost, a revoked key still stops working.
	s.workers.Go(func() { every(ctx, time.Minute, func() { s.known.Store(new(directory)) }) })
	s.workers.Go(func() { every(ctx, time.Hour, func() { s.tidy(ctx) }) })
	return s, nil
}

// Store returns the server's store, for queries and for [store.Store.Subscribe].
func (s *Server) Store() *store.Store { return s.store }

// Close stops the upkeep and closes the database. Pending approvals stay pending.
func (s *Server) Close() error {
	s.stop()
	s.workers.Wait()
	return s.store.Close()
}

func (s *Server) onEvent(e store.Event) {
	switch e.Kind {
	case store.RecordWritten:
		s.metrics.count(e.Record)
	case store.AccessChanged, store.PolicyChanged:
		s.known.Store(new(directory))
	case store.Missed:
		s.known.Store(new(directory))
		fallthrough
	default:
		s.waiters.wake(e)
	}
}

// every calls fn at once, and then after each period until ctx ends.
func every(ctx context.Context, period time.Duration, fn func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		fn()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// InProcess is the server as a caller with the hook key sees it. It is also an
// [api.CallChecker] and an [api.ToolScoper].
type InProcess interface {
	api.Checker
	api.Recorder
}

// Checker returns the server for callers in the same process. They act for the
// local tenant, with the rights of the hook key.
func (s *Server) Checker() InProcess { return inProcess{s} }

type inProcess struct{ s *Server }

var localHook = Caller{Tenant: api.LocalTenant, Role: api.RoleHook}

func (p inProcess) Check(ctx context.Context, req engine.Request) (engine.Decision, error) {
	return p.s.check(ctx, localHook, req)
}

func (p inProcess) CheckCall(ctx context.Context, checks []engine.Request) ([]engine.Decision, error) {
	return p.s.checkCall(ctx, localHook, checks)
}

func (p inProcess) ToolScope(ctx context.Context, tool string) (string, error) {
	policy, _, err := p.s.Policy(ctx, api.LocalTenant)
	if err != nil {
		return "", err
	}
	scope, _ := policy.ToolScope(tool)
	return scope, nil
}

func (p inProcess) Status(ctx context.Context, id string, wait time.Duration) (api.Status, error) {
	return p.s.status(ctx, localHook, id, wait)
}

func (p inProcess) Withdraw(_ context.Context, id string) error { return p.s.withdraw(localHook, id) }

func (p inProcess) Record(_ context.Context, records []api.Record) error {
	_, err := p.s.record(localHook, records)
	return err
}
