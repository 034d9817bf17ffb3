package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/conform"
	"github.com/vanzik/vanzik/server/store"
)

const hookKey, adminKey = "the-hook-key", "the-admin-key"

const testPolicy = `version: "1"
rules:
  - scope: shell
    deny: [{pattern: "mkfs*"}]
    require_approval: [{pattern: "sudo *"}]
    allow:
      - pattern: "ls *"
      - pattern: "make test"
      - pattern: "make deploy"
        conditions: [{require_prior: "make test", time_window: 1h}]
  - scope: filesystem
    deny: [{paths: ["~/.ssh/**"]}]
    allow: [{paths: ["/**"]}]
  - scope: network
    allow: [{domain: "*.example.com"}]
    rate_limit: {max_requests: 5, window: 1h}
  - scope: cost
    limits: {max_per_action: "$2.00", max_per_session: "$3.00", alert_threshold: "$1.00"}
tool_scope_map: [{pattern: "files:read_*", scope: filesystem}]
`

// fixture is a server whose every reply is checked against the OpenAPI document.
type fixture struct {
	*Server
	conform.Client
	t *testing.T
}

func start(t *testing.T, database string, change ...func(*Options)) fixture {
	t.Helper()
	opts := Options{
		Store: store.Options{Database: database}, PolicyFile: filepath.Join(t.TempDir(), "policy.yaml"),
		HookKey: hookKey, AdminKey: adminKey, URL: "http://localhost:1", Local: true, Version: "test",
	}
	testkit.Must(t, os.WriteFile(opts.PolicyFile, []byte(testPolicy), 0o600))
	for _, fn := range change {
		fn(&opts)
	}
	s, err := New(opts)
	testkit.Must(t, err)
	t.Cleanup(func() { s.Close() })
	return fixture{s, conform.Client{T: t, Served: s}, t}
}

// eachServer runs test on a server of each database.
func eachServer(t *testing.T, test func(*testing.T, fixture)) {
	testdb.Each(t, func(t *testing.T, database string) { test(t, start(t, database)) })
}

// eachPair runs test on two replicas that share PostgreSQL, and on one SQLite server in both parts.
func eachPair(t *testing.T, test func(t *testing.T, a, b fixture)) {
	eachServer(t, func(t *testing.T, a fixture) {
		b := a
		if database := a.opts.Store.Database; store.IsPostgres(database) {
			b = start(t, database)
		}
		test(t, a, b)
	})
}

func call[T any](f fixture, key, line string, body any) (reply T) {
	f.t.Helper()
	f.Decode(&reply, key, line, body)
	return reply
}

// decide makes a check, whose rule has to start with that text.
func (f fixture) decide(req engine.Request, rule string) engine.Decision {
	f.t.Helper()
	d := call[engine.Decision](f, hookKey, "POST /v1/check", req)
	if !strings.HasPrefix(d.MatchedRule, rule) || !strings.HasPrefix(d.MatchedRule, strings.ToLower(string(d.Decision))) {
		f.t.Errorf("%.60q: %+v, want rule %s", req.Target(), d, rule)
	}
	return d
}

// hold makes a check that is held, and returns the request that spends its approval.
func (f fixture) hold(req engine.Request) engine.Request {
	f.t.Helper()
	req.ApprovalID = f.decide(req, "require_approval:").ApprovalID
	return req
}

func (f fixture) approve(held engine.Request) {
	f.t.Helper()
	f.Expect(http.StatusOK, adminKey, "POST /v1/approve/"+held.ApprovalID, nil)
}

func (f fixture) statusOf(held engine.Request, wait string) api.Status {
	f.t.Helper()
	return call[api.Status](f, hookKey, "GET /v1/status/"+held.ApprovalID+"?wait="+wait, nil)
}

func (f fixture) wantPending(n int) []api.Approval {
	f.t.Helper()
	pending := call[[]api.Approval](f, adminKey, "GET /v1/approvals", nil)
	if len(pending) != n {
		f.t.Fatalf("%d approvals are pending, want %d", len(pending), n)
	}
	return pending
}

func (f fixture) audit(query string) []api.Record {
	f.t.Helper()
	return call[[]api.Record](f, adminKey, "GET /v1/audit?"+query, nil)
}

// shell returns a request; meta holds names and values in turn.
func shell(command string, meta ...string) engine.Request {
	req := engine.Request{Scope: "shell", Command: command, AgentID: "agent", SessionID: "session", Meta: map[string]string{}}
	for i := 0; i < len(meta); i += 2 {
		req.Meta[meta[i]] = meta[i+1]
	}
	return req
}

// race makes n checks at once, on two replicas in turn, and counts the allowed ones.
func race(a, b fixture, n int, request func(i int) engine.Request) (allowed int) {
	verdicts := make(chan engine.Verdict, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { verdicts <- []fixture{a, b}[i%2].decide(request(i), "").Decision })
	}
	all.Wait()
	for range n {
		if <-verdicts == engine.Allow {
			allowed++
		}
	}
	return allowed
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
