// Package testserver runs a team server with all its parts, for their tests.
// Every reply is checked against the OpenAPI document.
package testserver

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/natefinch/atomic"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/dashboard"
	"github.com/vanzik/vanzik/server/fleet"
	"github.com/vanzik/vanzik/server/internal/conform"
	"github.com/vanzik/vanzik/server/people"
	"github.com/vanzik/vanzik/server/store"
	"github.com/vanzik/vanzik/server/versions"
)

// The server's own keys.
const (
	HookKey  = "the-hook-key"
	AdminKey = "the-admin-key"
)

// Policy is the text of the server's policy file at its start.
const Policy = `version: "1"
notifications:
  on_deny: [{type: webhook, url: "http://127.0.0.1:1/the-secret"}]
rules:
  - scope: shell
    deny: [{pattern: "mkfs*"}]
    require_approval:
      - pattern: "sudo *"
      - {pattern: "deploy *", second_person: true}
    allow: [{pattern: "*"}]
`

// Server is one replica.
type Server struct {
	*server.Server
	conform.Client
	Database, PolicyFile string
	// Stop may be called before the test ends.
	Stop func()
}

// Start starts a replica with a policy file of its own.
func Start(t testing.TB, database string) Server {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	testkit.Must(t, os.WriteFile(file, []byte(Policy), 0o600))
	srv, err := server.New(server.Options{
		Store: store.Options{Database: database, Key: "the-audit-key"}, PolicyFile: file, HookKey: HookKey, AdminKey: AdminKey, URL: "http://localhost",
	})
	testkit.Must(t, err)
	dashboard.Mount(srv)
	policies := versions.Mount(srv, versions.Options{
		SaveFile: func(text string) error { return atomic.WriteFile(file, strings.NewReader(text)) }, Replicated: store.IsPostgres(database),
	})
	people.Mount(srv, policies)
	laptops := fleet.Mount(srv, policies)
	stop := sync.OnceFunc(func() {
		laptops.Close()
		policies.Close()
		testkit.Must(t, srv.Close())
	})
	t.Cleanup(stop)
	return Server{srv, conform.Client{T: t, Served: srv}, database, file, stop}
}

// EachPair runs test on two replicas that share PostgreSQL, and on one SQLite server in both parts.
func EachPair(t *testing.T, test func(t *testing.T, a, b Server)) {
	testdb.Each(t, func(t *testing.T, database string) {
		a := Start(t, database)
		b := a
		if store.IsPostgres(database) {
			b = Start(t, database)
		}
		test(t, a, b)
	})
}

// Call makes a request that has to succeed, and decodes the reply.
func Call[T any](s Server, key, line string, body any) (reply T) {
	s.T.Helper()
	s.Decode(&reply, key, line, body)
	return reply
}

// Key makes a key, and returns its secret.
func (s Server) Key(tenant string, asked api.NewKey) string {
	s.T.Helper()
	return Call[api.Key](s, AdminKey, "POST /v1/t/"+tenant+"/keys", asked).Secret
}

// Check checks a shell command.
func (s Server) Check(tenant, key, command string) engine.Decision {
	s.T.Helper()
	return Call[engine.Decision](s, key, "POST /v1/t/"+tenant+"/check", engine.Request{Scope: engine.ScopeShell, Command: command})
}

// Reasons returns those of a tenant's records of administration, oldest first, one on each line.
func (s Server) Reasons(tenant string) string {
	var reasons []string
	for _, r := range Call[[]api.Record](s, AdminKey, "GET /v1/t/"+tenant+"/audit?kind=admin&order=asc", nil) {
		reasons = append(reasons, r.Result.Reason)
	}
	return strings.Join(reasons, "\n")
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
