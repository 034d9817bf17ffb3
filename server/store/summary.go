package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// maxWord is how many bytes of a word are indexed.
const maxWord = 40

// summary is what a batch of records adds to audit_terms, counts and sessions.
type summary struct{ terms, counts, sessions [][]any }

type countKey struct {
	span, start    int64
	decision, rule string
}

func (s *Store) summarize(tenant string, rows []row) summary {
	var sum summary
	counts := map[countKey]int64{}
	sessions := map[string]*api.Session{}
	for _, stored := range rows {
		r := s.backlog.decode(stored)
		sum.terms = append(sum.terms, []any{stored.id, terms(r)})
		if r.Kind != api.KindCheck && r.Kind != api.KindGuard {
			continue
		}
		for _, span := range spans {
			counts[countKey{int64(span.Seconds()), r.Timestamp.Truncate(span).UnixMicro(), string(r.Result.Decision), r.Result.MatchedRule}]++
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
		count(&session.Counts, r.Result.Decision, 1)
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
	if tidy := tx.s.dialect.tidy; tidy != "" {
		if err := tx.exec(tidy); err != nil {
			return err
		}
	}
	if err := tx.insert(`INSERT INTO counts`, sum.counts,
		`ON CONFLICT (tenant, span, start, decision, rule) DO UPDATE SET n = counts.n + excluded.n`); err != nil {
		return err
	}
	if err := tx.insert(`INSERT INTO sessions AS s (tenant, id, parent, agent_id, cwd, first_at, last_at, allowed, held, denied)`, sum.sessions,
		`ON CONFLICT (tenant, id) DO UPDATE SET
			parent = coalesce(nullif(s.parent, ''), excluded.parent),
			agent_id = coalesce(nullif(s.agent_id, ''), excluded.agent_id),
			cwd = coalesce(nullif(s.cwd, ''), excluded.cwd),
			first_at = CASE WHEN excluded.first_at < s.first_at THEN excluded.first_at ELSE s.first_at END,
			last_at = CASE WHEN excluded.last_at > s.last_at THEN excluded.last_at ELSE s.last_at END,
			allowed = s.allowed + excluded.allowed, held = s.held + excluded.held, denied = s.denied + excluded.denied`); err != nil {
		return err
	}
	return tx.exec(`UPDATE chains SET indexed_seq = $2 WHERE tenant = $1`, tx.tenant, indexed)
}

// terms returns what a record can be found by: one term for each field that
// can be filtered on, and its words. So one index serves any mix of filters.
func terms(r *api.Record) string {
	req := &r.Request
	var trial string
	if r.Trial != nil {
		trial = r.Trial.Version
	}
	all := fieldTerms(api.Filter{
		AgentID: r.AgentID, SessionID: r.SessionID, Scope: req.Scope, Transport: r.Transport,
		Rule: r.Result.MatchedRule, Kind: r.Kind, Decision: r.Result.Decision,
		Key: r.Key, Person: r.Person, Trial: trial,
	})
	texts := []string{req.Command, req.Path, req.URL, req.Domain, req.Meta[engine.MetaCwd], req.Meta[engine.MetaTool], r.Key, r.Result.ApprovalID}
	if r.Result.Decision != engine.Allow {
		texts = append(texts, r.Result.Reason, r.Result.MatchedRule)
	}
	all = append(all, words(strings.Join(texts, " "))...)
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// fieldTerms start with "_", which no word holds.
func fieldTerms(f api.Filter) []string {
	var all []string
	// A term names its field by position, so new fields go last.
	fields := [...]string{f.AgentID, f.SessionID, f.Scope, f.Transport, f.Rule, f.Kind, string(f.Decision), f.Key, strings.ToLower(f.Person), f.Trial}
	for i, value := range fields {
		if value != "" {
			all = append(all, "_"+string(rune('a'+i))+digest(value))
		}
	}
	return all
}

func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range all {
		if len(word) > maxWord {
			all[i] = strings.ToValidUTF8(word[:maxWord], "")
		}
	}
	return all
}
