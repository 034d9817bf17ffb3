package relay

import "syscall"

const managedDir = "/etc/vanzik"

func waitReadable(n int, set *syscall.FdSet, limit *syscall.Timeval) error {
	_, err := syscall.Select(n, set, nil, nil, limit)
	return err
}

// workingDir is [syscall.Getwd] without its large frame. It returns nil on failure.
func workingDir(buf []byte) []byte {
	n, err := syscall.Getcwd(buf)
	if err != nil || n < 2 || buf[0] != '/' { // An unreachable folder has no absolute path.
		return nil
	}
	return buf[:n-1] // without the NUL
}
