package server

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// hasWriter reports whether some process has the file open for writing, which
// is when the kernel refuses a read lease on it.
func hasWriter(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // Closing the file ends the lease too.
	}
	return errors.Is(err, unix.EAGAIN) && !refusesLeases(file)
}

// refusesLeases knows the network file systems, which say EAGAIN whether there is a writer or not.
func refusesLeases(file *os.File) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &fs) != nil {
		return true
	}
	switch uint32(fs.Type) { //nolint:gosec // The magic numbers have 32 bits.
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return true
	}
	return false
}
