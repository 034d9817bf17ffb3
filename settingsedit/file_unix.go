//go:build unix

package settingsedit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

func canWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func canWriteDir(path string, info fs.FileInfo) bool { return info.Mode()&0o222 != 0 && canWrite(path) }

// replaceable refuses a file that would not be the same file to its users after a rename.
func replaceable(f File) error {
	info, err := os.Stat(f.Target)
	if err != nil {
		return f.unchanged()
	}
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Nlink > 1 {
		return hardLinked(f)
	}
	if isMountPoint(f.Target) {
		return mounted(f)
	}
	if user := os.Geteuid(); user != 0 && user != int(stat.Uid) {
		return fileError(f.Path, ErrReadOnly, "the file belongs to another user")
	}
	return nil
}

func copyOwner(to *os.File, from fs.FileInfo) error {
	info, err := to.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), from.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	if err := to.Chown(int(want.Uid), int(want.Gid)); err != nil {
		why := fmt.Errorf("it cannot get the owner and group of %s, %d:%d: %w", from.Name(), want.Uid, want.Gid, errors.Unwrap(err))
		return &fs.PathError{Op: "chown", Path: to.Name(), Err: why}
	}
	return nil
}

// dirLock locks the folder itself, so there is no lock file to leave behind.
func dirLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// cannotLock reports whether the file system has no locks on folders, as NFS has none.
func cannotLock(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.ENOLCK) || errors.Is(err, unix.EBADF)
}

// syncDir makes a rename durable, on the file systems that can.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}
