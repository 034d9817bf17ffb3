package first

import _ "unsafe" // for go:linkname

// Package os keeps the arguments, and syscall the environment, but neither is
// initialised yet. These are the functions that they get them from.

//go:linkname arguments os.runtime_args
func arguments() []string

//go:linkname environment syscall.runtime_envs
func environment() []string

// An import of the relay would put this package behind all that the relay imports.
//
//go:linkname relay github.com/vanzik/vanzik/internal/enforce/relay.run
func relay(args, environ []string)

// growStack has the runtime move this goroutine to a stack of 16 KB. The relay
// outgrows the first one, and to set up the next size up takes eight page faults.
//
//go:noinline
func growStack(i int) byte {
	if i == 0 {
		return 0
	}
	var room [8 << 10]byte // Only its size counts: it is never touched.
	room[i]++
	return room[i/2]
}

func init() {
	growStack(0)
	args := arguments()
	if len(args) > 1 && args[1] == "hook" {
		relay(args, environment())
	}
}
