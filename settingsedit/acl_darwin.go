package settingsedit

import (
	"bytes"
	"encoding/binary"
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// checkAccessList refuses a new file whose access control list is not the old
// one's. macOS keeps that list outside the extended attributes, so it is not copied.
func checkAccessList(to, from string) error {
	if !bytes.Equal(accessEntries(to), accessEntries(from)) {
		return errors.New("its access control list would change; compare it with its folder's with `ls -led`, or make the change by hand")
	}
	return nil
}

// accessEntries returns a file's list as the kernel stores it, or nil if it has or can have none.
func accessEntries(path string) []byte {
	name, err := syscall.BytePtrFromString(path)
	if err != nil {
		return nil
	}
	request := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	answer := make([]byte, 4096) // The longest list has 128 entries of 24 bytes.
	_, _, errno := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(name)),
		uintptr(unsafe.Pointer(&request)), uintptr(unsafe.Pointer(&answer[0])), uintptr(len(answer)), 0, 0)
	// The answer is its own length, then the offset and length of a kauth_filesec, whose entries follow a header.
	const reference, header = 4, 44
	start := reference + int(binary.NativeEndian.Uint32(answer[reference:]))
	end := start + int(binary.NativeEndian.Uint32(answer[reference+4:]))
	if errno != 0 || end > len(answer) || end <= start+header {
		return nil
	}
	return answer[start+header : end]
}
