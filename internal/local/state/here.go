package state

import (
	"cmp"
	"os"
)

// Place tells apart the hosts and containers that may share one home folder.
type Place struct {
	// Host is the name that people know it by.
	Host string `json:"host,omitempty"`
	// Machine is a lasting id, on a system that changes its name with its network.
	Machine string `json:"machine,omitempty"`
	// Processes is the same wherever a process id means the same process.
	Processes string `json:"processes,omitempty"`
}

// Here returns the place of this process.
func Here() Place {
	host, _ := os.Hostname()
	machine, processes := identify()
	return Place{Host: host, Machine: machine, Processes: processes}
}

// SameHost reports whether two places are one host, though it may have restarted between them.
func (p Place) SameHost(other Place) bool {
	return cmp.Or(p.Machine, p.Host) == cmp.Or(other.Machine, other.Host)
}

// SharesProcesses reports whether a process id from p can be used in other. The
// record of an older server names no place, and is trusted as it always was.
func (p Place) SharesProcesses(other Place) bool {
	if p.Processes != "" && other.Processes != "" {
		return p.Processes == other.Processes
	}
	return p == Place{} || p.SameHost(other)
}
