package daemon

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// releaseAfter is how long after some work its memory goes back to the system.
// Left alone, the runtime keeps a burst's memory for many minutes.
const releaseAfter = 15 * time.Second

// ballast counts as heap, but is never touched and so takes no memory. The real
// heap is so small that it would be collected every few hundred checks.
var ballast []byte //nolint:unused // It only has to be there.

// tuneMemory suits the collector to a server that has bursts of work and long
// rests on a laptop. It returns the function to call whenever there is work. A
// server at rest has no timer running.
func tuneMemory(getenv func(string) string) (worked func()) {
	if getenv("GOGC") == "" {
		debug.SetGCPercent(200)
		ballast = make([]byte, 8<<20)
	}
	var due atomic.Bool
	release := func() {
		due.Store(false)
		runtime.GC() // What pools hold outlives one collection.
		debug.FreeOSMemory()
	}
	return func() {
		if due.CompareAndSwap(false, true) {
			time.AfterFunc(releaseAfter, release)
		}
	}
}
