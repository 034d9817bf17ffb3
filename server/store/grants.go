package store

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// Grants returns the approvals for a whole session that were given since a
// time, and not revoked. The newest is first.
func (s *Store) Grants(ctx context.Context, tenant string, since time.Time) ([]api.Approval, error) {
	return list(s.reader(ctx), approvalFields, `SELECT `+approvalColumns+` FROM approvals a
		WHERE resolved_at >= $2 AND tenant = $1 AND for_session AND revoked_at = 0 ORDER BY resolved_at DESC LIMIT $3`, tenant, since, api.MaxLimit)
}

// Revoke ends an approval for a whole session, and any other for the same
// request. It reports whether one was in force.
func (tx *Tx) Revoke(id string) (bool, error) {
	revoked, err := list(tx.querier, column[string], `UPDATE approvals SET revoked_at = $3
		WHERE tenant = $1 AND for_session AND revoked_at = 0 AND id IN (
			SELECT same.approval FROM claims own CROSS JOIN claims same WHERE own.approval = $2 AND same.fingerprint = own.fingerprint)
		RETURNING id`, tx.tenant, id, tx.Now)
	tx.publish(Event{Kind: ApprovalChanged, ID: id})
	return len(revoked) > 0, err
}
