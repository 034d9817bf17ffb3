//go:build !unix

package gitstate

import "os"

func lstat(path string) (fileStat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return fileStat{}, err
	}
	return fileStat{modified: info.ModTime().UnixNano(), size: info.Size(), mode: info.Mode()}, nil
}

// neighbours is lstat for many files in turn.
type neighbours struct{}

func (*neighbours) lstat(path string) (fileStat, error) { return lstat(path) }

func (*neighbours) close() {}
