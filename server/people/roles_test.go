package people_test

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/dashboard"
	"github.com/vanzik/vanzik/server/internal/conform"
	ts "github.com/vanzik/vanzik/server/internal/testserver"
)

// session returns the token of a person who has signed in.
func session(s ts.Server, tenant, person string, role api.Role) string {
	caller, err := s.SignIn(tenant, person, role, time.Hour)
	testkit.Must(s.T, err)
	token, err := s.IssueToken(caller, server.PurposeBearer, time.Hour)
	testkit.Must(s.T, err)
	return token
}

// status makes a request whose caller has gone already, so that no stream stays open.
func status(s ts.Server, key, line string) int {
	ctx, cancel := context.WithCancel(s.T.Context())
	cancel()
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequestWithContext(ctx, method, "http://localhost"+path, strings.NewReader("[not JSON"))
	r.Header.Set("Authorization", "Bearer "+key)
	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, r)
	return w.Code
}

// noRules lets the routes of a person's own machine be tried too.
type noRules struct{ dashboard.OwnRules }

func (noRules) Exceptions() ([]api.Exception, error) { return nil, nil }
func (noRules) Remove(string) error                  { return nil }
func (noRules) PausedUntil() (time.Time, error)      { return time.Time{}, nil }
func (noRules) Resume() error                        { return nil }

func TestEveryRouteWithEveryRoleAndTenant(t *testing.T) {
	t.Parallel()
	// admits says who may use a route of each role in their own tenant, besides the operator.
	admits := map[api.Role]string{
		"hook": "hook admin", "anyone": "hook member viewer approver admin", "member": "member approver admin",
		"viewer": "viewer approver admin", "approver": "approver admin", "admin": "admin", "operator": "",
	}
	s := ts.Start(t, testdb.SQLite(t))
	dashboard.MountOwnRules(s.Server, noRules{})
	tenants := []string{"local", "red", "blue"}
	keys := map[[2]string]string{}
	for _, tenant := range tenants {
		s.Send(ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: tenant})
		for _, role := range []api.Role{api.RoleHook, api.RoleViewer, api.RoleApprover, api.RoleAdmin} {
			keys[[2]string{tenant, string(role)}] = s.Key(tenant, api.NewKey{Name: "a-" + string(role), Role: role})
		}
		keys[[2]string{tenant, "member"}] = session(s, tenant, "dev@example.com", api.RoleMember)
	}
	operations := conform.Tagged(t, "")
	maps.Copy(operations, conform.Tagged(t, "team"))
	maps.Copy(operations, conform.Tagged(t, "dashboard"))
	delete(operations, "POST /v1/sign-out") // It would end the sessions.
	for operation, needs := range operations {
		if needs == "" {
			continue
		}
		operation = strings.NewReplacer("{id}", "x", "{name}", "x").Replace(operation)
		for _, tenant := range tenants {
			line := strings.Replace(operation, "/v1/", "/v1/t/"+tenant+"/", 1)
			if line == operation && tenant != "local" {
				continue
			}
			for holder, key := range keys {
				admitted := holder[0] == tenant && slices.Contains(strings.Fields(admits[needs]), holder[1])
				if code := status(s, key, line); admitted == (code == http.StatusForbidden) || code == http.StatusUnauthorized {
					t.Errorf("%s as %v: %d", line, holder, code)
				}
			}
			ts.Equal(t, line+" with the shared hook key", status(s, ts.HookKey, line) != http.StatusForbidden, needs == "hook" && tenant == "local")
			ts.Equal(t, line+" with a wrong key", status(s, "wrong", line), http.StatusUnauthorized)
			if code := status(s, ts.AdminKey, line); code == http.StatusForbidden || code == http.StatusUnauthorized || code == http.StatusMethodNotAllowed {
				t.Errorf("%s as the operator: %d", line, code)
			}
		}
		if line := strings.Replace(operation, "/v1/", "/v1/t/nobody/", 1); line != operation {
			ts.Equal(t, line, status(s, ts.AdminKey, line), http.StatusNotFound)
		}
	}
}

func TestPeopleSeeAndAnswerTheirOwnCalls(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		one := a.Key("local", api.NewKey{Name: "one", Person: "One@Example.com"})
		two := a.Key("local", api.NewKey{Name: "two", Person: "two@example.com"})
		member := session(a, "local", "one@example.com", api.RoleMember)
		own, others := a.Check("local", one, "sudo one").ApprovalID, a.Check("local", two, "sudo two").ApprovalID
		shared := a.Check("local", ts.HookKey, "sudo shared").ApprovalID
		for _, key := range []string{one, member} {
			for _, route := range []string{"approvals", "audit", "audit?key=two", "audit?person=two@example.com", "audit?q=sudo"} {
				reply := b.Expect(http.StatusOK, key, "GET /v1/"+route, nil)
				if strings.Contains(reply, "sudo two") || strings.Contains(reply, "sudo shared") || !strings.Contains(route, "two") && !strings.Contains(reply, "sudo one") {
					t.Errorf("%s: %s", route, reply)
				}
			}
			b.Expect(http.StatusOK, key, "GET /v1/approvals/"+own, nil)
			b.Expect(http.StatusNotFound, key, "GET /v1/approvals/"+others, nil)
		}
		b.Expect(http.StatusForbidden, one, "POST /v1/approve/"+own, nil)
		for _, id := range []string{others, shared} {
			b.Expect(http.StatusNotFound, member, "POST /v1/approve/"+id, nil)
			b.Expect(http.StatusNotFound, member, "POST /v1/deny/"+id, nil)
		}
		b.Expect(http.StatusOK, member, "POST /v1/approve/"+own, nil)
		answer := ts.Call[[]api.Record](b, ts.AdminKey, "GET /v1/audit?kind=approval&person=ONE@example.com", nil)
		if len(answer) != 1 || answer[0].Approval.ResolvedBy != "one@example.com" {
			t.Errorf("the answer's record: %+v", answer)
		}
	})
}

func TestSecondPerson(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	laptop := s.Key("local", api.NewKey{Name: "laptop", Person: "one@example.com"})
	admin := s.Key("local", api.NewKey{Name: "lead", Role: api.RoleAdmin})
	selves := []string{
		s.Key("local", api.NewKey{Name: "own", Role: api.RoleApprover, Person: "ONE@example.com"}),
		session(s, "local", "one@example.com", api.RoleMember), session(s, "local", "one@example.com", api.RoleAdmin),
	}
	// The rule that needs a second person is not the first to hold the call.
	id := s.Check("local", laptop, "sudo ls && deploy prod").ApprovalID
	for _, self := range selves {
		s.Expect(http.StatusForbidden, self, "POST /v1/approve/"+id, nil)
	}
	s.Expect(http.StatusOK, session(s, "local", "two@example.com", api.RoleApprover), "POST /v1/approve/"+id, nil)
	s.Expect(http.StatusOK, selves[1], "POST /v1/deny/"+s.Check("local", laptop, "deploy again").ApprovalID, nil)
	s.Expect(http.StatusOK, selves[0], "POST /v1/approve/"+s.Check("local", laptop, "sudo ls").ApprovalID, nil)
	s.Expect(http.StatusForbidden, admin, "POST /v1/approve/"+s.Check("local", admin, "deploy prod").ApprovalID, nil)
	s.Expect(http.StatusForbidden, ts.AdminKey, "POST /v1/approve/"+s.Check("local", ts.HookKey, "deploy prod").ApprovalID, nil)
}

func TestAnOwnGrantEndsWhenTheRuleNeedsASecondPerson(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	s.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
	laptop := s.Key("red", api.NewKey{Name: "laptop", Person: "one@example.com"})
	check := func() engine.Decision {
		return ts.Call[engine.Decision](s, laptop, "POST /v1/t/red/check", engine.Request{Scope: "shell", Command: "sudo ls", SessionID: "s"})
	}
	grant := func(person string) {
		t.Helper()
		s.Expect(http.StatusOK, session(s, "red", person, api.RoleApprover), "POST /v1/t/red/approve/"+check().ApprovalID, api.Answer{ForSession: true})
		ts.Equal(t, "after the grant of "+person, check().Decision, engine.Allow)
	}
	grant("one@example.com")
	s.Expect(http.StatusOK, ts.AdminKey, "PUT /v1/tenants/red", api.Tenant{Policy: strings.Replace(ts.Policy, "deploy *", "sudo ls", 1)})
	ts.Equal(t, "under the stricter rule", check().Decision, engine.RequireApproval)
	grant("two@example.com")
}

func TestALaptopsOwnWordMakesNobodyASecondPerson(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		join := func(invited string) api.Key {
			invite := ts.Call[api.Invite](a, ts.AdminKey, "POST /v1/invites", api.NewInvite{Person: invited})
			return ts.Call[api.Joined](a, "", "POST /v1/join", api.Join{Token: invite.Token, Person: "one@home.example", Host: "h"}).Key
		}
		one, two := session(a, "local", "one@example.com", api.RoleApprover), session(a, "local", "two@example.com", api.RoleApprover)
		approve := func(laptop api.Key, command string) string {
			return "POST /v1/approve/" + a.Check("local", laptop.Secret, command).ApprovalID
		}
		b.Expect(http.StatusOK, two, approve(join("one@example.com"), "deploy prod"), nil)

		laptop := join("")
		b.Expect(http.StatusOK, one, approve(laptop, "sudo ls"), nil)
		held := approve(laptop, "deploy prod")
		ts.Equal(t, "the way out", strings.Contains(b.Expect(http.StatusForbidden, one, held, nil), "keys confirm "+laptop.Name), true)
		ts.Equal(t, "in the fleet", ts.Call[[]api.Laptop](b, two, "GET /v1/fleet", nil)[1].Unconfirmed, true)
		confirm := "PUT /v1/keys/" + laptop.Name + "/person"
		a.Expect(http.StatusBadRequest, ts.AdminKey, confirm, api.Confirmation{})
		a.Expect(http.StatusNotFound, ts.AdminKey, "PUT /v1/keys/none/person", api.Confirmation{Person: "p"})
		a.Expect(http.StatusOK, ts.AdminKey, confirm, api.Confirmation{Person: "One@example.com"})
		ts.Equal(t, "the call is their own", strings.Contains(b.Expect(http.StatusForbidden, one, held, nil), "your own"), true)
		b.Expect(http.StatusOK, two, held, nil)
		ts.Equal(t, "its record", strings.HasSuffix(a.Reasons("local"), laptop.Name+" belongs to one@example.com"), true)
	})
}

func TestEndedKeysAreRefusedAndAudited(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
		a.Expect(http.StatusBadRequest, ts.AdminKey, "POST /v1/keys", api.NewKey{Name: "x", For: "soon"})
		brief, gone := a.Key("red", api.NewKey{Name: "brief", For: "300ms"}), a.Key("red", api.NewKey{Name: "gone"})
		testkit.Eventually(t, "the key expires", func() bool { return b.Send(brief, "GET /v1/t/red/identity", nil).Code == http.StatusUnauthorized })
		for range 2 {
			a.Expect(http.StatusOK, ts.AdminKey, "DELETE /v1/t/red/keys/gone", nil)
			a.Expect(http.StatusUnauthorized, gone, "POST /v1/t/red/sync", nil)
		}
		_, reasons, _ := strings.Cut(a.Reasons("red"), "\n")
		ts.Equal(t, "red's records", reasons,
			"admin made the hook key gone\nbrief was used, though it is expired\nadmin revoked the key gone\ngone was used, though it is revoked")
		ts.Equal(t, "its chain", ts.Call[api.Verification](b, ts.AdminKey, "GET /v1/t/red/audit/verify", nil).OK, true)
		a.Expect(http.StatusOK, ts.AdminKey, "DELETE /v1/tenants/red", nil)
		ts.Equal(t, "local's records", a.Reasons("local"), "admin added the tenant red\nadmin removed the tenant red, with its keys and its log")
	})
}
