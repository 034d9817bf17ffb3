package store

import (
	"context"
	"errors"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// Laptops returns the tenant's hook keys that are not revoked, each with its last report.
func (s *Store) Laptops(ctx context.Context, tenant string) ([]api.Laptop, error) {
	type keyed struct {
		api.Laptop
		host string
	}
	fields := func(l *keyed) []any {
		return []any{&l.Key, &l.Person, &l.host, document{&l.Report}, micros{&l.LastSeen}}
	}
	rows, err := list(s.reader(ctx), fields, `SELECT k.name, k.person, k.host, coalesce(l.report, '{}'), coalesce(l.seen_at, 0)
		FROM keys k LEFT JOIN laptops l ON l.tenant = k.tenant AND l.key_name = k.name
		WHERE k.tenant = $1 AND k.role = $2 AND k.revoked_at = 0 ORDER BY k.name`, tenant, string(api.RoleHook))
	laptops := make([]api.Laptop, len(rows))
	for i, row := range rows {
		laptops[i] = row.Laptop
		if row.Host == "" {
			laptops[i].Host = row.host
		}
	}
	return laptops, err
}

// SaveReport notes that a key's laptop was heard from now, and what it said.
func (tx *Tx) SaveReport(key string, report api.Report) error {
	return tx.exec(`INSERT INTO laptops VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, key_name) DO UPDATE SET report = $3, seen_at = $4`, tx.tenant, key, encode(report), tx.Now)
}

// SaveSightings notes when keys were last used, and keeps their reports.
func (tx *Tx) SaveSightings(seen map[string]time.Time) error {
	var rows [][]any
	for key, at := range seen {
		rows = append(rows, []any{tx.tenant, key, "{}", at})
	}
	return tx.insert(`INSERT INTO laptops`, rows,
		`ON CONFLICT (tenant, key_name) DO UPDATE SET seen_at = excluded.seen_at WHERE laptops.seen_at < excluded.seen_at`)
}

// Advance moves the mark of how far a laptop's log has arrived, if it stands at
// after or there is none. A laptop with a new key goes on from its old key's
// mark, which no other key can move.
func (tx *Tx) Advance(key, log string, after, through int64) (api.Receipt, error) {
	accepted := api.Receipt{Accepted: true, Through: through}
	_, err := one(tx.querier, column[int64], `UPDATE uploads SET seq = $5
		WHERE tenant = $1 AND log = $2 AND key_name = $3 AND seq = $4 RETURNING seq`, tx.tenant, log, key, after, through)
	if !errors.Is(err, ErrNotFound) {
		return accepted, err
	}
	mark, err := one(tx.querier, column[int64],
		`SELECT seq FROM uploads WHERE tenant = $1 AND log = $2 ORDER BY key_name = $3 DESC, seq DESC LIMIT 1`, tx.tenant, log, key)
	if errors.Is(err, ErrNotFound) {
		mark, err = after, nil
	}
	if err != nil || mark != after {
		return api.Receipt{Through: mark}, err
	}
	return accepted, tx.exec(`INSERT INTO uploads VALUES ($1, $2, $3, $4)`, tx.tenant, log, key, through)
}
