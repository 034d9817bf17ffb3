package settingsedit

import (
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAccessIsNeverWidened(t *testing.T) {
	for name, c := range map[string]struct{ onFile, onFolder string }{
		"the file has a list":           {onFile: "user:4242:rw-,group::---,other::---"},
		"the folder hands one down":     {onFolder: "default:user:4243:rwx"},
		"the file's beats the folder's": {onFile: "user:4242:r--", onFolder: "default:user:4243:rwx"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := makeFiles(t, files{"a": "old"})
			file, backup := filepath.Join(dir, "a"), filepath.Join(dir, "a.bak")
			for path, list := range map[string]string{file: c.onFile, dir: c.onFolder} {
				if list == "" {
					continue
				}
				if out, err := exec.Command("setfacl", "-m", list, path).CombinedOutput(); err != nil {
					t.Skipf("needs setfacl, and a file system with ACLs: %v %s", err, out)
				}
			}
			access := func(path string) string {
				out, err := exec.Command("getfacl", "--omit-header", path).Output()
				ok(t, err)
				return string(out)
			}
			want := access(file)

			ok(t, Plan{{File: read(t, dir, "a"), New: []byte("new"), Backup: backup}}.Apply())
			expectFiles(t, dir, files{"a": "new", "a.bak": "old"})
			for _, path := range []string{file, backup} {
				if got := access(path); got != want {
					t.Errorf("%s has\n%swant\n%s", path, got, want)
				}
			}
		})
	}
}

func TestExtendedAttributesStay(t *testing.T) {
	dir := makeFiles(t, files{"a": "old"})
	file := filepath.Join(dir, "a")
	if err := unix.Setxattr(file, "user.note", []byte("mine"), 0); err != nil {
		t.Skipf("needs a file system with extended attributes: %v", err)
	}
	ok(t, unix.Setxattr(file, "user.flag", nil, 0))

	ok(t, Plan{{File: read(t, dir, "a"), New: []byte("new")}}.Apply())
	got, err := attributes(file)
	ok(t, err)
	if _, flagged := got["user.flag"]; !flagged || string(got["user.note"]) != "mine" {
		t.Errorf("got %q", got)
	}
}
