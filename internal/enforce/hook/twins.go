package hook

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"
)

// twinTime is how long after one entry's hook another's may come for the same call.
const twinTime = 10 * time.Second

// twins gives a call one verdict, and so one record, when an agent runs several
// of Vanzik's entries for it, such as the user's and the project's. Those get
// the same bytes. The same bytes from the same entry are another call.
type twins struct {
	seed maphash.Seed

	mu sync.Mutex
	// Calls move from recent to older, and are then forgotten.
	recent, older map[uint64]*twin
	movedAt       time.Time
}

type twin struct {
	at      time.Time
	entries []string
	reply   func() []byte
}

func newTwins() *twins { return &twins{seed: maphash.MakeSeed()} }

// once returns what decide gave for the same call from another entry, or else
// calls it. It reports whether the reply is another entry's.
func (t *twins) once(entry string, circumstances []string, payload []byte, decide func() []byte) (reply []byte, shared bool) {
	var hash maphash.Hash
	hash.SetSeed(t.seed)
	for _, text := range circumstances {
		hash.WriteString(text)
		hash.WriteByte(0)
	}
	hash.Write(payload)
	call, shared := t.join(hash.Sum64(), entry, decide)
	return call.reply(), shared
}

func (t *twins) join(key uint64, entry string, decide func() []byte) (call *twin, shared bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if now.Sub(t.movedAt) > twinTime {
		t.recent, t.older, t.movedAt = map[uint64]*twin{}, t.recent, now
	}
	call = t.recent[key]
	if call == nil {
		call = t.older[key]
	}
	if call != nil && now.Sub(call.at) <= twinTime && !slices.Contains(call.entries, entry) {
		call.entries = append(call.entries, entry)
		return call, true
	}
	call = &twin{at: now, entries: []string{entry}, reply: sync.OnceValue(decide)}
	t.recent[key] = call
	return call, false
}
