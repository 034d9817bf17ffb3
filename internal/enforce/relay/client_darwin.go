package relay

import "syscall"

const managedDir = "/Library/Application Support/Vanzik"

func waitReadable(n int, set *syscall.FdSet, limit *syscall.Timeval) error {
	return syscall.Select(n, set, nil, nil, limit)
}

// workingDir returns the working directory in buf, or nothing on failure.
func workingDir(buf []byte) []byte {
	dir, _ := syscall.Getwd()
	return append(buf[:0], dir...)
}
