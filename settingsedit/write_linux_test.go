package settingsedit

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFullDisk(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=64k"); err != nil {
		t.Skipf("cannot mount a small tmpfs (%v); TestNoRoomToWrite stands in", err)
	}
	t.Cleanup(func() { ok(t, syscall.Unmount(dir, 0)) })
	ok(t, os.WriteFile(filepath.Join(dir, "a"), []byte("old"), 0o644))

	err := Plan{
		{File: read(t, dir, "a"), New: []byte("new"), Backup: filepath.Join(dir, "a.bak")},
		{File: read(t, dir, "sub/b"), New: make([]byte, 1<<20)},
	}.Apply()
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v, want ENOSPC", err)
	}
	expectFiles(t, dir, files{"a": "old"})
}

func TestMountedFileIsRefused(t *testing.T) {
	dir := makeFiles(t, files{"host": "old", "shared": ""})
	shared := filepath.Join(dir, "shared")
	if err := syscall.Mount(filepath.Join(dir, "host"), shared, "", syscall.MS_BIND, ""); err != nil {
		t.Skipf("cannot mount a file: %v", err)
	}
	t.Cleanup(func() { ok(t, syscall.Unmount(shared, 0)) })

	err := Plan{{File: read(t, dir, "shared"), New: []byte("new"), Backup: shared + ".bak"}}.Apply()
	if !errors.Is(err, ErrMounted) {
		t.Fatalf("got %v, want ErrMounted", err)
	}
	expectFiles(t, dir, files{"host": "old", "shared": "old"})
}
