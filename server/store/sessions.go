package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/server/api"
)

// descendants defines family: session $2 of tenant $1, and its children at any depth.
const descendants = `WITH RECURSIVE family (id) AS (
	SELECT CAST($2 AS TEXT) UNION SELECT s.id FROM family CROSS JOIN sessions s WHERE s.tenant = $1 AND s.parent = family.id)`

const selectSessions = ` SELECT s.id, parent, agent_id, cwd, first_at, last_at, spent / 1e6, allowed, held, denied`

func sessionFields(v *api.Session) []any {
	return []any{&v.ID, &v.Parent, &v.AgentID, &v.Cwd, micros{&v.First}, micros{&v.Last}, &v.Cost, &v.Allowed, &v.Held, &v.Denied}
}

// Sessions returns a tenant's most recently active sessions or, if root is not
// empty, that session and its children at any depth.
func (s *Store) Sessions(ctx context.Context, tenant, root string, limit int64) ([]api.Session, error) {
	return s.FindSessions(ctx, tenant, api.Filter{SessionID: root, Limit: limit})
}

// FindSessions is [Store.Sessions] with a filter's SessionID as the root, and
// its Search, Limit and Offset. A family is whole unless there is a limit.
func (s *Store) FindSessions(ctx context.Context, tenant string, f api.Filter) ([]api.Session, error) {
	if _, err := s.index(ctx, tenant, 1); err != nil {
		return nil, err
	}
	if f.SessionID != "" {
		return list(s.reader(ctx), sessionFields, descendants+selectSessions+` FROM family CROSS JOIN sessions s
			WHERE tenant = $1 AND s.id = family.id ORDER BY first_at, s.id LIMIT $3 OFFSET $4`, tenant, f.SessionID, cmp.Or(f.Limit, maxSeq), f.Offset)
	}
	args := []any{tenant, min(cmp.Or(f.Limit, api.DefaultLimit), api.MaxLimit), f.Offset}
	found := "TRUE"
	if search := strings.TrimSpace(f.Search); search != "" {
		var err error
		if found, args, err = s.sessionSearch(ctx, tenant, search, args); err != nil {
			return nil, err
		}
	}
	return list(s.reader(ctx), sessionFields,
		selectSessions+` FROM sessions s WHERE tenant = $1 AND (`+found+`) ORDER BY last_at DESC, s.id LIMIT $2 OFFSET $3`, args...)
}

const searchedRecords = 250

// sessionSearch returns a condition, and args with its own added. A session is
// found by parts of its id, agent and folder, or as the session of one of the
// newest records that the same search finds.
func (s *Store) sessionSearch(ctx context.Context, tenant, search string, args []any) (string, []any, error) {
	param := func(value string) string {
		args = append(args, value)
		return fmt.Sprintf("$%d", len(args))
	}
	literal := strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)
	parts := strings.Fields(search)
	parts = parts[:min(len(parts), maxSearchWords)]
	for i, part := range parts {
		parts[i] = `lower(s.id || ' ' || agent_id || ' ' || cwd) LIKE lower(` + param("%"+literal.Replace(part)+"%") + `) ESCAPE '!'`
	}
	condition := strings.Join(parts, " AND ")

	records, err := s.Records(ctx, tenant, api.Filter{Search: search, Limit: searchedRecords})
	var ids []string
	for _, r := range records {
		ids = append(ids, r.SessionID)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for i, id := range ids {
		ids[i] = param(id)
	}
	if len(ids) > 0 {
		condition += " OR s.id IN (" + strings.Join(ids, ", ") + ")"
	}
	return condition, args, err
}
