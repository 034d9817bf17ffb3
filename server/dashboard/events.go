package dashboard

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/store"
)

const (
	// heartbeat is short, since only silence tells the page that the server is frozen.
	heartbeat    = 2 * time.Second
	writeTimeout = 30 * time.Second
	// rest folds a burst of changes into one message.
	rest = 100 * time.Millisecond
)

// The things that can change, as bits.
const (
	approvals uint32 = 1 << iota
	audit
	policy
	access
)

func topicsOf(kind store.EventKind) uint32 {
	switch kind {
	case store.ApprovalRaised, store.ApprovalResolved, store.ApprovalChanged:
		return approvals
	case store.RecordWritten:
		return audit
	case store.PolicyChanged:
		return policy
	case store.AccessChanged:
		return access
	case store.Missed:
		return approvals | audit | policy | access
	}
	return 0
}

// getEvents streams the names of what has changed in the caller's tenant, as
// server-sent events. They carry no data, so a slow reader costs one word of
// memory, and one that reconnects has nothing to catch up on but to fetch again.
func (d dashboard) getEvents(w http.ResponseWriter, r *http.Request, caller server.Caller) error {
	var changed atomic.Uint32
	wake := make(chan struct{}, 1)
	defer d.srv.Store().Subscribe(func(e store.Event) {
		if topics := topicsOf(e.Kind); topics != 0 && (e.Tenant == caller.Tenant || e.Tenant == "") {
			changed.Or(topics)
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	})()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	for send(w, changed.Swap(0)) {
		time.Sleep(rest)
		select {
		case <-wake:
		case <-time.After(heartbeat):
		case <-r.Context().Done():
			return nil
		}
		if _, err := d.srv.Authorize(r, server.Anyone); err != nil {
			break // The browser's next request learns why.
		}
	}
	return nil
}

// send writes one message for each topic, and a comment that keeps the stream
// open. It reports whether the reader took them.
func send(w http.ResponseWriter, topics uint32) bool {
	text := []byte(":\n\n")
	for bit, name := range [...]string{"approvals", "audit", "policy"} {
		if topics&(1<<bit) != 0 {
			text = fmt.Appendf(text, "data: %s\n\n", name)
		}
	}
	stream := http.NewResponseController(w)
	_ = stream.SetWriteDeadline(time.Now().Add(writeTimeout)) // Only a recorder in a test has none.
	_, err := w.Write(text)
	return err == nil && stream.Flush() == nil
}
