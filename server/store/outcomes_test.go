package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

// everyRecord pages through a filter's records.
func everyRecord(t *testing.T, s *Store, f api.Filter) (all []api.Record) {
	t.Helper()
	for f.Limit = 300; ; f.Before = all[len(all)-1].Seq {
		page, err := s.Records(t.Context(), local, f)
		testkit.Must(t, err)
		if all = append(all, page...); len(page) < 300 {
			return all
		}
	}
}

// anyKind turns some checks into the other kinds of record.
func anyKind(random *rand.Rand, r api.Record) api.Record {
	switch random.IntN(12) {
	case 0:
		r.Kind = api.KindGuard
	case 1:
		outcome := pick(random, api.OutcomeApproved, api.OutcomeDenied, api.OutcomeExpired, api.OutcomeWithdrawn)
		r.Kind, r.Approval, r.Result.Decision = api.KindApproval, &api.Resolution{Outcome: outcome}, engine.Deny
	case 2:
		r.SessionID, r.Result.Decision = api.TestSession, engine.Deny
		r.Request = engine.Request{Scope: "shell", Command: api.TestCommand, SessionID: api.TestSession}
	}
	return r
}

func TestEveryCountLeadsToExactlyItsRecords(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		s, random := open(t, Options{Database: database}), rand.New(rand.NewPCG(3, 4))
		start := time.Now().Add(-96 * time.Hour).Truncate(24 * time.Hour)
		testkit.Must(t, s.Write(local, func(tx *Tx) error {
			for i := range 1200 {
				r := sample(random, i/2) // one parent, with 599 children and grandchildren
				r.Request.ParentSessionID = fmt.Sprint("session-", i/2%2*(i/2-1))
				tx.Now = start.Add(time.Duration(i) * 3 * time.Minute)
				tx.Append(anyKind(random, r))
			}
			return nil
		}))
		agree := func(what string, counts api.Counts, f api.Filter) {
			t.Helper()
			for outcome, n := range map[string]int64{
				"allowed": counts.Allowed, "held": counts.Held, "denied": counts.Denied, "allowed,held,denied": counts.Allowed + counts.Held + counts.Denied,
			} {
				f.Outcome = outcome
				if found := everyRecord(t, s, f); int64(len(found)) != n {
					t.Errorf("%s: %d %s, which lead to %d records", what, n, outcome, len(found))
				}
			}
		}
		// The days of a place that is 5:45 ahead, one of which is 23 hours long.
		var edges []time.Time
		for _, hours := range []time.Duration{0, 24, 47, 71} {
			edges = append(edges, start.Add(hours*time.Hour-345*time.Minute))
		}
		for _, cutoff := range []time.Time{start, start.Add(30*time.Hour + 100*time.Second)} {
			_, err := s.Prune(t.Context(), local, cutoff, false)
			testkit.Must(t, err)
			stats, err := s.StatsBetween(t.Context(), local, edges)
			testkit.Must(t, err)
			agree("in all", stats.Total, api.Filter{})
			for i, b := range stats.Buckets {
				agree(fmt.Sprint("day ", i), b.Counts, api.Filter{Since: edges[i], Until: edges[i+1]})
			}
			family, err := s.FindSessions(t.Context(), local, api.Filter{SessionID: "session-0"})
			testkit.Must(t, err)
			var sum api.Counts
			for _, session := range family {
				sum = api.Counts{Allowed: sum.Allowed + session.Allowed, Held: sum.Held + session.Held, Denied: sum.Denied + session.Denied}
			}
			if len(family) <= sessionsPerQuery || sum.Denied == 0 {
				t.Fatalf("the family has %d sessions, and %+v", len(family), sum)
			}
			agree("the family", sum, api.Filter{SessionID: "session-0", Family: true})
		}
		isTest := func(r api.Record) bool { return r.Outcome == api.OutcomeTest }
		if slices.ContainsFunc(everyRecord(t, s, api.Filter{Decision: engine.Deny}), isTest) || len(everyRecord(t, s, api.Filter{Kind: api.KindTest})) == 0 {
			t.Error("test calls are among the denials, or nowhere")
		}
	})
}

func TestAllowRulesCrowdOutNoOther(t *testing.T) {
	rules := map[api.RuleCount]int64{{Rule: "rare", Decision: engine.Deny}: 1}
	for i := range 2 * busiestRules {
		rules[api.RuleCount{Rule: fmt.Sprint(i), Decision: engine.Allow}] = 100
	}
	if got := busiest(rules); len(got) != busiestRules+1 || got[busiestRules].Rule != "rare" {
		t.Errorf("got %+v", got)
	}
}

func TestSearch(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		s := open(t, Options{Database: database})
		for i, command := range []string{"npm install", "sed -i x", "echo 部署生产环境v2", "echo データベースを削除", "echo 产生"} {
			r := shell(command)
			r.AgentID, r.SessionID = []string{"codex", "gemini-cli"}[i%2], fmt.Sprintf("7c41e9a%d-55aa", i+1)
			r.Request.Meta = map[string]string{engine.MetaCwd: fmt.Sprint("/srv/Shop_", i+1)}
			add(t, s, local, r)
		}
		for search, want := range map[string][]int64{
			"npm i": {1}, "NPM INS": {1}, "npm insta": {1}, "i": {2, 1}, "np install": nil,
			"生产": {3}, "生产环境": {3}, "产": {5, 3}, "v2": {3}, "ベース": {4}, "生境": nil,
			"gemini": {4, 2}, "codex echo": {5, 3}, "7c41e9a2-55aa": {2}, "7c41e9a3": {3},
		} {
			got, err := s.Records(t.Context(), local, api.Filter{Search: search})
			if err != nil || !slices.Equal(seqs(got), want) {
				t.Errorf("%q finds %v, %v; want %v", search, seqs(got), err, want)
			}
		}
		for search, want := range map[string]int{"hop_2": 1, "GEMINI": 2, "41e9": 5, "npm i": 1, "%": 0, "codex 7c41e9a3": 1} {
			if got, err := s.FindSessions(t.Context(), local, api.Filter{Search: search}); len(got) != want || err != nil {
				t.Errorf("%q finds the sessions %+v, %v; want %d", search, got, err, want)
			}
		}
	})
}

func TestSearchReachesPastTheNearRecords(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		s := open(t, Options{Database: database})
		add(t, s, local, shell("echoes"))
		addN(t, s, nearRecords+10)
		add(t, s, local, shell("echoes"))
		for _, ascending := range []bool{true, false} {
			if got, err := s.Records(t.Context(), local, api.Filter{Search: "echoe", Limit: 5, Ascending: ascending}); len(got) != 2 || err != nil {
				t.Errorf("ascending %v: found %v, %v", ascending, seqs(got), err)
			}
		}
	})
}

func TestPruningGivesDiskSpaceBack(t *testing.T) {
	database := testdb.SQLite(t)
	s, random := open(t, Options{Database: database}), rand.New(rand.NewPCG(1, 2))
	size := func() (total int64) {
		testkit.Must(t, s.Shrink(t.Context()))
		for _, name := range []string{database, database + "-wal"} {
			file, err := os.Stat(name)
			testkit.Must(t, err)
			total += file.Size()
		}
		return total
	}
	records := make([]api.Record, 5000)
	for i := range records {
		records[i] = sample(random, i/100)
	}
	add(t, s, local, records...)
	full := size()
	_, err := s.Prune(t.Context(), local, time.Now().Add(time.Second), false)
	testkit.Must(t, err)
	if pruned := size(); pruned > full/10 {
		t.Errorf("%d bytes are left of %d", pruned, full)
	}
}
