package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// BackupSuffix ends the name of the copy that is kept of a file before Vanzik's first edit.
const BackupSuffix = ".vanzik-backup"

// File is a settings file that is being edited in memory.
type File struct {
	Place
	// Notes are things that the user should know about the edit.
	Notes []string
	// Warnings are those that they may have to act on.
	Warnings []string

	session *Session
	read    settingsedit.File
	doc     *settingsedit.Document
	record  record
	undo    undo
	// recordKey is the path that the file is remembered by.
	recordKey string
	// fresh is true when the file held nothing that Vanzik is known to have added.
	fresh bool
	// wanted holds what was put into the file, to be printed if that is refused.
	wanted []agents.Entry

	// relabels is true while a hook is rewritten even if only its label differs.
	relabels bool

	// original is the file's top level before any edit.
	original settingsedit.Value
	// gainedValues is true once something other than a hook was put into the file.
	gainedValues bool
	// madeElsewhere is true when a lock file says that the file was created for values that have now gone.
	madeElsewhere bool
}

func (s *Session) load(place Place) (*File, error) {
	read, err := settingsedit.Read(place.Path)
	if err != nil {
		return nil, err
	}
	doc, err := feature.Parse(place.Path, read.Data)
	if err != nil {
		return nil, err
	}
	f := &File{Place: place, session: s, read: read, doc: doc, recordKey: s.recordKey(place)}
	f.record = s.records[f.recordKey]
	if f.record.Undo != nil {
		f.undo = *f.record.Undo
		f.undo.Wrapped = f.record.isWrapped()
	}
	f.original, _ = doc.Get(nil)
	f.fresh = f.record.Undo == nil || !f.holdsOurs()
	if f.fresh {
		// What was remembered is of an entry that has gone, or that a killed run never wrote.
		dirs := f.undo.Dirs
		f.undo = undo{Created: !read.Exists, BehindLink: !read.Exists && paths.Exists(place.Path), Others: f.others()}
		if !read.Exists {
			f.undo.Dirs = dirs
		}
	}
	doc.Ledger = f.undo.Ledger
	return f, nil
}

// recordKey returns the path that a file was first written by, which links can make another than the place's.
func (s *Session) recordKey(place Place) string {
	if s.records[place.Path].Undo == nil {
		for _, known := range s.Remembered() {
			if known.Agent.Info().ID == place.Agent.Info().ID && sameFile(known.Path, place.Path) {
				return known.Path
			}
		}
	}
	return place.Path
}

// Hooks lists the file's hooks, as it stands after the edits so far.
func (f *File) Hooks() []Found {
	return Find(f.doc, f.Agent, f.session.Program.Path, f.session.Program.Chosen, f.record.Program)
}

// Ours returns the file's first hook of one of Vanzik's kinds.
func (f *File) Ours(kind feature.Kind) (Found, bool) {
	hooks := f.Hooks()
	if i := slices.IndexFunc(hooks, func(h Found) bool { return h.Kind == kind }); i >= 0 {
		return hooks[i], true
	}
	return Found{}, false
}

// Changed reports whether the edits so far change the file.
func (f *File) Changed() bool { return !bytes.Equal(f.doc.Bytes(), f.read.Data) }

// Gained reports whether a hook was put into the file, rather than only taken out.
func (f *File) Gained() bool { return len(f.wanted) > 0 }

func (f *File) addedByUs(h Found) bool { return h.Kind != "" || slices.Contains(f.undo.Added, h.Key) }

func (f *File) holdsOurs() bool {
	return f.undo.Wrapped || f.holdsValues() || slices.ContainsFunc(f.Hooks(), f.addedByUs)
}

func (f *File) others() int { return len(slices.DeleteFunc(f.Hooks(), f.addedByUs)) }

func (f *File) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

func (f *File) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Warnings, text) {
		f.Warnings = append(f.Warnings, text)
	}
}

// finish returns what is to become of the file, and what to remember of it.
func (f *File) finish() (settingsedit.Change, record) {
	r := f.record
	r.Undo = nil
	if f.recordKey == f.Path {
		r.Agent, r.Scope, r.Project = f.Agent.Info().ID, f.Scope, f.Project
	}
	if !f.holdsOurs() {
		return f.handBack(), r
	}

	change := settingsedit.Change{File: f.read, New: f.doc.Bytes()}
	u := f.undo
	u.Ledger, u.Ours = f.doc.Ledger, map[feature.Kind][]string{}
	for _, h := range f.Hooks() {
		if h.Kind != "" {
			u.Ours[h.Kind] = h.Args
		}
	}
	if !f.read.Exists {
		u.Dirs = slices.Compact(slices.Sorted(slices.Values(append(f.session.madeDirs(change), u.Dirs...))))
		if f.gainedValues && f.other && f.Scope != agents.Project && f.Scope != agents.Managed {
			change.Mode = 0o600 // Agents keep credentials beside their servers.
		}
	}
	if f.needsBackup() {
		change.Backup = f.Path + BackupSuffix
		r.Backup = change.Backup
	}
	if f.Gained() {
		r.Program = f.program()
	}
	r.Undo = &u
	return change, r
}

// handBack returns what is to become of a file that holds nothing of Vanzik's any more.
func (f *File) handBack() settingsedit.Change {
	change := settingsedit.Change{File: f.read, New: f.doc.Bytes()}
	// A file of Vanzik's own name is ours even where nothing was remembered.
	ownFile := f.fresh && f.Changed() && filepath.Base(f.Path) == "vanzik.json" && f.bare()
	emptied := f.undo.Created && f.doc.IsEmpty() && len(f.doc.Comments()) == 0
	// The user has since moved such a file, as into their dotfiles. Some agents choke on an empty one.
	moved := emptied && f.read.Exists && isLink(f.recordKey) && !f.undo.BehindLink
	switch {
	case moved && strings.HasSuffix(f.Path, ".toml"):
		change.New = []byte{}
	case moved && f.Agent.Layout().Versioned:
		change.New = []byte(`{"version": 1}` + "\n")
	case moved:
		change.New = []byte("{}\n")
	case emptied || ownFile || f.isLeftOver():
		change.Remove, change.New, change.RemoveDirs = true, nil, f.undo.Dirs
	}
	return change
}

// needsBackup reports whether the edits are the first to put something into a file that exists.
func (f *File) needsBackup() bool {
	if !f.fresh || !f.read.Exists || !f.Changed() || !f.gainedAnything() {
		return false
	}
	// An entry that was added by hand is not the first, so an earlier backup stays.
	before, err := feature.Parse(f.Path, f.read.Data)
	hadEntry := err == nil && slices.ContainsFunc(Find(before, f.Agent), f.addedByUs)
	return !hadEntry || !paths.Exists(f.Path+BackupSuffix)
}

func (f *File) gainedAnything() bool { return f.Gained() || f.gainedValues }

// isLeftOver reports whether a file that a teammate's run created holds nothing any more.
func (f *File) isLeftOver() bool {
	top, _ := f.doc.Get(nil)
	return f.madeElsewhere && len(top.Keys()) == 0 && len(f.doc.Comments()) == 0 && !isLink(f.Path)
}

// bare reports whether the file holds nothing but its version.
func (f *File) bare() bool {
	top, _ := f.doc.Get(nil)
	return len(f.doc.Comments()) == 0 && !slices.ContainsFunc(top.Keys(), func(key string) bool { return key != "version" })
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
