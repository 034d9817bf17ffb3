//go:build unix

package mcpgateway

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Stdin returns the standard input of a process that is only a gateway, and the
// function to call when it is done.
//
// A call is a chain of short steps, and waking another thread for each costs
// more than the step. So the process runs on one thread, which needs an input
// that the runtime can poll: a blocking read would hold that thread.
func Stdin() (in *os.File, restore func()) {
	input, inErr := os.Stdin.Stat()
	output, outErr := os.Stdout.Stat()
	if inErr != nil || outErr != nil {
		return os.Stdin, func() {}
	}
	// The mode of a terminal, or of one socket for both ways, is not ours alone to change.
	private := input.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 && !os.SameFile(input, output)
	if !private || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin, func() {}
	}
	runtime.GOMAXPROCS(1)
	return os.NewFile(uintptr(syscall.Stdin), os.Stdin.Name()), func() { _ = syscall.SetNonblock(syscall.Stdin, false) }
}
