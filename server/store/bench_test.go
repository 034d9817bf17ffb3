package store

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

var logSize = flag.Int("records", 1_000_000, "how many records BenchmarkQueries writes first")

// BenchmarkQueries times the dashboard's queries on a log that spans 30 days.
func BenchmarkQueries(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			const month = 30 * 24 * time.Hour
			database, now, ctx := testdb.Kinds[kind](b), time.Now(), b.Context()
			s, random := open(b, Options{Database: database}), rand.New(rand.NewPCG(1, 2))
			for i := 0; i < *logSize; {
				testkit.Must(b, s.Write(local, func(tx *Tx) error {
					for end := i + 1000; i < end; i++ {
						tx.Now = now.Add(-month + month/time.Duration(*logSize)*time.Duration(i))
						tx.Append(sample(random, i/200+random.IntN(20)))
					}
					return nil
				}))
			}
			_, err := s.index(ctx, local, 1)
			testkit.Must(b, err)
			var size int64
			if file, err := os.Stat(database); err == nil {
				size = file.Size()
			} else {
				testdb.Exec(b, database, "VACUUM ANALYZE audit, audit_terms, counts, sessions") // as autovacuum would have
				size, err = one(s.reader(ctx), column[int64], `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
					WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace`)
				testkit.Must(b, err)
			}
			run := func(name string, query func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						testkit.Must(b, query())
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/op")
					b.ReportMetric(float64(size)/float64(*logSize), "B/record")
				})
			}
			for _, c := range []struct {
				name   string
				filter api.Filter
			}{
				{"newest", api.Filter{}},
				{"denied", api.Filter{Decision: engine.Deny}},
				{"filters", api.Filter{AgentID: "codex", Scope: "shell", Decision: engine.RequireApproval, Kind: api.KindCheck}},
				{"filters_no_match", api.Filter{AgentID: "claude-code", Transport: "codex"}},
				{"one_day", api.Filter{Since: now.Add(-month / 2), Until: now.Add(24*time.Hour - month/2), AgentID: "cursor"}},
				{"search_common", api.Filter{Search: "git"}},
				{"search_everywhere", api.Filter{Search: "home"}},
				{"search_word_start", api.Filter{Search: "ed255"}},
				{"search_common_word_start", api.Filter{Search: "fil"}},
				{"search_common_word_start_no_match", api.Filter{Search: "fil", Decision: engine.RequireApproval}},
				{"search_common_word_start_with_word", api.Filter{Search: "npm file"}},
				{"search_one_letter", api.Filter{Search: "npm g"}},
				{"counted", api.Filter{Outcome: "allowed,held,denied", Since: now.Add(-month / 2), Until: now.Add(24*time.Hour - month/2)}},
				{"rare_rule", api.Filter{Outcome: api.OutcomeDenied, Rule: "deny:filesystem:3"}},
				{"search_rare", api.Filter{Search: "billing/file4242.go"}},
				{"search_no_match", api.Filter{Search: "git status", Decision: engine.Deny}},
				{"timeline", api.Filter{SessionID: "session-100", Family: true, Ascending: true, Limit: 1000}},
			} {
				run(c.name, func() error { _, err := s.Records(ctx, local, c.filter); return err })
			}
			run("sessions", func() error { _, err := s.Sessions(ctx, local, "", 100); return err })
			run("sessions_search", func() error { _, err := s.FindSessions(ctx, local, api.Filter{Search: "project7"}); return err })
			var days []time.Time // in India, where they start in the middle of an hour of UTC
			for day := now.Add(-month).Truncate(24 * time.Hour); day.Before(now); day = day.Add(24 * time.Hour) {
				days = append(days, day.Add(-330*time.Minute))
			}
			run("chart_month_local", func() error { _, err := s.StatsBetween(ctx, local, days); return err })
			run("chart_day", func() error { _, err := s.Stats(ctx, local, now.Add(-24*time.Hour), now, 30*time.Minute); return err })
			run("chart_month", func() error { _, err := s.Stats(ctx, local, now.Add(-month), now, 6*time.Hour); return err })
		})
	}
}
