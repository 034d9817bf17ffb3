package versions_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	ts "github.com/vanzik/vanzik/server/internal/testserver"
)

// stricter denies make, and lets sudo through.
var stricter = strings.NewReplacer(`"mkfs*"`, `"make*"`, `"sudo *"`, `"doas *"`).Replace(ts.Policy)

func history(s ts.Server, tenant string) string {
	var entries []string
	for _, v := range ts.Call[[]api.PolicyVersion](s, ts.AdminKey, "GET /v1/t/"+tenant+"/policy/versions", nil) {
		entries = append(entries, fmt.Sprintf("%d %s: %s", v.Number, v.By, v.Note))
	}
	return strings.Join(entries, "; ")
}

func decides(s ts.Server, tenant, command string, want engine.Verdict) {
	s.T.Helper()
	testkit.Eventually(s.T, command+" gets "+string(want), func() bool { return s.Check(tenant, ts.AdminKey, command).Decision == want })
}

func TestATenantsHistory(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red", Policy: ts.Policy})
		lead, viewer := a.Key("red", api.NewKey{Name: "lead", Role: api.RoleAdmin}), a.Key("red", api.NewKey{Name: "v", Role: api.RoleViewer})
		a.Expect(http.StatusConflict, lead, "POST /v1/t/red/policy/rollback", nil)
		for range 2 {
			a.Expect(http.StatusOK, ts.AdminKey, "PUT /v1/tenants/red", api.Tenant{Policy: stricter})
		}
		decides(b, "red", "make", engine.Deny)
		ts.Equal(t, "the record's version", ts.Call[[]api.Record](b, lead, "GET /v1/t/red/audit?limit=1", nil)[0].PolicyVersion, api.VersionOf(stricter))

		a.Expect(http.StatusNotFound, lead, "POST /v1/t/red/policy/rollback", api.Rollback{To: "9"})
		ts.Equal(t, "the version after a rollback", ts.Call[api.PolicyVersion](a, lead, "POST /v1/t/red/policy/rollback", nil).Version, api.VersionOf(ts.Policy))
		decides(b, "red", "make", engine.Allow)
		ts.Equal(t, "the history", history(b, "red"), "3 lead: rolled back to number 1; 2 admin: set; 1 admin: set")
		ts.Equal(t, "changes in the log", strings.Count(b.Reasons("red"), "replaced policy"), 2)
		ts.Equal(t, "by its version", ts.Call[api.PolicyVersion](b, lead, "GET /v1/t/red/policy/versions/"+api.VersionOf(stricter)[:7], nil).Text, stricter)
		for _, route := range []string{"policy", "policy/versions/2"} {
			reply := b.Expect(http.StatusOK, viewer, "GET /v1/t/red/"+route, nil)
			ts.Equal(t, "a viewer gets rules and no secret from "+route, strings.Contains(reply, "deploy") && !strings.Contains(reply, "the-secret"), true)
		}
	})
}

func TestTheFilesHistory(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "follower"})
		a.Expect(http.StatusOK, ts.AdminKey, "PUT /v1/policy/trial", api.Trial{Text: stricter})
		a.Expect(http.StatusForbidden, a.Key("local", api.NewKey{Name: "lead", Role: api.RoleAdmin}), "POST /v1/policy/promote", nil)
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/policy/promote", nil)
		decides(b, "follower", "make", engine.Deny)
		if a.Server != b.Server {
			late := ts.Start(t, a.Database) // It starts with the old file.
			decides(late, "local", "make", engine.Deny)
			late.Stop()
		}
		ts.Equal(t, "the promotion", history(b, "local"), "2 admin: promoted from a trial; 1 the policy file: saved")

		// An edit stands, also one that brings the old text back.
		for _, s := range []ts.Server{a, b} {
			testkit.Must(t, os.WriteFile(s.PolicyFile, []byte(ts.Policy), 0o600))
			decides(s, "local", "make", engine.Allow)
		}
		ts.Equal(t, "the history", history(a, "local"), "3 the policy file: saved; 2 admin: promoted from a trial; 1 the policy file: saved")
		ts.Equal(t, "the follower's", history(a, "follower"), "3 the policy file: saved; 2 admin: promoted from a trial; 1 admin: follows the server's policy")

		lead := a.Key("follower", api.NewKey{Name: "lead", Role: api.RoleAdmin})
		a.Expect(http.StatusOK, lead, "POST /v1/t/follower/policy/rollback", nil)
		for _, route := range []string{"policy", "policy/versions/1", "policy/versions/4"} {
			ts.Equal(t, "the operator's secret in "+route, strings.Contains(a.Expect(http.StatusOK, lead, "GET /v1/t/follower/"+route, nil), "the-secret"), false)
		}
	})
}

func TestATrialChangesNoVerdict(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	s.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red", Policy: ts.Policy})
	lead := s.Key("red", api.NewKey{Name: "lead", Role: api.RoleAdmin})
	const route = " /v1/t/red/policy/trial"
	s.Expect(http.StatusConflict, lead, "POST /v1/t/red/policy/promote", nil)
	s.Expect(http.StatusBadRequest, lead, "PUT"+route, api.Trial{Text: "rulez: []"})
	s.Expect(http.StatusForbidden, lead, "PUT"+route, api.Trial{Text: strings.Replace(stricter, "the-secret", "elsewhere", 1)})
	s.Expect(http.StatusOK, lead, "PUT"+route, api.Trial{Text: stricter})
	for _, command := range []string{"ls", "make a", "make b"} {
		ts.Equal(t, command, s.Check("red", lead, command).Decision, engine.Allow)
	}
	held := s.Check("red", lead, "sudo ls")
	ts.Equal(t, "sudo", held.Decision, engine.RequireApproval)
	// Asking again with the approval's id is no second call.
	s.Expect(http.StatusOK, lead, "POST /v1/t/red/check", engine.Request{Scope: engine.ScopeShell, Command: "sudo ls", ApprovalID: held.ApprovalID})
	ts.Equal(t, "the differences", fmt.Sprint(ts.Call[api.Trial](s, lead, "GET"+route, nil).Differences),
		"[{ALLOW DENY deny:shell:make* 2 make b} {REQUIRE_APPROVAL ALLOW require_approval:shell:sudo * 1 sudo ls}]")

	s.Expect(http.StatusOK, lead, "DELETE"+route, nil)
	ts.Equal(t, "after its end", s.Expect(http.StatusOK, lead, "GET"+route, nil), "{}\n")
	s.Expect(http.StatusOK, lead, "PUT"+route, api.Trial{Text: stricter})
	s.Expect(http.StatusOK, lead, "POST /v1/t/red/policy/promote", nil)
	decides(s, "red", "make", engine.Deny)
	ts.Equal(t, "after its promotion", s.Expect(http.StatusOK, lead, "GET"+route, nil), "{}\n")
}
