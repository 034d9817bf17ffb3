package autostart

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// registered returns the manager that the server is registered with.
func (s Service) registered() (manager, bool) {
	m, ok := s.manager()
	if !ok {
		return m, false
	}
	_, err := os.Stat(m.file)
	return m, err == nil
}

// Manager names what starts the server at sign-in, or is empty when nothing does.
func (s Service) Manager() string {
	if m, ok := s.registered(); ok {
		return m.name
	}
	return ""
}

// available reports whether a service manager runs for the owner of s.Home. It
// does not when HOME was pointed elsewhere, as in a trial.
func (s Service) available(ctx context.Context) bool {
	if s.OS == "linux" {
		out, err := exec.CommandContext(ctx, "systemctl", "--user", "show-environment").Output()
		return err == nil && slices.Contains(strings.Split(string(out), "\n"), "HOME="+s.Home)
	}
	account, err := user.Current()
	return err == nil && account.HomeDir == s.Home
}

// Register makes the server start at sign-in, where a service manager can do
// that. It stops a running server if the definition changes.
func (s Service) Register(ctx context.Context) error {
	m, ok := s.manager()
	if !ok || !s.available(ctx) {
		return nil
	}
	if old, _ := os.ReadFile(m.file); string(old) == m.content {
		return nil
	}
	if err := errors.Join(s.Stop(ctx), os.MkdirAll(filepath.Dir(m.file), 0o755)); err != nil {
		return err
	}
	if err := os.WriteFile(m.file, []byte(m.content), 0o644); err != nil {
		return err
	}
	if err := runAll(ctx, m.register); err != nil {
		return errors.Join(err, os.Remove(m.file))
	}
	return nil
}

// Unregister stops the server if a manager runs it, and takes it from the manager.
func (s Service) Unregister(ctx context.Context) error {
	m, ok := s.registered()
	if !ok {
		return nil
	}
	if err := s.Stop(ctx); err != nil {
		return err
	}
	if s.available(ctx) {
		if err := runAll(ctx, m.unregister); err != nil {
			return err
		}
	}
	return os.Remove(m.file)
}
