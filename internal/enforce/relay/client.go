//go:build linux || darwin

package relay

import (
	"os"
	"syscall"
	"time"

	"github.com/vanzik/vanzik/internal/base/version"
)

func init() {
	if len(os.Args) < 3 || os.Args[1] != "hook" || os.Args[len(os.Args)-1] == "--help" {
		return
	}
	reply := exchange()
	if len(reply) > 0 && reply[0] == Held {
		Handover.Held = reply[1:]
	}
	if len(reply) < 2 || reply[0] != Final {
		return
	}
	if stdout, stderr, ok := CutFrame(reply[2:]); ok {
		write(1, stdout)
		write(2, stderr)
		syscall.Exit(int(reply[1]))
	}
}

// exchange sends the request and returns the reply, or nil.
func exchange() []byte {
	dir := stateDir()
	if dir == "" {
		return nil
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	limit := syscall.NsecToTimeval(int64(AnswerTimeout))
	if syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit) != nil ||
		syscall.Connect(fd, &syscall.SockaddrUnix{Name: dir + "/" + Socket}) != nil ||
		!write(fd, header()) || !forwardInput(fd) || syscall.Shutdown(fd, syscall.SHUT_WR) != nil {
		return nil
	}
	var reply []byte
	var buf [2048]byte
	for {
		n := read(fd, buf[:], Handover.Start.Add(AnswerTimeout))
		if n <= 0 {
			return nil
		}
		reply = append(reply, buf[:n]...)
		if body, _, ok := CutFrame(reply); ok {
			return body
		}
	}
}

// forwardInput copies standard input to fd, and keeps it for the handover. It
// gives up on an input over [MaxRelayed].
func forwardInput(fd int) bool {
	buf := make([]byte, 4<<10)
	for total := 0; total <= MaxRelayed; {
		if len(buf) == 0 {
			buf = make([]byte, 256<<10)
		}
		start := time.Now()
		n := read(0, buf, start.Add(InputTimeout-Handover.Waited))
		Handover.Waited += time.Since(start)
		if n <= 0 {
			return n == 0
		}
		Handover.Input = append(Handover.Input, buf[:n])
		if !write(fd, buf[:n]) {
			return false
		}
		buf, total = buf[n:], total+n
	}
	return false
}

// stateDir returns the folder whose server to ask, or "" to ask none. That
// server works out whether the variables name another, and then declines.
//
// A repository can set VANZIK_HOME, and a saved configuration can forbid
// following it. So the relay follows it only where there is none to read.
func stateDir() string {
	home := lookup("HOME")
	if home == "" {
		return ""
	}
	usual, moved := home+"/.vanzik", lookup("VANZIK_HOME")
	if moved == "" || isConfigured(usual) || isConfigured(managedDir) {
		return usual
	}
	return moved
}

func isConfigured(dir string) bool {
	_, err := os.Lstat(dir + "/config.json")
	return !os.IsNotExist(err)
}

func header() []byte {
	cwd, _ := syscall.Getwd()
	fields := append([]string{version.Version, cwd, os.Args[0]}, os.Args[2:]...)
	fields = append(fields, "")
	for _, name := range variables {
		if value := lookup(name); value != "" {
			fields = append(fields, name+"="+value)
		}
	}
	body := make([]byte, 0, 512)
	for _, field := range fields {
		body = append(append(body, field...), 0)
	}
	return AppendFrame(nil, body)
}

func lookup(name string) string {
	value, _ := syscall.Getenv(name)
	return value
}

// read returns the number of bytes read, or -1 on an error or at the deadline.
func read(fd int, buf []byte, deadline time.Time) int {
	for {
		left := time.Until(deadline)
		if left <= 0 || fd >= 32 {
			return -1
		}
		var set syscall.FdSet
		set.Bits[0] = 1 << fd
		wait := syscall.NsecToTimeval(int64(left))
		if err := waitReadable(fd+1, &set, &wait); err != nil && err != syscall.EINTR { //nolint:errorlint // A bare errno.
			return -1
		} else if err != nil || set.Bits[0] == 0 {
			continue
		}
		if n, err := syscall.Read(fd, buf); err != syscall.EINTR && err != syscall.EAGAIN {
			return n
		}
	}
}

func write(fd int, data []byte) bool {
	for len(data) > 0 {
		n, err := syscall.Write(fd, data)
		if err != nil && err != syscall.EINTR || time.Since(Handover.Start) > AnswerTimeout && fd > 2 {
			return false
		}
		data = data[max(n, 0):]
	}
	return true
}
