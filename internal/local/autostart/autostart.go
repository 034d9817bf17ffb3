// Package autostart runs the server in the background: under the user's service
// manager where there is one, and otherwise as a detached process.
package autostart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
)

// Service is the background server of one state folder.
type Service struct {
	OS      string // as runtime.GOOS
	Home    string
	UID     int
	Getenv  func(string) string
	Dir     state.Dir
	Program string
}

const patience = 30 * time.Second

// Start starts the server unless it runs already, and returns once it listens.
func (s Service) Start(ctx context.Context) error {
	if s.Dir.ServerRuns() {
		return s.awaitListening(ctx, nil)
	}
	if err := s.Dir.Create(); err != nil {
		return err
	}
	if err := errors.Join(s.Dir.ForgetRunning(), rotate(s.Dir.Log())); err != nil {
		return err
	}
	if m, ok := s.registered(); ok && m.start != nil {
		// launchd refuses to load a job that is loaded but has stopped.
		_ = runAll(ctx, m.stop)
		if err := runAll(ctx, m.start); err != nil {
			return hint.Wrap(err, "to do without %s, run `vanzik setup --no-service`", m.name)
		}
		return s.awaitListening(ctx, nil)
	}
	ended, err := s.detach()
	if err != nil {
		return err
	}
	return s.awaitListening(ctx, ended)
}

// rotate keeps the log from growing without end across restarts.
func rotate(log string) error {
	if info, err := os.Stat(log); err == nil && info.Size() > 10<<20 {
		return os.Rename(log, log+".1")
	}
	return nil
}

func (s Service) detach() (ended <-chan error, err error) {
	log, err := os.OpenFile(s.Dir.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(s.Program, "server")
	cmd.Dir, cmd.Env = string(s.Dir), append(os.Environ(), "VANZIK_HOME="+string(s.Dir))
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, Detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return done, nil
}

func (s Service) awaitListening(ctx context.Context, ended <-chan error) error {
	if !until(ctx, func() bool {
		running, _ := s.Dir.Running()
		return running.PID != 0 && s.Dir.ServerRuns() || len(ended) > 0
	}) || !s.Dir.ServerRuns() {
		log, _ := os.ReadFile(s.Dir.Log())
		if i := bytes.LastIndex(log, []byte("vanzik: ")); i >= 0 {
			return fmt.Errorf("the server did not start: %s", bytes.TrimSpace(log[i+len("vanzik: "):]))
		}
		return hint.Wrap(errors.New("the server did not start"), "see `vanzik server logs`")
	}
	return nil
}

// Stop stops the server if it runs, and returns once it has gone.
func (s Service) Stop(ctx context.Context) error {
	if m, ok := s.registered(); ok {
		// If the manager cannot be reached, the signal below does the job.
		_ = runAll(ctx, m.stop)
	}
	// Only the lock proves that the recorded process is still the server.
	for _, end := range []func(*os.Process) error{terminate, (*os.Process).Kill} {
		running, err := s.Dir.Running()
		if err != nil || !s.Dir.ServerRuns() {
			return err
		}
		if process, err := os.FindProcess(running.PID); err == nil && running.PID > 0 {
			if err := end(process); err != nil && !errors.Is(err, os.ErrProcessDone) {
				return fmt.Errorf("cannot stop the server (process %d): %w", running.PID, err)
			}
		}
		if until(ctx, func() bool { return !s.Dir.ServerRuns() }) {
			return nil
		}
	}
	return errors.New("the server does not stop")
}

// until polls done, and reports whether it came true in time.
func until(ctx context.Context, done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, argv := range commands {
		if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, bytes.TrimSpace(out))
		}
	}
	return nil
}
