package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/internal/base/hint"
)

const (
	runningFile = "server.json"
	lockFile    = "server.lock"
)

// Running is what a server records about itself once it listens.
type Running struct {
	PID     int    `json:"pid"`
	URL     string `json:"url"`
	Version string `json:"version"`
	// Build is the [Build] of the server's program when it started.
	Build string `json:"build,omitempty"`
}

// Running reads the record of the server that was last started from this
// folder. The server may have stopped since.
func (d Dir) Running() (Running, error) {
	var r Running
	err := d.ReadJSON(runningFile, &r)
	return r, err
}

// SaveRunning records where the server listens.
func (d Dir) SaveRunning(r Running) error { return d.WriteJSON(runningFile, r) }

// ForgetRunning removes the record of a server that has stopped.
func (d Dir) ForgetRunning() error {
	if err := os.Remove(d.Path(runningFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// LockServer makes this process the folder's one server, until it unlocks or ends.
func (d Dir) LockServer(ctx context.Context) (unlock func() error, err error) {
	// ServerRuns holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(d.Path(lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, hint.Wrap(fmt.Errorf("a server is already running from %s", d), "stop it with `vanzik server stop`, or set VANZIK_HOME to another folder")
	} else if err != nil {
		return nil, err
	}
	return lock.Close, nil
}

// ServerRuns reports whether a server holds the folder. Unlike a recorded
// process id, the lock cannot outlive its server.
func (d Dir) ServerRuns() bool {
	lock := flock.New(d.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Build tells two programs of the same version apart.
func Build(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
}
