package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/state"
)

// maxSocketPath is a little under what any system allows.
const maxSocketPath = 100

// socket names a project's background process. A new build gets a new one.
func (s Scanner) socket(root string) string {
	if info, err := os.Stat(s.Program); err == nil {
		root += fmt.Sprint("\x00", info.Size(), info.ModTime().UnixNano())
	}
	return digest(root) + ".sock"
}

func (s Scanner) dial(name string) (net.Conn, error) {
	if full := filepath.Join(s.Dir, name); len(full) <= maxSocketPath {
		return net.Dial("unix", full)
	}
	// Only a relative name is short enough. Nothing else runs in a hook meanwhile.
	if before, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(before) }()
	}
	if err := os.Chdir(s.Dir); err != nil {
		return nil, err
	}
	return net.Dial("unix", name)
}

// Ask answers a request in the project's background process, which it starts if
// need be. Where none can run, it falls back to [Scanner.Run].
func (s Scanner) Ask(ctx context.Context, root string, req protocol.Request) (protocol.Response, error) {
	if s.Dir != "" && !req.Shallow {
		name := s.socket(root)
		conn, err := s.dial(name)
		if err != nil {
			conn, err = s.start(ctx, root, name)
		}
		if err == nil {
			// The process may have been on its way out.
			if answer, err := exchange(ctx, conn, req); err == nil || answer.Error != "" || errors.Is(err, os.ErrDeadlineExceeded) {
				return answer, err
			}
		}
	}
	return s.Run(ctx, root, req, nil)
}

// Ping asks a project's background process how much it has indexed. It fails when there is none.
func (s Scanner) Ping(ctx context.Context, root string) (protocol.Response, error) {
	conn, err := s.dial(s.socket(root))
	if err != nil {
		return protocol.Response{}, err
	}
	return exchange(ctx, conn, protocol.Request{Op: protocol.Ping})
}

func exchange(ctx context.Context, conn net.Conn, req protocol.Request) (protocol.Response, error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	req.Version = protocol.Version
	if err := json.NewEncoder(conn).Encode(req); err != nil {
		return protocol.Response{}, err
	}
	return receive(conn, nil)
}

func (s Scanner) start(ctx context.Context, root, name string) (net.Conn, error) {
	args := append(s.args(root), "--socket", name)
	if s.Idle != "" {
		args = append(args, "--idle", s.Idle)
	}
	cmd := exec.Command(s.Program, args...)
	// The agent's environment holds its keys, and the process needs none of it.
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Dir, []string{}, autostart.Detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // If it failed, running it in the foreground shows why.
		close(exited)
	}()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-exited: // Another hook may have started one first.
			return s.dial(name)
		case <-time.After(2 * time.Millisecond):
			if conn, err := s.dial(name); err == nil {
				return conn, nil
			}
		}
	}
}

// StopAll removes the indexes, and the sockets without which the background processes exit.
func StopAll(dir state.Dir) {
	if dir == "" {
		return
	}
	// Under another name, the folder is out of reach of a process that is saving its index.
	stopped := scanDir(dir) + ".stopped"
	_ = os.Rename(scanDir(dir), stopped)
	_, _ = os.RemoveAll(stopped), os.RemoveAll(scanDir(dir)) // What stays is only a cache.
}
