package settingsedit

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
)

// A Change is what should become of one file.
type Change struct {
	File   File   // from [Read]
	New    []byte // the new content
	Remove bool   // delete the file instead; a link to it stays

	// Backup, if set, is the path at which the old content is kept, with the
	// file's mode, owner and access list. It replaces an earlier backup. None is made of a
	// file that does not exist or does not change.
	Backup string
	// Mode is for a file that does not exist yet. The default is 0644, less the umask.
	Mode fs.FileMode
	// RemoveDirs are folders to delete afterwards if they are empty: those that
	// [Change.NewDirs] listed when the file was created.
	RemoveDirs []string
}

// Changed reports whether applying c would write or delete the file.
func (c Change) Changed() bool {
	if c.Remove {
		return c.File.Exists
	}
	return !c.File.Exists || !bytes.Equal(c.File.Data, c.New)
}

// NewDirs returns the folders that applying c would create for the file, outermost first.
func (c Change) NewDirs() []string {
	if c.Remove {
		return nil
	}
	missing, _ := c.File.missingDirs()
	return missing
}

// A Plan is a set of changes that are made together, or not at all.
type Plan []Change

// Changed reports whether applying p would write or delete any file.
func (p Plan) Changed() bool {
	return slices.ContainsFunc(p, Change.Changed)
}

// Check returns the error that [Plan.Apply] would refuse the plan with, such as
// [ErrReadOnly], and writes nothing. Files that do not change are not checked.
func (p Plan) Check() error {
	_, err := p.writes()
	return err
}

// Apply makes the changes, in order. It locks the files' folders, stages and syncs all new
// content beside its target, and then renames each file into place, having made
// sure that it is still as it was read ([ErrChanged]). If a step fails, the
// files that were already replaced get their old content back.
//
// If the process is killed, each file is whole, old or new. The next Apply for
// the same files removes the temporary ones, even if it has nothing to change.
func (p Plan) Apply() error { return newWriter().apply(p) }

// writes checks the plan and lists its steps: backups first.
func (p Plan) writes() ([]*write, error) {
	var backups, files []*write
	for _, c := range p {
		if c.File.Target == "" {
			return nil, errors.New("settingsedit: a Change needs a File from Read")
		}
		if !c.Changed() {
			continue
		}
		if err := c.File.writable(); err != nil {
			return nil, err
		}
		files = append(files, &write{file: c.File, data: c.New, remove: c.Remove, like: c.File, mode: c.Mode})
		if c.Backup == "" || !c.File.Exists {
			continue
		}
		backup, err := readBackup(c.Backup)
		if err != nil {
			return nil, err
		}
		backups = append(backups, &write{file: backup, data: c.File.Data, like: c.File})
	}

	var writes []*write
	byTarget := map[string]*write{}
	for _, w := range slices.Concat(backups, files) {
		if twin := byTarget[w.file.Target]; twin == nil {
			byTarget[w.file.Target] = w
			writes = append(writes, w)
		} else if twin.remove != w.remove || !bytes.Equal(twin.data, w.data) {
			return nil, fileError(w.file.Path, ErrChanged, "this is the same file as %s, and the two changes to it differ; make them one at a time", twin.file.Path)
		}
	}
	return writes, nil
}

func readBackup(path string) (File, error) {
	// Following a link here would let whoever made it choose a file to overwrite.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return File{}, fileError(path, ErrNotRegular, "a symbolic link is in the place of the backup; remove it")
	}
	backup, err := Read(path)
	if err != nil {
		return File{}, err
	}
	return backup, backup.writable()
}
