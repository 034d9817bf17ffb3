//go:build !windows

package autostart

import (
	"os"
	"syscall"
)

// Detached starts a process in a session of its own, so that it outlives the terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }
