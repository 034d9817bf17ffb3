package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/natefinch/atomic"
)

// anchor remembers, outside the database, how long each chain was. A database
// that was replaced by an older copy is consistent in itself, but shorter.
type anchor struct {
	path  string // empty keeps it in memory
	mu    sync.Mutex
	seqs  map[int64]int64 // by tenant number
	dirty bool
}

func anchorPath(dir, database string) string {
	return filepath.Join(dir, "audit-"+digest(database)+".anchor")
}

func loadAnchor(dir, database string) (*anchor, error) {
	a := &anchor{seqs: map[int64]int64{}}
	if dir == "" {
		return a, nil
	}
	a.path = anchorPath(dir, database)
	data, err := os.ReadFile(a.path)
	if err == nil {
		err = json.Unmarshal(data, &a.seqs)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; delete the file to go on without it", a.path, err)
	}
	return a, nil
}

func (a *anchor) seq(number int64) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.seqs[number]
}

func (a *anchor) advance(number, seq int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.seqs[number], a.dirty = seq, true
}

// save writes the anchor if it has moved. One goroutine calls it at a time.
func (a *anchor) save() error {
	a.mu.Lock()
	data, dirty := encode(a.seqs), a.dirty
	a.dirty = false
	a.mu.Unlock()
	if !dirty || a.path == "" {
		return nil
	}
	return atomic.WriteFile(a.path, strings.NewReader(data))
}

func (a *anchor) snapshot() map[int64]int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.seqs)
}
