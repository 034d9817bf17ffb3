package store

import (
	"context"

	"github.com/vanzik/vanzik/server/api"
)

const selectInvites = `SELECT id, tenant, person, uses, used, created_by, created_at, expires_at, revoked_at FROM invites WHERE `

func inviteFields(i *api.Invite) []any {
	return []any{&i.ID, &i.TenantID, &i.Person, &i.Uses, &i.Used, &i.CreatedBy, micros{&i.CreatedAt}, micros{&i.ExpiresAt}, micros{&i.RevokedAt}}
}

// Invites returns a tenant's invites, oldest first.
func (s *Store) Invites(ctx context.Context, tenant string) ([]api.Invite, error) {
	return list(s.reader(ctx), inviteFields, selectInvites+`tenant = $1 ORDER BY created_at, id`, tenant)
}

// Invite returns the invite whose token has that hash, in any tenant.
func (s *Store) Invite(ctx context.Context, hash string) (api.Invite, error) {
	return one(s.reader(ctx), inviteFields, selectInvites+`hash = $1`, hash)
}

// Invite returns one of the tenant's invites.
func (tx *Tx) Invite(id string) (api.Invite, error) {
	return one(tx.querier, inviteFields, selectInvites+`tenant = $1 AND id = $2`, tx.tenant, id)
}

// AddInvite adds an unused invite.
func (tx *Tx) AddInvite(i api.Invite, hash string) error {
	return tx.exec(`INSERT INTO invites VALUES ($1, $2, $3, $4, $5, 0, $6, $7, $8, 0)`,
		tx.tenant, i.ID, hash, i.Person, i.Uses, i.CreatedBy, i.CreatedAt, i.ExpiresAt)
}

// UpdateInvite stores how often an invite was used, and when it was revoked.
func (tx *Tx) UpdateInvite(i api.Invite) error {
	return tx.exec(`UPDATE invites SET used = $3, revoked_at = $4 WHERE tenant = $1 AND id = $2`, tx.tenant, i.ID, i.Used, i.RevokedAt)
}
