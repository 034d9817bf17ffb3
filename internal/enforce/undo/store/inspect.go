package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// modeBits are those that chmod sets.
const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Inspect returns the state of a path on disk, without reading a file's content.
func Inspect(path string) (File, error) {
	f := File{Path: Text(path), Kind: Absent}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		return f, nil
	case err != nil:
		return f, err
	case info.Mode().IsRegular():
		f.Kind, f.Mode, f.Size = Regular, info.Mode()&modeBits, info.Size()
	case info.IsDir():
		f.Kind, f.Mode = Folder, info.Mode()&modeBits
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		f.Kind, f.Target = Link, Text(target)
		return f, err
	default:
		f.Kind = Special
	}
	return f, nil
}
