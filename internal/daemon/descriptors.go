package daemon

import (
	"net"
	"net/http"
	"sync/atomic"

	"golang.org/x/net/netutil"
)

// budget shares out the descriptors that the process may open, so that callers
// can never take those that the policy, the database and a check's globs need.
type budget struct {
	// hooks is how many relays are answered at once. Each needs a descriptor, and one more for a while.
	hooks int
	// connections is the most over HTTP. More wait in the listener's queue.
	connections int
	open        atomic.Int64
}

func newBudget(descriptors int) *budget {
	const reserved, mostHooks = 32, 64
	spare := max(descriptors-reserved, 8)
	return &budget{hooks: min(spare/6, mostHooks), connections: spare / 2}
}

func (b *budget) limit(listener net.Listener) net.Listener {
	return netutil.LimitListener(listener, b.connections)
}

// count is an [http.Server.ConnState].
func (b *budget) count(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		b.open.Add(1)
	case http.StateClosed, http.StateHijacked:
		b.open.Add(-1)
	default:
	}
}

// shed keeps half of the connections moving. Beyond the other half, no long
// poll is held and no connection is kept: those who wait just ask again.
func (b *budget) shed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.open.Load() > int64(b.connections/2) {
			w.Header().Set("Connection", "close")
			query := r.URL.Query()
			query.Del("wait")
			r.URL.RawQuery = query.Encode()
		}
		next.ServeHTTP(w, r)
	})
}
