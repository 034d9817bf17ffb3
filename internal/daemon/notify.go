package daemon

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/notify"
	"github.com/vanzik/vanzik/server/store"
)

const (
	notifyBacklog = 1024
	// notifyGrace is how long a server that stops still delivers what is queued.
	notifyGrace = 2 * time.Second
)

// startNotifiers tells whom the policy names of this replica's held and denied
// checks, until stop is called.
func startNotifiers(srv *server.Server, local bool, opts Options) (stop func()) {
	// A verdict waits for the subscriber, so even the policy is looked up elsewhere.
	events := make(chan notify.Event, notifyBacklog)
	var dropped atomic.Int64
	unsubscribe := srv.Store().Subscribe(func(change store.Event) {
		if e, ok := notable(change); ok {
			select {
			case events <- e:
			default:
				dropped.Add(1)
			}
		}
	})
	notifier := notify.New(opts.Log, opts.Console)
	ctx, giveUp := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		var complained time.Time
		for e := range events {
			var targets []notify.Target
			policy, _, err := srv.Policy(ctx, e.Tenant)
			if err == nil {
				targets, err = notify.Targets(policy.Notifications, e.Result.Decision, local, opts.variable)
			}
			notifier.Send(e, targets...)
			if err != nil && time.Since(complained) > time.Minute {
				complained = time.Now()
				opts.Log.Warn("cannot notify", "tenant", e.Tenant, "error", err)
			}
			if n := dropped.Swap(0); n > 0 {
				opts.Log.Warn("notifications dropped", "count", n)
			}
		}
		notifier.Close(ctx)
	}()
	return func() {
		unsubscribe()
		close(events)
		defer time.AfterFunc(notifyGrace, giveUp).Stop()
		<-done
		giveUp()
	}
}

// notable picks out a new approval, and a check that this replica denied.
func notable(change store.Event) (notify.Event, bool) {
	if a := change.Approval; a != nil && change.Kind == store.ApprovalRaised {
		return notify.Event{Time: a.CreatedAt, Tenant: a.TenantID, Request: a.Request, Result: a.Result}, true
	}
	if r := change.Record; r != nil && r.Forwarded && r.Result.Decision == engine.RequireApproval && r.Request.ApprovalID == "" {
		// The team's server holds the call, and the person at this laptop should hear of it.
		return notify.Event{Time: r.Timestamp, Tenant: change.Tenant, Request: r.Request, Result: r.Result}, true
	}
	if r := change.Record; r != nil && r.Kind == api.KindCheck && !r.Offline && r.Result.Decision == engine.Deny {
		return notify.Event{Time: r.Timestamp, Tenant: change.Tenant, Request: r.Request, Result: r.Result}, true
	}
	return notify.Event{}, false
}

// variable looks in the environment, and then in the folder's file, which a
// server that a service manager or a hook started has too.
func (opts Options) variable(name string) string {
	if value := opts.Getenv(name); value != "" {
		return value
	}
	saved, _ := opts.Dir.Variables() // Doctor reports a bad line.
	return saved[name]
}
