package state

import "syscall"

// identify does not go by a Mac's host name, which follows its network. No
// container there runs this build, so the model stands for the machine.
func identify() (machine, processes string) {
	machine, _ = syscall.Sysctl("hw.model")
	processes, _ = syscall.Sysctl("kern.bootsessionuuid")
	return machine, processes
}
