package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// spans are the periods that records are counted by, the longest first.
var spans = [...]time.Duration{24 * time.Hour, time.Hour, time.Minute}

// busiestRules is how many rules are listed for each verdict, so that those
// which allow cannot crowd out those which interrupt.
const busiestRules = 20

// Stats counts a tenant's verdicts in steps of whole minutes. The first step
// starts at since, rounded down to the day, hour or minute that step is a
// multiple of; the last is the one that holds until.
func (s *Store) Stats(ctx context.Context, tenant string, since, until time.Time, step time.Duration) (api.Stats, error) {
	var span time.Duration
	for _, span = range spans {
		if step%span == 0 {
			break
		}
	}
	var edges []time.Time
	for start := since.Truncate(span).UTC(); start.Before(until); start = start.Add(step) {
		edges = append(edges, start)
	}
	return s.StatsBetween(ctx, tenant, append(edges, until.Add(span-1).Truncate(span)))
}

// StatsBetween counts a tenant's verdicts from each edge to the next. The edges
// are whole minutes, in rising order.
func (s *Store) StatsBetween(ctx context.Context, tenant string, edges []time.Time) (api.Stats, error) {
	t := tallier{q: s.reader(ctx), tenant: tenant, edges: edges, rules: map[api.RuleCount]int64{}}
	t.stats = api.Stats{Buckets: []api.Bucket{}, Rules: []api.RuleCount{}}
	if len(edges) < 2 {
		return t.stats, nil
	}
	if _, err := s.index(ctx, tenant, 1); err != nil {
		return t.stats, err
	}
	for _, start := range edges[:len(edges)-1] {
		t.stats.Buckets = append(t.stats.Buckets, api.Bucket{Start: start})
	}
	err := t.add(spans[:], edges[0], edges[len(edges)-1])
	t.stats.Rules = busiest(t.rules)
	return t.stats, err
}

// tallier adds up the table counts.
type tallier struct {
	q      querier
	tenant string
	edges  []time.Time
	stats  api.Stats
	rules  map[api.RuleCount]int64 // whose Count is 0
}

// add counts a period by the longest of spans. Where an edge falls inside one
// of those, it counts that one by the shorter spans.
func (t *tallier) add(spans []time.Duration, from, to time.Time) error {
	type cell struct {
		start time.Time
		api.RuleCount
	}
	span := spans[0]
	cells, err := list(t.q, func(c *cell) []any { return []any{micros{&c.start}, (*string)(&c.Decision), &c.Rule, &c.Count} },
		`SELECT start, decision, rule, n FROM counts WHERE tenant = $1 AND span = $2 AND start >= $3 AND start < $4 AND n > 0`,
		t.tenant, int64(span.Seconds()), from.Truncate(span), to)
	if err != nil {
		return err
	}
	split := map[time.Time]bool{}
	for _, c := range cells {
		end := c.start.Add(span)
		next, _ := slices.BinarySearchFunc(t.edges, c.start.Add(1), time.Time.Compare) // the first edge after the start
		if next == 0 || end.After(t.edges[next]) {
			split[c.start] = true
			continue
		}
		count(&t.stats.Buckets[next-1].Counts, c.Decision, c.Count)
		count(&t.stats.Total, c.Decision, c.Count)
		t.rules[api.RuleCount{Rule: c.Rule, Decision: c.Decision}] += c.Count
	}
	if len(spans) == 1 {
		return nil
	}
	for start := range split {
		later := slices.MaxFunc([]time.Time{from, start}, time.Time.Compare)
		earlier := slices.MinFunc([]time.Time{to, start.Add(span)}, time.Time.Compare)
		if err := t.add(spans[1:], later, earlier); err != nil {
			return err
		}
	}
	return nil
}

func busiest(rules map[api.RuleCount]int64) []api.RuleCount {
	all := []api.RuleCount{}
	for rule, n := range rules {
		rule.Count = n
		all = append(all, rule)
	}
	slices.SortFunc(all, func(a, b api.RuleCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Decision, b.Decision))
	})
	listed := map[engine.Verdict]int{}
	return slices.DeleteFunc(all, func(rule api.RuleCount) bool {
		listed[rule.Decision]++
		return listed[rule.Decision] > busiestRules
	})
}

func count(c *api.Counts, verdict engine.Verdict, n int64) {
	switch verdict {
	case engine.Allow:
		c.Allowed += n
	case engine.RequireApproval:
		c.Held += n
	case engine.Deny:
		c.Denied += n
	}
}
