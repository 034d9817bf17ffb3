package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// summary is what a batch of records adds to audit_terms, counts and sessions.
type summary struct{ terms, counts, sessions [][]any }

type countKey struct {
	span, start    int64
	decision, rule string
}

// counted returns the verdict under which a record is counted, or "" for none.
func counted(r *api.Record) engine.Verdict {
	switch api.OutcomeOf(r) {
	case api.OutcomeAllowed:
		return engine.Allow
	case api.OutcomeHeld:
		return engine.RequireApproval
	case api.OutcomeDenied:
		return engine.Deny
	}
	return ""
}

// summarize returns what rows add to the index.
func (s *Store) summarize(tenant string, rows []row) summary {
	records := make([]*api.Record, len(rows))
	indexed := make([][]any, len(rows))
	for i, stored := range rows {
		records[i] = s.backlog.decode(stored)
		indexed[i] = []any{stored.id, terms(records[i])}
	}
	sum := tally(tenant, records, 1)
	sum.terms = indexed
	return sum
}

// tally counts each record by step: 1 when it is indexed, and -1 when it is removed.
func tally(tenant string, records []*api.Record, step int64) summary {
	var sum summary
	counts := map[countKey]int64{}
	sessions := map[string]*api.Session{}
	for _, r := range records {
		verdict := counted(r)
		if verdict == "" {
			continue
		}
		for _, span := range spans {
			counts[countKey{int64(span.Seconds()), r.Timestamp.Truncate(span).UnixMicro(), string(verdict), r.Result.MatchedRule}] += step
		}
		if r.SessionID == "" {
			continue
		}
		session := cmp.Or(sessions[r.SessionID], &api.Session{AgentID: r.AgentID, First: r.Timestamp})
		sessions[r.SessionID] = session
		session.Parent = cmp.Or(session.Parent, r.Request.ParentSessionID)
		session.Cwd = cmp.Or(session.Cwd, r.Request.Meta[engine.MetaCwd])
		session.First = slices.MinFunc([]time.Time{session.First, r.Timestamp}, time.Time.Compare)
		session.Last = slices.MaxFunc([]time.Time{session.Last, r.Timestamp}, time.Time.Compare)
		count(&session.Counts, verdict, step)
	}
	for k, n := range counts {
		sum.counts = append(sum.counts, []any{tenant, k.span, k.start, k.decision, k.rule, n})
	}
	for id, v := range sessions {
		sum.sessions = append(sum.sessions, []any{tenant, id, v.Parent, v.AgentID, v.Cwd, v.First, v.Last, v.Allowed, v.Held, v.Denied})
	}
	return sum
}

func (sum summary) write(tx *Tx, indexed int64) error {
	if err := tx.insert(`INSERT INTO audit_terms (rowid, terms)`, sum.terms, ""); err != nil {
		return err
	}
	if err := sum.writeCounts(tx); err != nil {
		return err
	}
	return tx.exec(`UPDATE chains SET indexed_seq = $2 WHERE tenant = $1`, tx.tenant, indexed)
}

func (sum summary) writeCounts(tx *Tx) error {
	if err := tx.insert(`INSERT INTO counts`, sum.counts,
		`ON CONFLICT (tenant, span, start, decision, rule) DO UPDATE SET n = counts.n + excluded.n`); err != nil {
		return err
	}
	return tx.insert(`INSERT INTO sessions AS s (tenant, id, parent, agent_id, cwd, first_at, last_at, allowed, held, denied)`, sum.sessions,
		`ON CONFLICT (tenant, id) DO UPDATE SET
			parent = coalesce(nullif(s.parent, ''), excluded.parent),
			agent_id = coalesce(nullif(s.agent_id, ''), excluded.agent_id),
			cwd = coalesce(nullif(s.cwd, ''), excluded.cwd),
			first_at = CASE WHEN excluded.first_at < s.first_at THEN excluded.first_at ELSE s.first_at END,
			last_at = CASE WHEN excluded.last_at > s.last_at THEN excluded.last_at ELSE s.last_at END,
			allowed = s.allowed + excluded.allowed, held = s.held + excluded.held, denied = s.denied + excluded.denied`)
}
