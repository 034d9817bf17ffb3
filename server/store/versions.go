package store

import (
	"context"

	"github.com/vanzik/vanzik/server/api"
)

// Version is an entry of a tenant's history of policies.
type Version struct {
	api.PolicyVersion
	// Shared marks a text of the server's own policy file.
	Shared bool
	// Replaces is the version that the file had when a request changed it.
	Replaces string
}

const versionColumns = `SELECT number, version, author, created_at, note, shared, replaces`

func (v *Version) fields() []any {
	return []any{&v.Number, &v.Version, &v.By, micros{&v.CreatedAt}, &v.Note, &v.Shared, &v.Replaces, &v.Text}
}

// Versions returns a tenant's history without its texts, newest first.
func (s *Store) Versions(ctx context.Context, tenant string) ([]Version, error) {
	return list(s.reader(ctx), (*Version).fields, versionColumns+`, '' FROM policy_versions WHERE tenant = $1 ORDER BY number DESC`, tenant)
}

// Version returns one entry, with its text.
func (s *Store) Version(ctx context.Context, tenant string, number int64) (Version, error) {
	return one(s.reader(ctx), (*Version).fields, versionColumns+`, policy FROM policy_versions WHERE tenant = $1 AND number = $2`, tenant, number)
}

// NewestVersion returns the last entry of the tenant's history, or the zero Version.
func (tx *Tx) NewestVersion() (Version, error) {
	return optional(one(tx.querier, (*Version).fields,
		versionColumns+`, policy FROM policy_versions WHERE tenant = $1 ORDER BY number DESC LIMIT 1`, tx.tenant))
}

// AddVersion adds an entry, and tells every replica.
func (tx *Tx) AddVersion(v Version) error {
	tx.publish(Event{Kind: PolicyChanged})
	return tx.exec(`INSERT INTO policy_versions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		tx.tenant, v.Number, v.Version, v.By, v.CreatedAt, v.Note, v.Shared, v.Replaces, v.Text)
}

// Policy returns the tenant's own policy, or "" if it follows the server's.
func (tx *Tx) Policy() (string, error) {
	return one(tx.querier, column[string], `SELECT policy FROM tenants WHERE tenant = $1`, tx.tenant)
}

// SetPolicy replaces the text of the tenant's policy.
func (tx *Tx) SetPolicy(policy string) error {
	tx.publish(Event{Kind: PolicyChanged})
	return tx.exec(`UPDATE tenants SET policy = $2 WHERE tenant = $1`, tx.tenant, policy)
}

// Trial returns the tenant's trial, or the zero one.
func (s *Store) Trial(ctx context.Context, tenant string) (api.Trial, error) {
	fields := func(t *api.Trial) []any { return []any{&t.Version, &t.By, micros{&t.CreatedAt}, &t.Text} }
	return optional(one(s.reader(ctx), fields, `SELECT version, author, created_at, policy FROM trials WHERE tenant = $1`, tenant))
}

// StartTrial replaces the tenant's trial.
func (tx *Tx) StartTrial(t api.Trial) error {
	tx.publish(Event{Kind: PolicyChanged})
	return tx.exec(`INSERT INTO trials VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (tenant) DO UPDATE SET version = $2, author = $3, created_at = $4, policy = $5`, tx.tenant, t.Version, t.By, t.CreatedAt, t.Text)
}

// EndTrial ends the trial of that version. It returns ErrNotFound if another, or none, runs.
func (tx *Tx) EndTrial(version string) error {
	tx.publish(Event{Kind: PolicyChanged})
	_, err := one(tx.querier, column[string], `DELETE FROM trials WHERE tenant = $1 AND version = $2 RETURNING version`, tx.tenant, version)
	return err
}

// SwapRetention notes how long the tenant's records are kept, and returns what was noted before.
func (tx *Tx) SwapRetention(now string) (before string, err error) {
	name := "retention/" + tx.tenant
	before, err = optional(one(tx.querier, column[string], `SELECT value FROM settings WHERE name = $1`, name))
	if err != nil || before == now {
		return before, err
	}
	return before, tx.exec(`INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, now)
}
