//go:build unix

package gitstate

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// neighbours is lstat for many files in turn. It keeps the last one's folder
// open, so that the system need not look up the whole path for the next.
type neighbours struct {
	folder string
	fd     int
	isOpen bool
}

func (n *neighbours) lstat(path string) (fileStat, error) {
	folder, name := filepath.Split(path)
	if folder != n.folder {
		n.close()
		fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		n.folder, n.fd, n.isOpen = folder, fd, err == nil
	}
	if !n.isOpen {
		return lstat(path) // A folder that cannot be listed may still be passed through.
	}
	return lstatAt(n.fd, name)
}

func (n *neighbours) close() {
	if n.isOpen {
		_ = unix.Close(n.fd) // Nothing was written.
	}
	*n = neighbours{}
}

func lstat(path string) (fileStat, error) { return lstatAt(unix.AT_FDCWD, path) }

func lstatAt(folder int, path string) (fileStat, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(folder, path, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return fileStat{}, err
	}
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return fileStat{modified: st.Mtim.Nano(), changed: st.Ctim.Nano(), size: st.Size, mode: mode}, nil
}
