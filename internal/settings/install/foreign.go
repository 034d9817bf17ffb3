package install

import (
	"maps"
	"slices"

	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// Wrap lets edit put the gateway in front of servers in any client's file, or
// take it away. wrapped tells whether a document has such a server. While it
// does, the file is among [Session.Wrapped].
func (s *Session) Wrap(file settingsedit.File, wrapped func(*settingsedit.Document) bool, edit func(*settingsedit.Document) error) error {
	// A file that holds other things of Vanzik's has one ledger for them all.
	known := s.Remembered()
	if i := slices.IndexFunc(known, func(p Place) bool { return sameFile(p.Path, file.Path) }); i >= 0 {
		f, err := s.File(known[i])
		if err != nil {
			return err
		}
		err = edit(f.doc)
		f.undo.Wrapped = wrapped(f.doc)
		if f.undo.Wrapped && f.Changed() {
			f.gainedValues, s.needsProgram = true, true
		}
		return err
	}

	doc, err := feature.Parse(file.Path, file.Data)
	if err != nil {
		return err
	}
	old, first := s.records[file.Path], !wrapped(doc)
	if !first && old.Undo != nil {
		doc.Ledger = old.Undo.Ledger
	}
	if err := edit(doc); err != nil {
		return err
	}
	change := settingsedit.Change{File: file, New: doc.Bytes()}
	r := record{Backup: old.Backup}
	if wrapped(doc) {
		r.Undo, s.needsProgram = &undo{Ledger: doc.Ledger}, true
		if first {
			change.Backup = file.Path + BackupSuffix
			r.Backup = change.Backup
		}
	}
	s.setOther(other{change, &r})
	return nil
}

// Wrapped lists the files that [Session.Wrap] left with the gateway in them.
func (s *Session) Wrapped() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.records)), func(path string) bool { return !s.records[path].isWrapped() })
}

// isWrapped knows that wrapping is the only reason to remember a file that is no agent's and no companion.
func (r record) isWrapped() bool {
	isForeign := r.Agent == "" && r.Companion == nil
	return r.Undo != nil && (r.Undo.Wrapped || isForeign)
}
