package server

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	atomicfile "github.com/natefinch/atomic"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// The start of a policy is often a valid policy, without its last rules. So a
// file counts only once its writer has finished.
const (
	// quietTime is how long a file must have stayed as it is.
	quietTime = 200 * time.Millisecond
	// longestSave is how long a file that stays open for writing counts as unfinished.
	longestSave = 10 * time.Second
)

var errSaving = errors.New("the policy file is still being written")

// loaded is a policy in force.
type loaded struct {
	policy *engine.Policy
	about  api.Policy
	// seen is the file when it was last read, at readAt. It is nil if that failed.
	seen   os.FileInfo
	readAt time.Time
	tried  string // the text that was read then
}

// policyFile follows the server's policy through saves. Each check looks at
// the file's stamp, which costs a microsecond: so a save counts from the very
// next check, however the editor writes and wherever links lead.
type policyFile struct {
	path string
	// lastGood is the path of the copy that outlives the process, or empty.
	lastGood string
	current  atomic.Pointer[loaded]

	mu   sync.Mutex // held during a reload
	kept string     // the text of the copy
}

// open loads the policy, or else the last good one.
func (f *policyFile) open(path, lastGood string) error {
	f.path, f.lastGood = path, lastGood
	kept, _ := os.ReadFile(lastGood) // Without a copy, the file has to load.
	f.kept = string(kept)
	first, err := f.read(&loaded{})
	if err != nil && f.kept != "" {
		if policy, keptErr := engine.Load(path, kept); keptErr == nil {
			first.policy = policy
			first.about = api.Policy{Source: path, Text: f.kept, Version: api.VersionOf(f.kept), LoadedAt: time.Now().UTC(), Error: err.Error()}
			err = nil
		}
	}
	f.current.Store(first)
	return err
}

// read returns what is in force after another look at the file.
func (f *policyFile) read(last *loaded) (*loaded, error) {
	next := *last
	next.seen, _ = os.Stat(f.path)
	next.readAt, next.tried = time.Now(), ""
	file, err := os.Open(f.path)
	if err != nil {
		return &next, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, engine.MaxPolicySize+1))
	if hasFallback := last.policy != nil || f.kept != ""; hasFallback && isBeingSaved(file, next.seen) {
		next.seen = nil
		return &next, errSaving
	}
	next.tried = string(text)
	if unchanged := next.tried != "" && next.tried == last.tried; err != nil || unchanged {
		return &next, err
	}
	policy, err := engine.Load(f.path, text)
	if err == nil {
		next.policy = policy
		next.about = api.Policy{Source: f.path, Text: next.tried, Version: api.VersionOf(next.tried), LoadedAt: next.readAt.UTC()}
	}
	return &next, err
}

// isBeingSaved reports whether a file has changed since it was seen, or has a writer that may go on.
func isBeingSaved(file *os.File, seen os.FileInfo) bool {
	now, err := file.Stat()
	if err != nil || !now.Mode().IsRegular() {
		return false
	}
	return !sameStamp(now, seen) || time.Since(now.ModTime()).Abs() < longestSave && hasWriter(file)
}

// keep saves the text that is in force as the last good one. The caller holds the lock.
func (f *policyFile) keep() error {
	text := f.current.Load().about.Text
	if f.lastGood == "" || text == f.kept {
		return nil
	}
	err := atomicfile.WriteFile(f.lastGood, strings.NewReader(text))
	if err == nil {
		f.kept = text
	}
	return err
}

// changed reports whether the file may differ from what was read. A save can
// keep the stamp of one just before it, so a thorough look distrusts young stamps.
func (f *policyFile) changed(l *loaded, thorough bool) bool {
	now, _ := os.Stat(f.path)
	if !sameStamp(now, l.seen) {
		return true
	}
	if !thorough || now == nil {
		return false
	}
	return l.about.Error != "" || l.readAt.Sub(now.ModTime()) < 2*time.Second
}

// sameStamp compares two looks at a file. Nil is a file that is not there.
func sameStamp(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// settle waits until the file has been quiet, and reports false if a save goes on and on.
func (f *policyFile) settle(l *loaded) bool {
	before, _ := os.Stat(f.path)
	if before == nil || sameStamp(before, l.seen) {
		return true
	}
	for range 3 {
		// A time in the future comes from another clock, and says nothing.
		time.Sleep(min(quietTime-time.Since(before.ModTime()), quietTime))
		after, _ := os.Stat(f.path)
		if after == nil || sameStamp(before, after) {
			return true
		}
		before = after
	}
	return false
}
