//go:build unix

package teamlink_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

// BenchmarkAllowedCall times the hook on a machine of its own, and on one whose team is 40 ms away.
func BenchmarkAllowedCall(b *testing.B) {
	for _, name := range []string{"alone", "joined"} {
		b.Run(name, func(b *testing.B) {
			l := newLaptop(b)
			l.Program = testkit.Copy(b, l.Program)
			l.MustRun("setup", "--yes", "--no-service")
			if name == "joined" {
				tm := newTeam(b, 20*time.Millisecond)
				tm.Write("policy.yaml", l.Read(".vanzik/policy.yaml"))
				l.join(tm)
			}
			stdin := l.payload("Bash", "command", "git status --short")
			l.AgainstEmptyProgram(b, testkit.Timed{Name: "hook", Argv: []string{l.Program, "hook", "claude-code"}, Stdin: []byte(stdin)})
		})
	}
}

const (
	simulated  = 1000
	uploadTime = 10 * time.Second
)

// BenchmarkFleet has 1,000 simulated laptops each hold a poll for the policy, and
// send batches as fast as one server on PostgreSQL takes them. Run it with -benchtime 1x.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int64{1, 100} {
		b.Run(fmt.Sprint("batches-of-", size), func(b *testing.B) { benchmarkFleet(b, size) })
	}
}

func benchmarkFleet(b *testing.B, batchRecords int64) {
	tm := newTeam(b, 0, "--database", testdb.Postgres(b))
	admin := clientOf(b, tm.Home)
	ctx, cancel := context.WithTimeout(b.Context(), 5*time.Minute)
	defer cancel()
	laptops := make([]*client.Client, simulated)
	for i := range laptops {
		key, err := admin.AddKey(ctx, api.NewKey{Name: fmt.Sprint("laptop-", i), Person: fmt.Sprintf("dev%d@example.com", i)})
		testkit.Must(b, err)
		laptops[i] = client.New(state.Endpoint{URL: tm.server.URL, HookKey: key.Secret})
	}
	var polls, uploads sync.WaitGroup
	for _, l := range laptops {
		polls.Go(func() {
			report := api.Report{Version: "bench", PolicyVersion: api.VersionOf(teamPolicy)}
			for bundle := (api.Bundle{}); bundle.Text == "" && ctx.Err() == nil; {
				bundle, _ = l.Sync(ctx, report, time.Minute)
			}
		})
	}
	var records, failures atomic.Int64
	start := time.Now()
	for i, l := range laptops {
		uploads.Go(func() {
			batch := sampleBatch(i, batchRecords)
			for time.Since(start) < uploadTime {
				batch.Through, batch.SentAt = batch.After+batchRecords, time.Now()
				receipt, err := l.Upload(ctx, batch)
				if err != nil { // A laptop sends it again.
					failures.Add(1)
					continue
				}
				records.Add(receipt.Through - batch.After)
				batch.After = receipt.Through
			}
		})
	}
	uploads.Wait()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(records.Load())/time.Since(start).Seconds(), "records/s")
	b.ReportMetric(float64(failures.Load()), "failed-batches")
	// A search waits for the index, which follows the log.
	_, err := admin.Audit(ctx, api.Filter{Search: "git", Limit: 1}, 0)
	testkit.Must(b, err)
	b.ReportMetric(float64(records.Load())/time.Since(start).Seconds(), "indexed/s")

	start = time.Now()
	tm.Write("policy.yaml", teamPolicy+"name: newer\n")
	polls.Wait()
	b.ReportMetric(time.Since(start).Seconds(), "s-to-all-laptops")
	b.ReportMetric(testkit.MemoryMB(tm.server.Pid, "VmHWM"), "peak-MB")
	if v, err := admin.Verify(ctx); err != nil || !v.OK || v.Records < records.Load() {
		b.Errorf("the chain: %+v, %v", v, err)
	}
}

func sampleBatch(laptop int, batchRecords int64) api.Batch {
	batch := api.Batch{Log: rand.Text()}
	session, home := rand.Text(), fmt.Sprint("/home/dev", laptop)
	for n := range batchRecords {
		command := fmt.Sprintf("git diff --stat src/module%d/file%d.go", laptop%20, n)
		batch.Records = append(batch.Records, api.Record{
			Timestamp: time.Now(), PolicyVersion: api.VersionOf(teamPolicy), DurationMS: 0.2,
			Request: engine.Request{
				Scope: engine.ScopeShell, Command: command, AgentID: "claude-code", SessionID: session,
				Meta: map[string]string{"transport": "claude_code", "tool": "Bash", "home": home, "cwd": home + "/project"},
			},
			Result: engine.Decision{Decision: engine.Allow, Reason: "Allowed by the policy", MatchedRule: "allow:shell:*", Matched: command},
		})
	}
	return batch
}
