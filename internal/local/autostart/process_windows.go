package autostart

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached starts a process without a console, so that it outlives the terminal.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// terminate kills, as a process without a console gets no signals. Every
// answered check is in the database already.
func terminate(p *os.Process) error { return p.Kill() }
