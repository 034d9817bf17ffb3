package settingsedit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is a settings file as it was when [Read] read it.
type File struct {
	Path   string      // as given to Read
	Target string      // absolute, with every symbolic link resolved: the file that is written
	Exists bool        // false if Target is missing, as it is behind a dangling link
	Data   []byte      // nil if it is missing
	Mode   fs.FileMode // zero if it is missing

	info fs.FileInfo
}

// Read reads the file at path, following symbolic links. A missing file is not
// an error. Anything but a regular file is refused without being opened.
func Read(path string) (File, error) {
	f := File{Path: path}
	var err error
	if f.Target, err = resolve(path); err != nil {
		return File{}, systemError(path, "cannot read the file", err)
	}
	f.info, err = os.Stat(f.Target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return File{}, systemError(path, "cannot read the file", err)
	case f.info.IsDir():
		return File{}, fileError(path, ErrNotRegular, "this is a folder, not a file")
	case !f.info.Mode().IsRegular():
		return File{}, fileError(path, ErrNotRegular, "this is a pipe, socket or device, not a regular file")
	case f.info.Size() > MaxSize:
		return File{}, tooLarge(path)
	}
	if f.Data, err = readLimited(f.Target); err != nil {
		return File{}, systemError(path, "cannot read the file", err)
	}
	if len(f.Data) > MaxSize {
		return File{}, tooLarge(path)
	}
	f.Exists, f.Mode = true, f.info.Mode()
	return f, nil
}

func readLimited(path string) ([]byte, error) {
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, MaxSize+1))
}

// resolve is [filepath.EvalSymlinks] for a path whose end need not exist.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	const maxLinks = 255
	missing := ""
	for links := 0; links < maxLinks; {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(resolved, missing), err
		}
		// Paths are not cleaned here: ".." after a link is not the link's folder.
		dir, base := filepath.Split(path)
		if link, linkErr := os.Readlink(path); linkErr == nil {
			if links++; !filepath.IsAbs(link) {
				link = dir + link
			}
			path = link
			continue
		}
		if len(dir) > len(filepath.VolumeName(dir))+1 {
			dir = dir[:len(dir)-1]
		}
		if dir == path {
			return "", err
		}
		path, missing = dir, filepath.Join(base, missing)
	}
	return "", errors.New("too many links")
}

// unchanged returns an error if reading the file again gives something else.
func (f File) unchanged() error {
	now, err := Read(f.Path)
	if err != nil {
		return err
	}
	if now.Target != f.Target || now.Exists != f.Exists || now.Mode != f.Mode || !bytes.Equal(now.Data, f.Data) {
		return fileError(f.Path, ErrChanged, "another program changed the file after it was read; try again")
	}
	return nil
}

// missingDirs returns the folders above the file that do not exist, outermost
// first, and the nearest one that does.
func (f File) missingDirs() (missing []string, existing string) {
	dir := filepath.Dir(f.Target)
	for dir != filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing, dir = append([]string{dir}, missing...), filepath.Dir(dir)
	}
	return missing, dir
}

// writable returns the reason why the file cannot be replaced, if there is one.
// Missing write bits count even for root: they are how people mark a file as
// managed by something else.
func (f File) writable() error {
	if f.Exists {
		if f.Mode&0o222 == 0 || !canWrite(f.Target) {
			return fileError(f.Path, ErrReadOnly, "the file is read-only")
		}
		if err := replaceable(f); err != nil {
			return err
		}
	}
	_, dir := f.missingDirs()
	info, err := os.Stat(dir)
	if err != nil {
		return systemError(f.Path, "cannot read its folder", err)
	}
	if !canWriteDir(dir, info) {
		return fileError(f.Path, ErrReadOnly, "the folder %s is read-only", dir)
	}
	return nil
}

// systemError keeps the system's error as the cause, and leaves the name of a temporary file out of the message.
func systemError(path, doing string, err error) error {
	reason := err
	if inner := errors.Unwrap(err); inner != nil {
		reason = inner
	}
	return fileError(path, err, "%s: %v", doing, reason)
}

func hardLinked(f File) error {
	return fileError(f.Path, ErrHardLink, "the file has other hard links, which would keep the old content; use a symbolic link instead")
}

// mounted refuses to write in place, which a kill or a full disk would leave half done.
func mounted(f File) error {
	return fileError(f.Path, ErrMounted, "the file is a bind mount, so it cannot be replaced; mount its folder instead, or change it where it comes from")
}
