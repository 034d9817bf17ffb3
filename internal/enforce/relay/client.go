//go:build linux || darwin

package relay

import (
	"os"
	"syscall"
	"time"

	"github.com/vanzik/vanzik/internal/base/version"
	_ "github.com/vanzik/vanzik/internal/enforce/relay/first" // calls run
)

// On Linux, this file's code runs before syscall, time and this package are
// initialised. So it makes plain system calls, uses the clock only for
// differences, and reads no variable that needs code to get its value.
//
// A new page of memory costs more than a system call. So the usual call takes
// next to nothing from the heap or the stack, and works in these buffers.
var (
	// scratch holds the working directory, and later the reply.
	scratch [4 << 10]byte
	// request holds the header, and then as much of the input as fits.
	request [8 << 10]byte
	// chunks is the first room for progress.Input.
	chunks [4][]byte
	// address is the server's socket.
	address syscall.SockaddrUnix
)

// The process's arguments and environment, once run has been called.
var args, environ []string

// What run leaves for the handover.
var (
	started  time.Time
	spent    time.Duration
	progress Progress
)

func init() {
	if args == nil && len(os.Args) > 1 && os.Args[1] == "hook" {
		run(os.Args, os.Environ())
	}
	Handover = progress
	Handover.Start = time.Now().Add(-spent)
}

// run ends the process if the server gives a final reply to `vanzik hook`.
func run(processArgs, processEnviron []string) {
	args, environ = processArgs, processEnviron
	if len(args) < 3 || args[len(args)-1] == "--help" {
		return
	}
	started = time.Now()
	if fd, ok := connect(); ok {
		if send(fd) {
			obey(readReply(fd))
		}
		_ = syscall.Close(fd) // The hook goes on without it.
	}
	spent = elapsed()
}

func elapsed() time.Duration { return time.Since(started) }

// obey prints a final reply and exits, or keeps a held one for the handover.
func obey(reply []byte) {
	if len(reply) > 0 && reply[0] == Held {
		progress.Held = reply[1:]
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

func connect() (fd int, ok bool) {
	address.Name = socketPath()
	if address.Name == "" {
		return 0, false
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, false
	}
	limit := syscall.NsecToTimeval(int64(AnswerTimeout))
	if syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit) != nil || syscall.Connect(fd, &address) != nil {
		_ = syscall.Close(fd) // Nothing was sent.
		return 0, false
	}
	return fd, true
}

// socketPath returns the socket of the server to ask, or "" to ask none. That
// server works out whether the variables name another, and then declines.
//
// A repository can set VANZIK_HOME, and a saved configuration can forbid
// following it. So the relay follows it only where there is none to read.
func socketPath() string {
	home, moved := lookup("HOME"), lookup("VANZIK_HOME")
	if home == "" {
		return ""
	}
	if moved == "" || isConfigured(home+"/.vanzik") || isConfigured(managedDir) {
		return home + "/.vanzik/" + Socket
	}
	return moved + "/" + Socket
}

func isConfigured(dir string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(dir+"/config.json", &info) != syscall.ENOENT
}

// send reports whether the whole request has gone to the server.
func send(fd int) bool {
	head := header()
	return write(fd, head) && forwardInput(fd, head[len(head):cap(head)]) && syscall.Shutdown(fd, syscall.SHUT_WR) == nil
}

// header returns the request's frame.
func header() []byte {
	body := request[4:4] // The length goes in front.
	body = appendField(body, version.Version)
	body = append(append(body, workingDir(scratch[:])...), 0)
	body = appendField(body, args[0])
	for _, arg := range args[2:] {
		body = appendField(body, arg)
	}
	body = appendField(body, "")
	for i := range variables {
		if value := lookup(variables[i]); value != "" {
			body = append(append(body, variables[i]...), '=')
			body = appendField(body, value)
		}
	}
	return AppendFrame(request[:0], body)
}

func appendField(body []byte, field string) []byte { return append(append(body, field...), 0) }

// forwardInput copies standard input to fd, and keeps it for the handover: in
// buf, and then in new memory. It gives up on an input over [MaxRelayed].
func forwardInput(fd int, buf []byte) bool {
	progress.Input = chunks[:0]
	for total := 0; total <= MaxRelayed; {
		if len(buf) == 0 {
			buf = make([]byte, 256<<10)
		}
		start := elapsed()
		n := read(0, buf, start+InputTimeout-progress.Waited)
		progress.Waited += elapsed() - start
		if n <= 0 {
			return n == 0
		}
		progress.Input = append(progress.Input, buf[:n])
		if !write(fd, buf[:n]) {
			return false
		}
		buf, total = buf[n:], total+n
	}
	return false
}

// readReply returns the body of the server's frame, or nil.
func readReply(fd int) []byte {
	reply := scratch[:0]
	for {
		if len(reply) == cap(reply) {
			reply = append(make([]byte, 0, 2*len(reply)), reply...)
		}
		n := read(fd, reply[len(reply):cap(reply)], AnswerTimeout)
		if n <= 0 {
			return nil
		}
		reply = reply[:len(reply)+n]
		if body, _, ok := CutFrame(reply); ok {
			return body
		}
	}
}

// lookup takes the first of two equal names, as [os.Getenv] does.
func lookup(name string) string {
	for _, variable := range environ {
		if len(variable) > len(name) && variable[len(name)] == '=' && variable[:len(name)] == name {
			return variable[len(name)+1:]
		}
	}
	return ""
}

// read returns the number of bytes read, or -1 on an error or at the deadline,
// which counts from the relay's start.
func read(fd int, buf []byte, deadline time.Duration) int {
	for {
		left := deadline - elapsed()
		if left <= 0 || fd >= 32 {
			return -1
		}
		var readable syscall.FdSet
		readable.Bits[0] = 1 << fd
		wait := syscall.NsecToTimeval(int64(left))
		if err := waitReadable(fd+1, &readable, &wait); err != nil && err != syscall.EINTR { //nolint:errorlint // A bare errno.
			return -1
		} else if err != nil || readable.Bits[0] == 0 {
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
		if err != nil && err != syscall.EINTR || elapsed() > AnswerTimeout && fd > 2 {
			return false
		}
		data = data[max(n, 0):]
	}
	return true
}
