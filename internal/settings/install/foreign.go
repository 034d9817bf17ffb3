package install

import "github.com/vanzik/vanzik/settingsedit"

// Edit adds a change to a file that names Vanzik's program but holds no hooks,
// such as a list of MCP servers. The first edit makes a backup. While the file
// is in use, its ledger is remembered for [Session.Ledgers].
func (s *Session) Edit(file settingsedit.File, doc *settingsedit.Document, first, inUse bool) {
	change := settingsedit.Change{File: file, New: doc.Bytes()}
	r := record{Backup: s.records[file.Path].Backup}
	if inUse {
		r.Undo, s.needsProgram = &undo{Ledger: doc.Ledger}, true
		if first {
			change.Backup = file.Path + BackupSuffix
			r.Backup = change.Backup
		}
	}
	s.setOther(other{change, &r})
}

// Ledgers returns the ledgers of the files that [Session.Edit] left in use, by path.
func (s *Session) Ledgers() map[string]settingsedit.Ledger {
	ledgers := map[string]settingsedit.Ledger{}
	for path, r := range s.records {
		if r.Agent == "" && r.Companion == nil && r.Undo != nil {
			ledgers[path] = r.Undo.Ledger
		}
	}
	return ledgers
}
