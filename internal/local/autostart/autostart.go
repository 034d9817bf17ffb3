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
	"slices"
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
// From then on a hook starts it again if it goes, until [Service.Stop].
func (s Service) Start(ctx context.Context) error {
	if err := s.Dir.Create(); err != nil {
		return err
	}
	if running, _ := s.Dir.Running(); !s.Dir.ServerRuns() || running.SharesProcesses(state.Here()) {
		_ = s.Dir.SaveWanted(s.wanted()) // A full disk must not keep the server from starting.
	}
	if s.Dir.ServerRuns() {
		return s.awaitListening(ctx, nil)
	}
	s.clearTheWay()
	if m, ok := s.registered(); ok && m.start != nil {
		err := m.launch(ctx)
		if err == nil {
			return s.awaitListening(ctx, nil)
		} else if !m.needsDesktop {
			return hint.Wrap(err, "to do without %s, run `vanzik setup --no-service`", m.name)
		}
	}
	ended, err := s.detach(os.Environ())
	if err != nil {
		return err
	}
	return s.awaitListening(ctx, ended)
}

// clearTheWay forgets the last server, and keeps the log from growing without
// end across restarts. The next server can start without either.
func (s Service) clearTheWay() {
	_ = s.Dir.ForgetRunning()
	if info, err := os.Stat(s.Dir.Log()); err == nil && info.Size() > 10<<20 {
		_ = os.Rename(s.Dir.Log(), s.Dir.Log()+".1")
	}
}

func (s Service) detach(env []string, flags ...string) (ended <-chan error, err error) {
	log, err := os.OpenFile(s.Dir.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(s.Program, append([]string{"server"}, flags...)...)
	cmd.Dir, cmd.Env = string(s.Dir), slices.Concat(env, []string{"VANZIK_HOME=" + string(s.Dir)})
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, Detached()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	return done, nil
}

func (s Service) awaitListening(ctx context.Context, ended <-chan error) error {
	settled := func() bool { return listens(s.Dir) || len(ended) > 0 }
	if until(ctx, settled) && s.Dir.ServerRuns() {
		return nil
	}
	log, _ := os.ReadFile(s.Dir.Log())
	if i := bytes.LastIndex(log, []byte("vanzik: ")); i >= 0 {
		return fmt.Errorf("the server did not start: %s", bytes.TrimSpace(log[i+len("vanzik: "):]))
	}
	return hint.Wrap(errors.New("the server did not start"), "see `vanzik server logs`")
}

// Stop stops the server if it runs, and returns once it has gone.
func (s Service) Stop(ctx context.Context) error {
	if running, _ := s.Dir.Running(); s.Dir.ServerRuns() && !running.SharesProcesses(state.Here()) {
		return hint.Wrap(fmt.Errorf("the server of %s runs on %s, another host or container that shares this folder", s.Dir, running.Host),
			"run `vanzik server stop` there, or give this one a folder of its own with VANZIK_HOME")
	}
	// This comes first, or a hook would start the server again.
	if err := s.Dir.ForgetWanted(); err != nil {
		return err
	}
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
		if running.PID <= 0 {
			return s.evict(ctx)
		}
		if process, err := os.FindProcess(running.PID); err == nil {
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

// evict stops a server that has recorded no process id: it is just starting, or the disk is full.
func (s Service) evict(ctx context.Context) error {
	gone, err := s.Dir.EvictServer()
	if err == nil && !until(ctx, gone) {
		err = errors.New("the server does not stop")
	}
	return err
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

// launch has the manager start the server.
func (m manager) launch(ctx context.Context) error {
	// launchd refuses to load a job that is loaded but has stopped.
	_ = runAll(ctx, m.stop)
	for tries := 1; ; tries++ {
		err := runAll(ctx, m.start)
		failed, ok := errors.AsType[*exec.ExitError](err)
		if busy := ok && failed.ExitCode() == m.busyStatus; !busy || tries == 20 {
			return err
		}
		time.Sleep(500 * time.Millisecond)
	}
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, argv := range commands {
		if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, bytes.TrimSpace(out))
		}
	}
	return nil
}
