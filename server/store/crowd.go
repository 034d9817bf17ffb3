package store

import "time"

const (
	maxBatch = 512
	// A commit costs about as much as this many records.
	worthwhileBatch = 16
	// gatherTime is the longest that a write waits for company.
	gatherTime = time.Millisecond
)

// crowd gathers the writes that share a commit. The scheduler runs the writer as
// soon as it has one write, so on a busy server it must wait for the others.
type crowd struct {
	// size is about how many callers are writing. It follows the largest recent batch.
	size int
}

// gather returns first and the writes behind it. It waits only for callers that
// the last batches have shown to be there, and for half of them at most.
func (c *crowd) gather(first *write, queue <-chan *write) []*write {
	batch := []*write{first}
	if expected := min(c.size/2, worthwhileBatch); expected > 1 {
		patience := time.After(gatherTime)
		for waiting := true; waiting && len(batch) < expected; {
			select {
			case next := <-queue:
				batch = append(batch, next)
			case <-patience:
				waiting, c.size = false, c.size/2
			}
		}
	}
	for len(batch) < maxBatch {
		select {
		case next := <-queue:
			batch = append(batch, next)
		default:
			c.size = max(c.size, len(batch))
			return batch
		}
	}
	return batch
}
