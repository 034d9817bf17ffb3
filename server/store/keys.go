package store

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

const selectKeys = `SELECT name, tenant, role, created_at, revoked_at, expires_at, person, host, unconfirmed FROM keys WHERE `

func keyFields(k *api.Key) []any {
	return []any{&k.Name, &k.TenantID, &k.Role, micros{&k.CreatedAt}, micros{&k.RevokedAt}, micros{&k.ExpiresAt}, &k.Person, &k.Host, &k.Unconfirmed}
}

// Keys returns a tenant's keys, the revoked ones too.
func (s *Store) Keys(ctx context.Context, tenant string) ([]api.Key, error) {
	return list(s.reader(ctx), keyFields, selectKeys+`tenant = $1 ORDER BY name`, tenant)
}

// Key returns the key with that hash, unless it is revoked or has expired.
func (s *Store) Key(ctx context.Context, hash string) (api.Key, error) {
	return one(s.reader(ctx), keyFields, selectKeys+`hash = $1 AND revoked_at = 0 AND (expires_at = 0 OR expires_at > $2)`, hash, time.Now())
}

// Holder returns the key with that hash, whether or not it is still valid. A
// sign-in comes as a key without a name.
func (s *Store) Holder(ctx context.Context, hash string) (api.Key, error) {
	return one(s.reader(ctx), keyFields,
		selectKeys+`hash = $1 UNION ALL SELECT '', tenant, role, 0, 0, expires_at, person, '', FALSE FROM sign_ins WHERE hash = $1`, hash)
}

// AddKey is [Tx.AddKey] in a transaction of its own.
func (s *Store) AddKey(k api.Key, hash string) error {
	return s.Write(k.TenantID, func(tx *Tx) error { return tx.AddKey(k, hash) })
}

// AddKey returns ErrConflict if the tenant has or had a key of that name.
func (tx *Tx) AddKey(k api.Key, hash string) error {
	_, err := one(tx.querier, column[string], `INSERT INTO keys (tenant, name, role, hash, created_at, expires_at, person, host, unconfirmed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING name`,
		tx.tenant, k.Name, string(k.Role), hash, k.CreatedAt, k.ExpiresAt, k.Person, k.Host, k.Unconfirmed)
	return taken(err)
}

// Key returns the tenant's key of that name.
func (tx *Tx) Key(name string) (api.Key, error) {
	return one(tx.querier, keyFields, selectKeys+`tenant = $1 AND name = $2`, tx.tenant, name)
}

// RevokeKey is [Tx.RevokeKey] in a transaction of its own, and returns the key.
func (s *Store) RevokeKey(tenant, name string) (key api.Key, err error) {
	err = s.Write(tenant, func(tx *Tx) (err error) {
		if err := tx.RevokeKey(name); err != nil {
			return err
		}
		key, err = tx.Key(name)
		return err
	})
	return key, err
}

// RevokeKey ends a key's use on every replica.
func (tx *Tx) RevokeKey(name string) error {
	tx.publish(Event{Kind: AccessChanged})
	return tx.exec(`UPDATE keys SET revoked_at = $3 WHERE tenant = $1 AND name = $2 AND revoked_at = 0`, tx.tenant, name, tx.Now)
}

// ConfirmKey says whom a key belongs to, on every replica.
func (tx *Tx) ConfirmKey(name, person string) error {
	tx.publish(Event{Kind: AccessChanged})
	return tx.exec(`UPDATE keys SET person = $3, unconfirmed = FALSE WHERE tenant = $1 AND name = $2`, tx.tenant, name, person)
}

// AddSignIn lets tokens that refer to hash act as a person, until it expires.
func (tx *Tx) AddSignIn(hash, person string, role api.Role, expires time.Time) error {
	if err := tx.exec(`DELETE FROM sign_ins WHERE tenant = $1 AND expires_at < $2`, tx.tenant, tx.Now); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO sign_ins VALUES ($1, $2, $3, $4, $5)`, hash, tx.tenant, person, string(role), expires)
}

// AddToken lets a token stand in for a key until it expires. Both are given as hashes.
func (s *Store) AddToken(token, key string, expires time.Time) error {
	return s.Write(api.LocalTenant, func(tx *Tx) error {
		return tx.exec(`INSERT INTO tokens VALUES ($1, $2, $3)`, token, key, expires)
	})
}

// Token returns the key that a token stands in for.
func (s *Store) Token(ctx context.Context, token string) (key string, err error) {
	return one(s.reader(ctx), column[string], `SELECT key_hash FROM tokens WHERE hash = $1 AND expires_at > $2`, token, time.Now())
}

// TakeToken is [Store.Token], and ends the token.
func (s *Store) TakeToken(token string) (key string, err error) {
	err = s.Write(api.LocalTenant, func(tx *Tx) (err error) {
		key, err = one(tx.querier, column[string], `DELETE FROM tokens WHERE hash = $1 AND expires_at > $2 RETURNING key_hash`, token, tx.Now)
		return err
	})
	return key, err
}

// KeysOf returns the names of a person's keys.
func (s *Store) KeysOf(ctx context.Context, tenant, person string) ([]string, error) {
	return list(s.reader(ctx), column[string], `SELECT name FROM keys WHERE tenant = $1 AND person = $2`, tenant, person)
}
