package hook

import "sync"

// standingWorkers is how many workers wait for a relay: one to answer it, and
// one to accept the next meanwhile.
const standingWorkers = 2

// crew runs as many workers as the calls need, up to a limit. Calls that come
// one at a time so meet the same two, whose stacks are grown already.
type crew struct {
	limit int
	// hire starts a worker. That calls begin and finish around each call.
	hire func()

	mu         sync.Mutex
	size, idle int
}

// start hires the first worker.
func (c *crew) start() {
	c.size, c.idle = 1, 1
	c.hire()
}

// begin hires another worker if no other waits for the next call.
func (c *crew) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle--
	if c.idle == 0 && c.size < c.limit {
		c.size++
		c.idle++
		c.hire()
	}
}

// finish reports whether the worker is to wait for another call.
func (c *crew) finish() (stays bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle >= standingWorkers {
		c.size--
		return false
	}
	c.idle++
	return true
}
