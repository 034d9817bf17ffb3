package relay

import "syscall"

const managedDir = "/etc/vanzik"

func waitReadable(n int, set *syscall.FdSet, limit *syscall.Timeval) error {
	_, err := syscall.Select(n, set, nil, nil, limit)
	return err
}
