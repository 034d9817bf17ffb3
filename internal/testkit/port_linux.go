package testkit

import (
	"net"
	"syscall"
)

// stopListening frees a listener's port even if a child was forked meanwhile. Such a
// child has a copy of the socket until it runs its program, and closing ours leaves that open.
func stopListening(listener net.Listener) {
	if raw, err := listener.(*net.TCPListener).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_RDWR) })
	}
}
