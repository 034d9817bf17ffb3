package daemon

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/internal/enforce/undo/routes"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/server"
)

// keepSnapshots offers the snapshots to a local dashboard, and removes those
// that expire. The function that it returns waits for the end of that.
func keepSnapshots(ctx context.Context, srv *server.Server, local bool, opts Options) (stop func()) {
	open := func() *store.Store {
		config, _ := opts.Dir.Config() // Without one, the usual limits apply.
		return store.Open(opts.Dir, config)
	}
	if local {
		routes.Mount(srv, open)
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Not at once: a hook may be waiting for this server to start.
		for pause := time.Minute; ; pause = time.Hour {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if err := open().Sweep(ctx); err != nil && ctx.Err() == nil {
				opts.Log.Warn("cannot remove old snapshots", "error", err)
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
