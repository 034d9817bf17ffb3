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

func init() {
	args := arguments()
	if len(args) > 1 && args[1] == "hook" {
		relay(args, environment())
	}
}
