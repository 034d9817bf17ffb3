package store

import (
	"context"
	"errors"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

func (s *Store) createLocalTenant(ctx context.Context) error {
	q := s.reader(ctx)
	if err := q.exec(`INSERT INTO tenants VALUES (0, $1, '', $2) ON CONFLICT DO NOTHING`, api.LocalTenant, time.Now()); err != nil {
		return err
	}
	return s.createChain(q, api.LocalTenant, 0)
}

func tenantFields(t *api.Tenant) []any { return []any{&t.ID, &t.Policy, micros{&t.CreatedAt}} }

// Tenants returns all tenants.
func (s *Store) Tenants(ctx context.Context) ([]api.Tenant, error) {
	return list(s.reader(ctx), tenantFields, `SELECT tenant, policy, created_at FROM tenants ORDER BY number`)
}

// Tenant returns one tenant.
func (s *Store) Tenant(ctx context.Context, id string) (api.Tenant, error) {
	return one(s.reader(ctx), tenantFields, `SELECT tenant, policy, created_at FROM tenants WHERE tenant = $1`, id)
}

// AddTenant is [Tx.AddTenant] in a transaction of its own.
func (s *Store) AddTenant(t api.Tenant) error {
	return s.Write(api.LocalTenant, func(tx *Tx) error { return tx.AddTenant(t) })
}

// AddTenant belongs in a transaction of the local tenant. It returns ErrConflict if the id is taken.
func (tx *Tx) AddTenant(t api.Tenant) error {
	number, err := one(tx.querier, column[int64], `INSERT INTO tenants (tenant, policy, created_at) VALUES ($1, $2, $3)
		ON CONFLICT DO NOTHING RETURNING number`, t.ID, t.Policy, t.CreatedAt)
	if err != nil {
		return taken(err)
	}
	tx.events = append(tx.events, Event{Kind: AccessChanged, Tenant: t.ID})
	return tx.s.createChain(tx.querier, t.ID, number)
}

// taken words the failure of an INSERT that does nothing on conflict.
func taken(err error) error {
	if errors.Is(err, ErrNotFound) {
		return ErrConflict
	}
	return err
}

// SetPolicy replaces the text of a tenant's policy.
func (s *Store) SetPolicy(tenant, policy string) error {
	return s.Write(tenant, func(tx *Tx) error { return tx.SetPolicy(policy) })
}

// RemoveTenant removes a tenant with its keys and all its data.
func (s *Store) RemoveTenant(ctx context.Context, tenant string) error {
	// The bulk goes in batches, so that other tenants' checks do not wait.
	if _, err := s.Prune(ctx, tenant, time.Now(), false); err != nil {
		return err
	}
	return s.Write(tenant, func(tx *Tx) error {
		tx.removed = true
		tx.publish(Event{Kind: AccessChanged})
		return nil
	})
}

// erase ends a transaction that removed its tenant.
func (tx *Tx) erase() error {
	tables := []string{
		"tenants", "keys", "chains", "receipts", "counts", "sessions", "rates", "approvals", "claims",
		"invites", "sign_ins", "laptops", "uploads", "policy_versions", "trials",
	}
	for _, table := range tables {
		if err := tx.exec(`DELETE FROM `+table+` WHERE tenant = $1`, tx.tenant); err != nil {
			return err
		}
	}
	return tx.deleteRecords(tx.chain.id(maxSeq))
}
