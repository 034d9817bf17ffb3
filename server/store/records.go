package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Records returns the tenant's records that pass the filter.
func (s *Store) Records(ctx context.Context, tenant string, f api.Filter) ([]api.Record, error) {
	f.Limit = min(cmp.Or(f.Limit, api.DefaultLimit), api.MaxLimit)
	f.Offset = min(f.Offset, maxSeq)
	whole, start := searchWords(f.Search)
	if start == "" && strings.TrimSpace(f.Search) != "" {
		return []api.Record{}, nil
	}
	least := int64(math.MaxInt64)
	needsIndex := start != "" || f.Outcome != "" || len(fieldTerms(f)) > 0
	if needsIndex {
		least = 1
	}
	c, err := s.index(ctx, tenant, least)
	if err != nil {
		return nil, err
	}
	in := search{q: s.reader(ctx), tenant: tenant, chain: c}
	if in.first, in.last, err = c.bounds(in.q, f); err != nil {
		return nil, err
	}
	required := s.dialect.quote(whole...)
	if start == "" {
		return in.find(f, required)
	}
	return in.findStart(f, required, start)
}

// search is a query of one tenant's log, as far as it went when the query began.
type search struct {
	q      querier
	tenant string
	chain  chain
	// first and last are the sequence numbers between which records can pass.
	first, last int64
}

// findStart is find for records that also have a word with that start.
//
// For the start of a word, the index gathers every match before it gives the
// first. That is slow only when matches abound, and then either a page of
// candidates has enough of them, or the candidates are few.
func (in search) findStart(f api.Filter, required []string, start string) ([]api.Record, error) {
	d := in.q.s.dialect
	prefix := start
	switch length := len([]rune(start)); {
	case length < stemLength:
		prefix = stem(start)
	case length == stemLength:
		return in.find(f, append(required, d.quote(stem(start))...))
	default:
		required = append(required, d.quote(stem(start))...)
	}
	// Most candidates match, as a rule, so a short page comes before the longest.
	for _, size := range slices.Compact([]int64{min(2*(f.Offset+f.Limit), api.MaxLimit), api.MaxLimit}) {
		wide := f
		wide.Limit, wide.Offset = size, 0
		page, err := in.find(wide, required)
		if err != nil {
			return nil, err
		}
		complete := int64(len(page)) < size
		page = slices.DeleteFunc(page, func(r api.Record) bool {
			return !slices.ContainsFunc(recordWords(&r), func(word string) bool { return strings.HasPrefix(word, start) })
		})
		page = cutPage(page, f)
		if complete || int64(len(page)) == f.Limit {
			return page, nil
		}
	}
	return in.find(f, append(required, d.quote(prefix)[0]+d.prefix))
}

// cutPage applies a filter's offset and limit.
func cutPage[T any](all []T, f api.Filter) []T {
	all = all[min(f.Offset, int64(len(all))):]
	return all[:min(f.Limit, int64(len(all)))]
}

// find returns the records that pass f, and the required parts of a full-text query.
func (in search) find(f api.Filter, required []string) ([]api.Record, error) {
	matches, err := in.matchQueries(f, required)
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, match := range matches {
		found, err := in.matching(f, match)
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	slices.Sort(ids)
	if !f.Ascending {
		slices.Reverse(ids)
	}
	return in.load(cutPage(ids, f), f)
}

// sessionsPerQuery bounds the alternatives in one full-text query.
const sessionsPerQuery = 200

// matchQueries returns full-text queries whose results together are the
// filter's. Only a large family of sessions takes several. "" matches everything.
func (in search) matchQueries(f api.Filter, required []string) ([]string, error) {
	d := in.q.s.dialect
	anyOf := func(terms []string) string { return "(" + strings.Join(d.quote(terms...), d.or) + ")" }
	var family []string
	if f.Family && f.SessionID != "" {
		ids, err := list(in.q, column[string], descendants+` SELECT id FROM family`, in.tenant, f.SessionID)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			family = append(family, fieldTerms(api.Filter{SessionID: id})...)
		}
		f.SessionID = ""
	}
	all := slices.Concat(required, d.quote(fieldTerms(f)...))
	if f.Outcome != "" {
		all = append(all, anyOf(outcomeTerms(f.Outcome)))
	}
	if family == nil {
		return []string{strings.Join(all, d.and)}, nil
	}
	var queries []string
	for sessions := range slices.Chunk(family, sessionsPerQuery) {
		queries = append(queries, strings.Join(append(all, anyOf(sessions)), d.and))
	}
	return queries, nil
}

// Where the index cannot stop at the first page, the nearest records are tested
// one by one before it is asked: nearRecords, or nearPerWanted for each that is
// wanted. What is too rare to fill a page from those is rare enough for the index.
const (
	nearRecords   = 10_000
	nearPerWanted = 60
)

// matching returns the ids of the records that match, up to the end of the filter's page.
func (in search) matching(f api.Filter, match string) ([]int64, error) {
	d := in.q.s.dialect
	wanted, until := f.Offset+f.Limit, int64(math.MaxInt64)
	if !f.Until.IsZero() {
		until = f.Until.UnixMicro()
	}
	run := func(query string, first, last int64) ([]int64, error) {
		return list(in.q, column[int64], strings.ReplaceAll(query, "DIRECTION", direction(f)),
			match, in.chain.id(first), in.chain.id(last), f.Since, until, wanted)
	}
	if match == "" {
		return run(`SELECT id FROM audit WHERE $1 = '' AND id BETWEEN $2 AND $3 AND made_at >= $4 AND made_at < $5
			ORDER BY id DIRECTION LIMIT $6`, in.first, in.last)
	}
	// One session's records are few, and seldom near.
	if d.scanTerms != "" && f.SessionID == "" {
		near := max(nearRecords, nearPerWanted*wanted)
		first, last := max(in.first, in.last-near), in.last
		if f.Ascending {
			first, last = in.first, min(in.last, in.first+near)
		}
		ids, err := run(d.scanTerms, first, last)
		complete := first == in.first && last == in.last
		if err != nil || complete || int64(len(ids)) == wanted {
			return ids, err
		}
	}
	return run(d.searchTerms, in.first, in.last)
}

func direction(f api.Filter) string {
	if f.Ascending {
		return "ASC"
	}
	return "DESC"
}

func (in search) load(ids []int64, f api.Filter) ([]api.Record, error) {
	if len(ids) == 0 {
		return []api.Record{}, nil
	}
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(id, 10)
	}
	rows, err := list(in.q, func(r *row) []any { return []any{&r.id, &r.record} },
		fmt.Sprintf(`SELECT id, record FROM audit WHERE id IN (%s) ORDER BY id %s`, strings.Join(numbers, ","), direction(f)))
	records := make([]api.Record, len(rows))
	for i, stored := range rows {
		records[i] = stored.decode()
	}
	return records, err
}

// decode never fails, so that one damaged record does not hide the others.
func (r row) decode() (record api.Record) {
	// This package reads faster than the standard one, and every query and the index depend on that.
	if json.Unmarshal([]byte(r.record), &record, jsontext.AllowDuplicateNames(true)) != nil {
		record = api.Record{Result: engine.Decision{Matched: "(a damaged record)"}}
	}
	record.Seq, record.Outcome = r.id&maxSeq, api.OutcomeOf(&record)
	return record
}
