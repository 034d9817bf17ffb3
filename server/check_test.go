package server

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func TestCheckIsAuditedBeforeItIsAnswered(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		a.decide(shell("ls -l", "transport", "claude_code"), "allow:shell")
		a.decide(shell("mkfs.ext4 disk.img"), "deny:shell")
		a.decide(engine.Request{Scope: "network", URL: "https://Docs.example.com:8443/a"}, "allow:network")
		records := b.audit("order=asc")
		if len(records) != 3 || records[0].Transport != "claude_code" || records[0].TenantID != "local" || records[2].Request.Domain != "docs.example.com" {
			t.Fatalf("%+v", records)
		}
		for query, n := range map[string]int{
			"decision=DENY": 1, "agent_id=agent&scope=shell": 2, "session_id=x": 0, "transport=claude_code": 1, "since=1h": 3, "until=1h": 0,
			"limit=2": 2, "offset=2": 1, "q=disk": 1, "q=%7C": 0, "limit=5000": 3, "after=9223372036854775807": 0,
		} {
			equal(t, query, len(b.audit(query)), n)
		}
		metrics := a.Expect(http.StatusOK, adminKey, "GET /metrics", nil)
		if !strings.Contains(metrics, `vanzik_checks_total{decision="ALLOW"} 2`) || !strings.Contains(metrics, "vanzik_check_duration_seconds_count 3") {
			t.Errorf("metrics: %s", metrics)
		}
	})
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t))
	for body, want := range map[string]string{
		"": "scope is missing", "null": "scope is missing", `{"command": "ls"}`: "scope is missing",
		`{"scope": "shell"`: "not valid JSON", `{"scope": "shell"} x`: "not valid JSON", strings.Repeat("[", 100000): "not valid JSON",
		`[]`: "the body cannot be a JSON array", `{"scope": "cost", "est_cost": "1"}`: "est_cost cannot be a JSON string",
		`{"scope": "cost", "est_cost": -1}`: "0 or more", `{"scope": "shell", "schema_version": "v2"}`: "schema_version",
	} {
		if got := f.Expect(http.StatusBadRequest, "", "POST /v1/check", body); !strings.Contains(got, want) {
			t.Errorf("%.40s: %s, want %q", body, got, want)
		}
	}
	f.Expect(http.StatusRequestEntityTooLarge, "", "POST /v1/check", shell(strings.Repeat("x", api.MaxBody)))
	for _, line := range []string{
		"audit?limit=-1", "audit?limit=x", "audit?since=soon", "audit?order=up", "audit?decision=maybe", "status/x?wait=NaN", "stats?step=1s", "stats?step=1m&since=30d",
	} {
		f.Expect(http.StatusBadRequest, adminKey, "GET /v1/"+line, nil)
	}
	f.Expect(http.StatusBadRequest, adminKey, "POST /v1/audit/prune", nil)
	equal(t, "records", len(f.audit("")), 0)
}

func TestOddTextFailsNobody(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		odd := "\x00\xff'" + strings.Repeat("é", 20000)
		req := shell("sudo ls "+strings.Repeat("x", 100000), "waits", "true", "call_id", odd, "cwd", odd)
		req.AgentID, req.SessionID, req.ParentSessionID = odd, odd, "p"+odd
		d, err := f.Checker().Check(t.Context(), req)
		testkit.Must(t, err)
		equal(t, "the approval shows all", f.wantPending(1)[0].Request.Command, req.Command)
		f.Expect(http.StatusOK, adminKey, "POST /v1/deny/"+d.ApprovalID, api.Answer{Note: "\x00"})
		f.Expect(http.StatusNotFound, adminKey, "POST /v1/deny/%00%ff", nil)
		for _, r := range f.audit("scope=shell") {
			if len(r.Request.Command) > maxText+50 || !strings.HasSuffix(r.Request.Command, "more bytes]") {
				t.Errorf("stored %d bytes", len(r.Request.Command))
			}
		}
	})
}

func TestRateLimitIsShared(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		req := engine.Request{Scope: "network", Domain: "a.example.com", AgentID: "busy"}
		equal(t, "allowed", race(a, b, 30, func(int) engine.Request { return req }), 5)
		a.decide(req, "deny:ratelimit:network")
		equal(t, "another key", call[engine.Decision](a, a.newKey("local", "k", api.RoleHook), "POST /v1/check", req).Decision, engine.Allow)
		req.AgentID = "calm"
		a.decide(req, "allow:")
	})
}

func cost(dollars float64, session, parent string) engine.Request {
	return engine.Request{Scope: "cost", EstCost: dollars, SessionID: session, ParentSessionID: parent}
}

func TestParallelCostsStayWithinTheBudget(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		equal(t, "allowed", race(a, b, 100, func(i int) engine.Request { return cost(0.1, fmt.Sprint("child", i%7), "root") }), 30)
		a.decide(cost(0.01, "root", ""), "deny:cost:max_per_session")
		// The link in the middle is made by a check that costs nothing.
		link := shell("ls")
		link.SessionID, link.ParentSessionID = "middle", "child1"
		b.decide(link, "allow:")
		a.decide(cost(0.01, "leaf", "middle"), "deny:cost:max_per_session")
		a.decide(cost(0.01, "", "root"), "deny:cost:max_per_session")
		a.decide(cost(1, "x", "y"), "allow:")
		a.decide(cost(1, "y", "x"), "allow:")
	})
}

func TestHeldCostIsReservedWhenSpent(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		f.decide(cost(2.5, "s", ""), "deny:cost:max_per_action")
		first, second := f.hold(cost(2, "s", "")), f.hold(cost(2, "s", ""))
		f.approve(first)
		f.approve(second)
		f.decide(first, "allow:approval")
		f.decide(second, "deny:cost:max_per_session")
		f.decide(cost(1, "s", ""), "allow:cost")
		equal(t, "spent", call[[]api.Session](f, adminKey, "GET /v1/sessions?session_id=s", nil)[0].Cost, 3)
	})
}

func TestToolScope(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t))
	for tool, want := range map[string]string{"files:read_text": "filesystem", "files:write": ""} {
		equal(t, tool, call[api.ToolScope](f, hookKey, "GET /v1/tool-scope?tool="+tool, nil).Scope, want)
	}
}

func TestRequirePrior(t *testing.T) {
	eachPair(t, func(_ *testing.T, a, b fixture) {
		other := shell("make test")
		other.AgentID = "other"
		a.decide(other, "allow:")
		a.decide(shell("make test; mkfs x"), "deny:")
		b.decide(shell("make deploy"), "deny:")
		a.decide(shell("make test"), "allow:")
		race(a, b, 120, func(int) engine.Request { return shell("ls") })
		b.decide(shell("make deploy"), "allow:")
	})
}

func TestRequirePriorLooksPastOtherLaptops(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t))
	key := call[api.Key](f, adminKey, "POST /v1/keys", api.NewKey{Name: "own"}).Secret
	call[engine.Decision](f, key, "POST /v1/check", shell("make test"))
	testkit.Must(t, f.store.Write(api.LocalTenant, func(tx *store.Tx) error {
		for range historyDepth {
			tx.Append(newRecord(Caller{Key: "other"}, shell("ls"), engine.Decision{Decision: engine.Allow}))
		}
		return nil
	}))
	equal(t, "the verdict", call[engine.Decision](f, key, "POST /v1/check", shell("make deploy")).Decision, engine.Allow)
}

func TestOnlyALocalCallerIsJudgedByThisDisk(t *testing.T) {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	link := filepath.Join(home, "notes")
	testkit.Must(t, os.Symlink(filepath.Join(home, ".ssh", "id"), link))
	for local, bare := range map[bool]string{true: "deny:", false: "allow:"} {
		f := start(t, testdb.SQLite(t), func(o *Options) {
			o.Local, o.Observe = local, func(req engine.Request) engine.Request { return engine.Observe(req, home) }
		})
		req := engine.Request{Scope: "filesystem", Action: "read", Path: link}
		f.decide(req, bare)
		f.decide(engine.Observe(req, home), "deny:")
		req.Meta = map[string]string{"home": home}
		f.decide(req, "allow:")
	}
}

func TestOfflineRecords(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		f.decide(shell("ls"), "allow:")
		then := time.Now().Add(-3 * time.Hour).UTC().Truncate(time.Second)
		deny := engine.Decision{Decision: engine.Deny, MatchedRule: "deny:x"}
		records := []api.Record{
			{ID: "1", Timestamp: then, Request: shell("TOKEN=hunter22 x"), Result: deny, Key: "forged", Approval: &api.Resolution{ResolvedBy: "forged"}},
			{Kind: api.KindGuard, Timestamp: then.Add(24 * time.Hour), Request: shell("y"), Result: deny},
		}
		for _, added := range []int{2, 0} {
			equal(t, "added", call[api.Recorded](f, hookKey, "POST /v1/records", records).Added, added)
		}
		got := f.audit("until=1h")
		if len(got) != 1 || !got[0].Offline || !got[0].Timestamp.Equal(then) || got[0].Request.Command != "TOKEN=[REDACTED] x" || got[0].Key != "" || got[0].Approval != nil {
			t.Errorf("%+v", got)
		}
		equal(t, "a time in the future is kept", f.audit("kind=guard")[0].Timestamp.After(time.Now()), false)
		records[0].ID, records[1].Kind = "2", api.KindApproval
		f.Expect(http.StatusBadRequest, hookKey, "POST /v1/records", records)
		equal(t, "verified", call[api.Verification](f, adminKey, "GET /v1/audit/verify", nil).Records, 3)
	})
}

func TestRetention(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database)
		f.decide(shell("ls"), "allow:")
		testkit.Must(t, f.Close())
		f = start(t, database, func(o *Options) { o.Retention = func() time.Duration { return time.Nanosecond } })
		testkit.Eventually(t, "the removal is audited", func() bool { return len(f.audit("kind=retention")) == 1 })
		v := call[api.Verification](f, adminKey, "GET /v1/audit/verify", nil)
		// The record of the new retention went too.
		equal(t, "verification", v, api.Verification{OK: true, Records: 1, Pruned: 2, KeyInDatabase: true})
	})
}

func TestNothingIsAllowedUnaudited(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database)
		held := f.hold(shell("sudo ls"))
		f.approve(held)
		testdb.Exec(t, database, "ALTER TABLE chains RENAME TO away")
		for _, req := range []engine.Request{shell("ls"), held} {
			if got := f.Expect(http.StatusServiceUnavailable, "", "POST /v1/check", req); !strings.Contains(got, "cannot write the audit log") {
				t.Error(got)
			}
		}
		for _, command := range []string{"mkfs x", "sudo ls"} {
			d := call[engine.Decision](f, "", "POST /v1/check", shell(command))
			equal(t, command, d.Decision == engine.Deny && strings.Contains(d.Reason, "cannot write the audit log"), true)
		}
		f.Expect(http.StatusServiceUnavailable, "", "GET /health", nil)
		testdb.Exec(t, database, "ALTER TABLE away RENAME TO chains")
		f.Expect(http.StatusOK, "", "GET /health", nil)
		f.decide(held, "allow:approval")
	})
}

func TestPolicyReload(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	write := func(name, word string) {
		testkit.Must(t, os.WriteFile(at(name), []byte("version: '1'\nrules: [{scope: shell, allow: [{pattern: "+word+"}]}]\n"), 0o600))
	}
	write("real", "first")
	testkit.Must(t, os.Symlink("real", at("link")))
	f := start(t, testdb.SQLite(t), func(o *Options) { o.PolicyFile = at("link") })
	inForce := func(word, failure string) {
		t.Helper()
		f.decide(shell(word), "allow:")
		about, health := call[api.Policy](f, adminKey, "GET /v1/policy", nil), call[api.Health](f, "", "GET /health", nil)
		if !strings.Contains(about.Text, word) || !strings.Contains(about.Error, failure) || (about.Error == "") != (failure == "") || health.PolicyStale != (failure != "") {
			t.Errorf("after %s: %+v, %+v", word, about, health)
		}
	}
	write("real", "in-place")
	inForce("in-place", "")
	write("new", "renamed")
	testkit.Must(t, os.Rename(at("new"), at("real")))
	inForce("renamed", "")
	write("real", "x, colour: red")
	inForce("renamed", "link:2")
	testkit.Must(t, os.Truncate(at("real"), 0))
	inForce("renamed", "link")
	testkit.Must(t, os.Remove(at("link")))
	inForce("renamed", "no such file")
	write("other", "moved")
	testkit.Must(t, os.Symlink("other", at("link")))
	inForce("moved", "")

	// A save with the size and the time of the one before it.
	stamp := time.Now().Add(time.Hour)
	testkit.Must(t, os.Chtimes(at("other"), stamp, stamp))
	inForce("moved", "")
	write("other", "quick")
	testkit.Must(t, os.Chtimes(at("other"), stamp, stamp))
	testkit.Eventually(t, "the save is seen", func() bool { return f.decide(shell("quick"), "").Decision == engine.Allow })
}
