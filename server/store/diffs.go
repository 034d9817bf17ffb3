package store

import "github.com/vanzik/vanzik/server/api"

// A held write's diff lasts only until its approval ends. Replicas share it
// through the database. A lone server keeps it in memory, since a SQLite file
// would go on holding the bytes in its free pages and its write-ahead log.

// SetDiff gives a pending approval its diff.
func (tx *Tx) SetDiff(id, diff string) error {
	tx.publish(Event{Kind: ApprovalChanged, ID: id})
	if tx.s.relay == nil {
		tx.s.diffs.Store(id, diff)
		return nil
	}
	return tx.exec(`UPDATE approvals SET diff = $2 WHERE id = $1 AND resolved_at = 0`, id, diff)
}

func (s *Store) addDiff(a *api.Approval) {
	if diff, ok := s.diffs.Load(a.ID); ok {
		a.Diff, _ = diff.(string)
	}
}
