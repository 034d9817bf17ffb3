package store

import (
	"context"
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
		return []any{&l.Key, &l.Person, &l.Unconfirmed, &l.host, document{&l.Report}, micros{&l.LastSeen}}
	}
	rows, err := list(s.reader(ctx), fields, `SELECT k.name, k.person, k.unconfirmed, k.host, coalesce(l.report, '{}'), coalesce(l.seen_at, 0)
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
