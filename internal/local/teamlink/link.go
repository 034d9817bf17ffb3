// Package teamlink joins a laptop's own server to its team's. It keeps a copy of
// the team's policy, sends the laptop's records up, and passes on the checks
// that need an approval or a shared limit.
//
// No allowed or denied call waits for the network: policy.go and upload.go work
// in the background, and both go on from the state folder after a restart.
package teamlink

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// Options configures a link.
type Options struct {
	// Team is the team's server, with this laptop's key and state folder.
	Team state.Endpoint
	// Agents says whether each agent on the laptop is guarded.
	Agents func() []api.AgentState
	Log    *slog.Logger
}

// Link is a [server.Team]. It is safe for concurrent use.
type Link struct {
	*client.Client
	opts  Options
	store *store.Store

	policies atomic.Pointer[policies]
	// head is the newest record of the laptop's log, and acked the newest that the team has.
	head, acked atomic.Int64
	// sending is a lock, as a channel so that a call can give up on it. It guards progress.
	sending  chan struct{}
	progress progress
}

// Open returns a link that has the policy from the state folder. It sends nothing before [Link.Start].
func Open(opts Options) *Link {
	l := &Link{Client: client.New(opts.Team), opts: opts, sending: make(chan struct{}, 1)}
	l.policies.Store(&policies{})
	if err := l.loadCopy(); err != nil {
		opts.Log.Error("cannot load the copy of the team's policy", "error", err)
	}
	return l
}

// lastTry is how long a server that stops still sends records.
const lastTry = 2 * time.Second

// Start follows the team's policy and sends the store's new records, until stop
// is called. It must come before the server takes a check.
func (l *Link) Start(log *store.Store) (stop func(), err error) {
	l.store = log
	ctx, cancel := context.WithCancel(context.Background())
	written := make(chan struct{}, 1)
	unsubscribe := log.Subscribe(func(e store.Event) {
		if e.Record != nil && e.Tenant == api.LocalTenant {
			l.head.Store(e.Record.Seq)
			select {
			case written <- struct{}{}:
			default:
			}
		}
	})
	if err := l.resume(ctx); err != nil {
		unsubscribe()
		cancel()
		return nil, err
	}
	var running sync.WaitGroup
	running.Go(func() { l.followPolicy(ctx) })
	running.Go(func() { l.keepSending(ctx, written) })
	return func() {
		unsubscribe()
		cancel()
		running.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), lastTry)
		defer cancel()
		_ = l.flush(ctx) // The next start goes on.
	}, nil
}

// CheckCall has the team's server decide. The records so far go first, if that
// is quick, since its rules can depend on earlier requests.
func (l *Link) CheckCall(ctx context.Context, checks []engine.Request) ([]engine.Decision, error) {
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = l.flush(brief)
	decisions, err := l.Client.CheckCall(ctx, checks)
	if errors.Is(err, errors.ErrUnsupported) {
		decisions = make([]engine.Decision, len(checks))
		for i, req := range checks {
			if decisions[i], err = l.Check(ctx, req); err != nil {
				break
			}
		}
	}
	noVerdict := func(d engine.Decision) bool { return d.Decision.Severity() == 0 }
	if err == nil && (len(decisions) != len(checks) || slices.ContainsFunc(decisions, noVerdict)) {
		err = errors.New("its answer holds no verdict")
	}
	return decisions, err
}

var _ server.Team = (*Link)(nil)

// retrier spaces the attempts at something, and logs when it starts and stops failing.
type retrier struct {
	log     *slog.Logger
	what    string
	failing bool
}

// after returns how long to wait after an attempt. The pauses vary, so that a
// team's laptops do not all come back at once.
func (r *retrier) after(err error) time.Duration {
	switch {
	case errors.Is(err, context.Canceled):
		return 0
	case err != nil && !r.failing:
		r.log.Warn("cannot "+r.what, "error", err)
	case err == nil && r.failing:
		r.log.Info("can " + r.what + " again")
	}
	r.failing = err != nil
	switch {
	case err == nil:
		return 0
	case api.KeyRefused(err):
		return 30 * time.Second
	}
	return time.Second + rand.N(2*time.Second) //nolint:gosec // It is no secret.
}

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}
