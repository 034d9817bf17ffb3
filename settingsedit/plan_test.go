//go:build unix

package settingsedit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestModeAndOwnerStay(t *testing.T) {
	dir := makeFiles(t, files{"link": "-> real/f", "real/f": "old"})
	target, backup := filepath.Join(dir, "real/f"), filepath.Join(dir, "link.bak")
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 && os.Chown(target, 1234, 5678) == nil {
		uid, gid = 1234, 5678
	}
	ok(t, os.Chmod(target, 0o660))
	ok(t, Plan{
		{File: read(t, dir, "link"), New: []byte("new"), Backup: backup, Mode: 0o644},
		{File: read(t, dir, "secret"), Mode: 0o600},
	}.Apply())

	for _, path := range []string{target, backup} {
		f := read(t, path)
		if owner := f.info.Sys().(*syscall.Stat_t); f.Mode != 0o660 || int(owner.Uid) != uid || int(owner.Gid) != gid {
			t.Errorf("%s has mode %v and owner %d:%d", path, f.Mode, owner.Uid, owner.Gid)
		}
	}
	if mode := read(t, dir, "secret").Mode; mode != 0o600 {
		t.Errorf("the new file has mode %v", mode)
	}
}

func TestAnOwnerThatCannotBeKeptIsNamed(t *testing.T) {
	foreign, err := os.Stat("/")
	ok(t, err)
	f, err := os.Create(filepath.Join(t.TempDir(), "f"))
	ok(t, err)
	defer f.Close()
	if err = copyOwner(f, foreign); err == nil {
		t.Skip("this user may give the file that owner")
	}
	if err = systemError("f", "cannot write the file", err); !strings.Contains(err.Error(), "owner and group of /, ") {
		t.Errorf("got %v", err)
	}
}

func TestCreateAndRemoveBehindDanglingLinks(t *testing.T) {
	// The ".." starts from where the folder's link leads.
	before := files{"home": "-> deep/home", "deep": "/", "deep/home": "/", "deep/home/f": "-> ../hop", "deep/hop": "-> a/b/f"}
	dir := makeFiles(t, before)
	create := Change{File: read(t, dir, "home/f"), New: []byte("new"), Backup: filepath.Join(dir, "bak")}
	dirs := create.NewDirs()
	if !slices.Equal(dirs, []string{filepath.Join(dir, "deep/a"), filepath.Join(dir, "deep/a/b")}) {
		t.Fatalf("NewDirs is %q", dirs)
	}
	ok(t, Plan{create}.Apply())
	if got := listFiles(t, dir)["deep/a/b/f"]; got != "new" {
		t.Fatalf("the target holds %q", got)
	}
	ok(t, Plan{{File: read(t, dir, "home/f"), Remove: true, RemoveDirs: dirs}}.Apply())
	expectFiles(t, dir, before)
}

func TestRemoveDirsTakesOnlyEmptyFolders(t *testing.T) {
	dir := makeFiles(t, files{"a/ours": "x", "a/theirs": "y", "file": "z"})
	ok(t, Plan{{File: read(t, dir, "a/ours"), Remove: true, RemoveDirs: []string{filepath.Join(dir, "a"), filepath.Join(dir, "file")}}}.Apply())
	expectFiles(t, dir, files{"a": "/", "a/theirs": "y", "file": "z"})
}

func TestNoChangeWritesNothing(t *testing.T) {
	dir := makeFiles(t, files{"f": "same"})
	ok(t, os.Chmod(filepath.Join(dir, "f"), 0o444))
	f := read(t, dir, "f")
	plan := Plan{{File: f, New: f.Data, Backup: f.Path + ".bak"}, {File: read(t, dir, "a/missing"), Remove: true}}
	ok(t, plan.Apply())
	if plan.Changed() || plan.Diff() != "" || !os.SameFile(f.info, read(t, dir, "f").info) {
		t.Error("the plan counts as a change")
	}
	expectFiles(t, dir, files{"f": "same"})
}

func TestPlanRefusals(t *testing.T) {
	chmod := func(name string, mode fs.FileMode) func() error { return func() error { return os.Chmod(name, mode) } }
	for name, tc := range map[string]struct {
		prepare func() error
		path    string
		cause   error
	}{
		"read-only file":             {chmod("d/f", 0o444), "link", ErrReadOnly},
		"read-only folder":           {chmod("d", 0o555), "link", ErrReadOnly},
		"new in a read-only folder":  {chmod("d", 0o555), "d/sub/new", ErrReadOnly},
		"hard link":                  {func() error { return os.Link("d/f", "twin") }, "d/f", ErrHardLink},
		"link in the backup's place": {func() error { return os.Symlink("f", "d/f.bak") }, "d/f", ErrNotRegular},
		"one file, two changes":      {func() error { return os.Symlink("first", "alias") }, "alias", ErrChanged},
	} {
		t.Run(name, func(t *testing.T) {
			dir := makeFiles(t, files{"first": "old", "link": "-> d/f", "d/f": "old"})
			t.Chdir(dir)
			ok(t, tc.prepare())
			t.Cleanup(func() { ok(t, os.Chmod("d", 0o755)) })
			before := listFiles(t, dir)
			plan := Plan{{File: read(t, "first"), New: []byte("1")}, {File: read(t, tc.path), New: []byte("2"), Backup: tc.path + ".bak"}}
			for _, err := range []error{plan.Check(), plan.Apply()} {
				if !errors.Is(err, tc.cause) {
					t.Errorf("got %v, want %v", err, tc.cause)
				}
			}
			expectFiles(t, dir, before)
		})
	}
}

func TestReadRefusals(t *testing.T) {
	t.Chdir(makeFiles(t, files{"folder": "/", "loop": "-> loop", "huge": ""}))
	ok(t, syscall.Mkfifo("pipe", 0o644))
	ok(t, os.Truncate("huge", MaxSize+1))
	for path, want := range map[string]string{
		"folder": "folder: this is a folder, not a file",
		"pipe":   "pipe: this is a pipe, socket or device, not a regular file",
		"huge":   "huge: the file is larger than the limit of 16 MiB",
		"huge/f": "huge/f: cannot read the file: not a directory",
		"loop":   "loop: cannot read the file: EvalSymlinks: too many links",
	} {
		if _, err := Read(path); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
