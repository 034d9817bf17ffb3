package fleet_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	ts "github.com/vanzik/vanzik/server/internal/testserver"
)

func batch(after int64, commands ...string) api.Batch {
	b := api.Batch{Log: "log", After: after, Through: after + int64(len(commands)), SentAt: time.Now()}
	for _, command := range commands {
		b.Records = append(b.Records, api.Record{
			Timestamp: time.Now(), Key: "forged", Person: "forged", PolicyVersion: "abc",
			Request: engine.Request{Scope: "shell", Command: command}, Result: engine.Decision{Decision: engine.Allow},
		})
	}
	return b
}

func TestBatchesArriveOnceAndInOrder(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		one, two := a.Key("local", api.NewKey{Name: "one", Person: "p"}), a.Key("local", api.NewKey{Name: "two"})
		send := func(s ts.Server, key string, sent api.Batch, want api.Receipt) {
			t.Helper()
			ts.Equal(t, "the receipt", ts.Call[api.Receipt](s, key, "POST /v1/batches", sent), want)
		}
		send(a, one, batch(7, "a", "b"), api.Receipt{Accepted: true, Through: 9})
		send(b, one, batch(7, "a", "b", "c"), api.Receipt{Through: 9}) // after a lost reply
		send(b, one, batch(10, "d"), api.Receipt{Through: 9})          // out of order
		// A laptop's next key goes on where the first stopped, and does not move that one's mark.
		send(a, two, batch(7, "a", "b"), api.Receipt{Through: 9})
		send(a, two, batch(9, "x"), api.Receipt{Accepted: true, Through: 10})
		send(b, one, batch(9, "c", "TOKEN=hunter2hunter2 d"), api.Receipt{Accepted: true, Through: 11})

		admin := batch(11, "e", "f")
		admin.Records[1].Kind = api.KindAdmin
		a.Expect(http.StatusBadRequest, one, "POST /v1/batches", admin)
		a.Expect(http.StatusBadRequest, one, "POST /v1/batches", batch(11))

		var got []string
		for _, r := range ts.Call[[]api.Record](b, ts.AdminKey, "GET /v1/audit?kind=check&order=asc", nil) {
			got = append(got, r.Key+"/"+r.Person+"/"+r.PolicyVersion+":"+r.Request.Command[len(r.Request.Command)-1:])
			ts.Equal(t, "a secret in the log", strings.Contains(r.Request.Command, "hunter2"), false)
		}
		ts.Equal(t, "the log", strings.Join(got, " "), "one/p/abc:a one/p/abc:b two//abc:x one/p/abc:c one/p/abc:d")
		ts.Equal(t, "its chain", ts.Call[api.Verification](a, ts.AdminKey, "GET /v1/audit/verify", nil).OK, true)
	})
}

func TestBatchesThatShareACommit(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		const laptops, copies, size = 5, 3, 150
		var accepted atomic.Int32
		var all sync.WaitGroup
		for i := range laptops {
			sent := batch(0, slices.Repeat([]string{"echo \"\\\t\x00é"}, size)...)
			sent.Log = fmt.Sprint("log", i)
			key := a.Key("local", api.NewKey{Name: sent.Log})
			for n := range copies {
				all.Go(func() {
					receipt := ts.Call[api.Receipt]([]ts.Server{a, b}[n%2], key, "POST /v1/batches", sent)
					ts.Equal(t, "the mark", receipt.Through, size)
					if receipt.Accepted {
						accepted.Add(1)
					}
				})
			}
		}
		all.Wait()
		ts.Equal(t, "accepted batches", accepted.Load(), laptops)
		v := ts.Call[api.Verification](b, ts.AdminKey, "GET /v1/audit/verify", nil)
		ts.Equal(t, "the chain", v, api.Verification{OK: true, Records: laptops + laptops*size})
		last := ts.Call[[]api.Record](b, ts.AdminKey, "GET /v1/audit?key=log3&limit=1", nil)[0]
		ts.Equal(t, "a record", last.TenantID+" "+last.Request.Command, "local echo \"\\\t\x00é")
	})
}

func TestARecordIsNotCutTwice(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	s.Check("local", ts.HookKey, strings.Repeat("long ", 3500))
	sent := batch(0, "")
	sent.Records = ts.Call[[]api.Record](s, ts.AdminKey, "GET /v1/audit?limit=1", nil)
	s.Expect(http.StatusOK, ts.HookKey, "POST /v1/batches", sent)
	arrived := ts.Call[[]api.Record](s, ts.AdminKey, "GET /v1/audit?limit=1", nil)[0]
	ts.Equal(t, "the texts are the same", arrived.Request.Command+arrived.Result.Matched == sent.Records[0].Request.Command+sent.Records[0].Result.Matched, true)
	s.Expect(http.StatusRequestEntityTooLarge, ts.HookKey, "POST /v1/batches", batch(1, strings.Repeat("x", api.MaxBody)))
}

func TestWrongClocksAreCorrected(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	key := s.Key("local", api.NewKey{Name: "one"})
	for i, clock := range []time.Time{time.Unix(0, 0), time.Now().AddDate(-3, 0, 0), time.Now().AddDate(40, 0, 0)} {
		sent := batch(int64(i), "ls")
		sent.SentAt, sent.Records[0].Timestamp = clock, clock.Add(-24*time.Hour)
		s.Expect(http.StatusOK, key, "POST /v1/batches", sent)
		age := time.Since(ts.Call[[]api.Record](s, key, "GET /v1/audit?limit=1", nil)[0].Timestamp)
		ts.Equal(t, "the age of a record from "+clock.String(), age.Round(time.Hour), 24*time.Hour)
	}
}

func TestSyncAndFleet(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
		key := a.Key("red", api.NewKey{Name: "a-laptop", Person: "p"})
		a.Check("red", a.Key("red", api.NewKey{Name: "b-direct"}), "ls")
		a.Key("red", api.NewKey{Name: "c-unused"})
		a.Key("red", api.NewKey{Name: "d-viewer", Role: api.RoleViewer})

		report := api.Report{Host: "h", Version: "1", Agents: []api.AgentState{{ID: "codex", State: "not trusted"}}}
		first := ts.Call[api.Bundle](b, key, "POST /v1/t/red/sync?wait=60", report)
		ts.Equal(t, "the version", first.Version, api.VersionOf(ts.Policy))
		_, rules, _ := strings.Cut(ts.Policy, "rules:")
		ts.Equal(t, "the text", first.Text, "version: \"1\"\n\n\nrules:"+rules)
		report.PolicyVersion = first.Version
		ts.Equal(t, "an unchanged policy", ts.Call[api.Bundle](b, key, "POST /v1/t/red/sync", report).PolicyText, api.PolicyText{Version: first.Version})

		next := make(chan api.Bundle)
		go func() { next <- ts.Call[api.Bundle](b, key, "POST /v1/t/red/sync?wait=60", report) }()
		const newer = "version: \"1\"\nrules: []\n"
		a.Expect(http.StatusOK, ts.AdminKey, "PUT /v1/tenants/red", api.Tenant{Policy: newer})
		ts.Equal(t, "the new policy", (<-next).Text, newer)

		laptops := ts.Call[[]api.Laptop](a, ts.AdminKey, "GET /v1/t/red/fleet", nil)
		if len(laptops) != 3 {
			t.Fatalf("the fleet: %+v", laptops)
		}
		if l := laptops[0]; l.Person != "p" || l.Host != "h" || !l.Behind || l.Quiet || l.Agents[0] != report.Agents[0] {
			t.Errorf("the laptop: %+v", l)
		}
		ts.Equal(t, "a hook that asks directly is quiet", laptops[1].Quiet, false)
		ts.Equal(t, "an unused key is quiet", laptops[2].Quiet, true)
		a.Expect(http.StatusOK, ts.AdminKey, "DELETE /v1/t/red/keys/c-unused", nil)
		testdb.Exec(t, a.Database, "UPDATE laptops SET seen_at = seen_at - 600000000")
		laptops = ts.Call[[]api.Laptop](b, ts.AdminKey, "GET /v1/t/red/fleet", nil)
		ts.Equal(t, "two laptops, gone quiet", len(laptops) == 2 && laptops[0].Quiet, true)
	})
}
