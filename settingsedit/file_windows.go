package settingsedit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

func canWrite(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return !os.IsPermission(err)
	}
	_ = f.Close()
	return true
}

// canWriteDir is always true: Windows ignores a folder's read-only attribute,
// and its access list is checked when the new content is staged.
func canWriteDir(string, fs.FileInfo) bool { return true }

// replaceable refuses a file that would not be the same file to its users after a rename.
func replaceable(f File) error {
	r, err := os.Open(f.Target)
	if err != nil {
		return f.unchanged()
	}
	defer r.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(r.Fd()), &info) == nil && info.NumberOfLinks > 1 {
		return hardLinked(f)
	}
	return nil
}

// copyOwner does nothing: access is decided by the list that [copyAttributes] copies.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

// copyAttributes gives a new file the access list of the file at from.
func copyAttributes(to *os.File, from string) error {
	descriptor, err := windows.GetNamedSecurityInfo(from, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return nil // The file system has no access lists.
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return nil // Neither has the file.
	}
	control, _, err := descriptor.Control()
	if err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(to.Name(), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION|inheritance, nil, nil, list, nil)
}

// dirLock locks a file in the temporary folder, since Windows cannot lock a folder.
func dirLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), "settingsedit-"+digest([]byte(strings.ToLower(dir)))+".lock"))
}

func cannotLock(error) bool { return false }

func syncDir(string) {}
