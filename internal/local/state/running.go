package state

import (
	"bytes"
	"context"
	"encoding/json"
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
	// SocketFile is where the server answers hooks on Unix.
	SocketFile = "hook.sock"
)

// Running is what a server records about itself once it listens.
type Running struct {
	PID     int    `json:"pid"`
	URL     string `json:"url"`
	Version string `json:"version"`
	// Build is the [Build] of the server's program when it started.
	Build string `json:"build,omitempty"`
	// Place is where PID means the server.
	Place
	// Variables names those in the server's environment, without their values.
	Variables []string `json:"variables,omitempty"`
}

// Running reads the record of the server that was last started from this
// folder. The server may have stopped since. A damaged record is none.
func (d Dir) Running() (Running, error) {
	var r Running
	err := d.ReadJSON(runningFile, &r)
	if _, damaged := errors.AsType[*json.SyntaxError](err); damaged {
		return Running{}, nil
	}
	return r, err
}

// SaveRunning records where the server listens.
func (d Dir) SaveRunning(r Running) error {
	if d.writeEvenIfFull(runningFile, r) == nil {
		return nil
	}
	r.Variables = nil // The rest may fit where the old record was.
	return d.writeEvenIfFull(runningFile, r)
}

// ForgetRunning empties the record of a server that has stopped. The file keeps
// its room on the disk, for the next record.
func (d Dir) ForgetRunning() error {
	if d.overwrite(runningFile, []byte("{}"), 0) == nil {
		return nil
	}
	if err := os.Remove(d.Path(runningFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// EvictServer takes away the file of the server's lock, upon which the server
// ends. It returns a function that reports whether it has. This is for a server
// that could not record its process id.
func (d Dir) EvictServer() (gone func() bool, err error) {
	// The lock lives on under another name, where it can still be watched.
	evicted := d.Path(lockFile + ".evicted")
	if err := os.Rename(d.Path(lockFile), evicted); err != nil {
		return nil, err
	}
	return func() bool { return !isLocked(evicted) && os.Remove(evicted) == nil }, nil
}

// writeEvenIfFull is [Dir.WriteJSON], but uses the old file's room if there is none for a new one.
func (d Dir) writeEvenIfFull(name string, v any) error {
	err := d.WriteJSON(name, v)
	if data, _ := json.Marshal(v); err != nil && d.overwrite(name, data, os.O_CREATE) == nil {
		return nil
	}
	return err
}

// overwrite replaces a file's JSON in one write, with blanks for what is left of the old.
func (d Dir) overwrite(name string, data []byte, flag int) error {
	f, err := os.OpenFile(d.Path(name), os.O_WRONLY|flag, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		_, err = f.Write(append(data, bytes.Repeat([]byte(" "), max(int(info.Size())-len(data), 0))...))
	}
	return errors.Join(err, f.Close())
}

// ServerLock is a server's hold on its folder.
type ServerLock struct {
	*flock.Flock
	file os.FileInfo
}

// Lost reports whether the lock's file was removed or replaced, so that another server could take the folder.
func (l ServerLock) Lost() bool {
	now, err := os.Stat(l.Path())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, l.file)
}

// LockServer makes this process the folder's one server, until it closes the lock or ends.
func (d Dir) LockServer(ctx context.Context) (ServerLock, error) {
	// ServerRuns holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(d.Path(lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return ServerLock{}, hint.Wrap(fmt.Errorf("a server is already running from %s", d), "stop it with `vanzik server stop`, or set VANZIK_HOME to another folder")
	} else if err != nil {
		return ServerLock{}, err
	}
	file, err := lock.Stat()
	return ServerLock{lock, file}, err
}

// ServerRuns reports whether a server holds the folder. Unlike a recorded
// process id, the lock cannot outlive its server.
func (d Dir) ServerRuns() bool { return isLocked(d.Path(lockFile)) }

func isLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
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
