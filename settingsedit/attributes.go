//go:build linux || darwin

package settingsedit

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// accessList is the extended attribute in which Linux keeps a file's ACL.
const accessList = "system.posix_acl_access"

// ofContent are the attributes that the system derives from a file's content
// or origin, and which a new file must not take over.
var ofContent = []string{"security.ima", "security.evm", "security.capability", "com.apple.provenance", "com.apple.macl", "com.apple.decmpfs"}

// copyAttributes gives a new file the extended attributes of the file at from.
// An ACL that the new file has only from its folder is removed.
func copyAttributes(to *os.File, from string) error {
	want, err := attributes(from)
	if err != nil {
		return err
	}
	have, err := attributes(to.Name())
	if err != nil {
		return err
	}
	if have[accessList] != nil && want[accessList] == nil {
		if err := unix.Fremovexattr(int(to.Fd()), accessList); err != nil {
			return attributeError(accessList, err)
		}
	}
	for name, value := range want {
		// Setting a security label can be forbidden even where it is right already.
		if old, ok := have[name]; ok && bytes.Equal(old, value) {
			continue
		}
		if err := unix.Fsetxattr(int(to.Fd()), name, value, 0); err != nil {
			return attributeError(name, err)
		}
	}
	return checkAccessList(to.Name(), from)
}

// attributes returns a file's extended attributes by name.
func attributes(path string) (map[string][]byte, error) {
	names, err := sized(func(buffer []byte) (int, error) { return unix.Listxattr(path, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, &fs.PathError{Op: "listxattr", Path: path, Err: err}
	}
	all := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || slices.Contains(ofContent, name) {
			continue
		}
		all[name], err = sized(func(buffer []byte) (int, error) { return unix.Getxattr(path, name, buffer) })
		if err != nil {
			return nil, attributeError(name, err)
		}
	}
	return all, nil
}

// sized calls a system function twice: for the size of its answer, and then for the answer.
func sized(read func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// attributeError has no Unwrap, so that [systemError] prints the attribute's name.
func attributeError(name string, err error) error {
	return errors.New("its attribute " + name + " cannot be kept: " + err.Error())
}
