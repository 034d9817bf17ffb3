package relay

import "syscall"

const managedDir = "/Library/Application Support/Vanzik"

func waitReadable(n int, set *syscall.FdSet, limit *syscall.Timeval) error {
	return syscall.Select(n, set, nil, nil, limit)
}
