package server

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func (f fixture) newKey(tenant, name string, role api.Role) string {
	f.t.Helper()
	return call[api.Key](f, adminKey, "POST /v1/t/"+tenant+"/keys", map[string]any{"name": name, "role": role}).Secret
}

// The package people tries every route with every role.
func TestOnlyLocalChecksNeedNoKey(t *testing.T) {
	t.Parallel()
	for _, local := range []bool{true, false} {
		f := start(t, testdb.SQLite(t), func(o *Options) { o.Local = local })
		for _, r := range f.routes() {
			for _, prefix := range []string{" /v1/", " /v1/t/local/"} {
				line := r.method + prefix + strings.NewReplacer("{id}", "x", "{name}", "x").Replace(r.path)
				equal(t, line+" needs a key", f.Send("", line, nil).Code == http.StatusUnauthorized, !local || r.role != keyless)
				f.Expect(http.StatusUnauthorized, "wrong", line, nil)
			}
		}
		equal(t, "health", call[api.Health](f, "", "GET /health", nil), api.Health{Status: "ok", Version: "test"})
	}
}

func TestWebPagesAreKeptOut(t *testing.T) {
	t.Parallel()
	laptop := start(t, testdb.SQLite(t))
	team := start(t, testdb.SQLite(t), func(o *Options) { o.Local, o.URL, o.Hosts = false, "https://team.example", []string{"team.example"} })
	for _, c := range []struct {
		header       []string
		laptop, team int
	}{
		{[]string{"Host", "127.0.0.1:8080", "Origin", "http://127.0.0.1:8080", "Sec-Fetch-Site", "same-origin"}, 200, 200},
		{[]string{"Host", "[::1]:8080"}, 200, 200},
		{[]string{"Host", "LOCALHOST.:8080"}, 200, 200},
		{[]string{"Host", "team.example", "Origin", "https://team.example"}, 403, 200},
		{[]string{"Host", "192.0.2.1:8080"}, 403, 200},
		{[]string{"Host", "localhost.other.example"}, 403, 403},
		{[]string{"Origin", "https://other.example"}, 403, 403},
		{[]string{"Origin", "http://localhost:3000"}, 403, 403},
		{[]string{"Origin", "null"}, 403, 403},
		{[]string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, 403, 403},
		{[]string{"Sec-Fetch-Site", "same-site"}, 403, 403},
	} {
		for _, line := range []string{"POST /v1/check", "GET /v1/audit"} {
			got := [2]int{laptop.Send(adminKey, line, shell("ls"), c.header...).Code, team.Send(adminKey, line, shell("ls"), c.header...).Code}
			equal(t, line+" "+strings.Join(c.header, " "), got, [2]int{c.laptop, c.team})
		}
	}
	equal(t, "a link from elsewhere", laptop.Send("", "GET /health", nil, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document").Code, 200)
}

func TestTenantsAreApart(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		a.Expect(http.StatusOK, adminKey, "POST /v1/tenants", api.Tenant{ID: "red", Policy: "version: '1'\nrules: [{scope: shell, require_approval: [{pattern: '*'}]}]"})
		a.Expect(http.StatusOK, adminKey, "POST /v1/tenants", api.Tenant{ID: "blue"})
		a.Expect(http.StatusConflict, adminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
		a.Expect(http.StatusBadRequest, adminKey, "POST /v1/tenants", api.Tenant{ID: "a/b"})
		a.Expect(http.StatusBadRequest, adminKey, "PUT /v1/tenants/red", api.Tenant{Policy: "rulez: []"})
		a.Expect(http.StatusConflict, adminKey, "DELETE /v1/tenants/local", nil)
		red, blue := a.newKey("red", "lead", api.RoleAdmin), a.newKey("blue", "lead", api.RoleAdmin)

		held := call[engine.Decision](b, red, "POST /v1/t/red/check", shell("ls secret"))
		equal(t, "link", held.ApprovalURL, "http://localhost:1/dashboard?tenant=red#/approvals/"+held.ApprovalID)
		for _, line := range []string{"GET status/", "GET approvals/", "POST approve/", "POST deny/", "POST withdraw/"} {
			b.Expect(http.StatusNotFound, blue, strings.Replace(line, " ", " /v1/t/blue/", 1)+held.ApprovalID, nil)
		}
		b.Expect(http.StatusOK, red, "POST /v1/t/red/approve/"+held.ApprovalID, nil)
		for _, route := range []string{"audit?kind=check", "audit?kind=approval", "audit?q=secret", "approvals", "approvals?resolved=true", "sessions"} {
			equal(t, "blue's "+route, b.Expect(http.StatusOK, blue, "GET /v1/t/blue/"+route, nil), "[]\n")
			equal(t, "local's "+route, b.Expect(http.StatusOK, adminKey, "GET /v1/"+route, nil), "[]\n")
		}
		equal(t, "blue's counts", call[api.Stats](b, blue, "GET /v1/t/blue/stats", nil).Total, api.Counts{})
		equal(t, "red's counts", call[api.Stats](b, red, "GET /v1/t/red/stats", nil).Total, api.Counts{Held: 1})
		equal(t, "blue's verdict", call[engine.Decision](b, blue, "POST /v1/t/blue/check", shell("ls secret")).Decision, engine.Allow)
		equal(t, "the server's policy, to a tenant", call[api.Policy](b, blue, "GET /v1/t/blue/policy", nil).Text, "")

		a.Expect(http.StatusOK, adminKey, "PUT /v1/tenants/red", api.Tenant{})
		testkit.Eventually(t, "the other replica has the new policy", func() bool {
			return call[engine.Decision](b, red, "POST /v1/t/red/check", shell("ls")).Decision == engine.Allow
		})
		a.Expect(http.StatusOK, adminKey, "DELETE /v1/tenants/red", nil)
		a.Expect(http.StatusOK, adminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
		testkit.Eventually(t, "the old tenant's key is refused", func() bool { return b.Send(red, "GET /v1/t/red/audit", nil).Code == http.StatusUnauthorized })
		equal(t, "the new tenant's log", b.Expect(http.StatusOK, adminKey, "GET /v1/t/red/audit", nil), "[]\n")
		equal(t, "its chain", call[api.Verification](b, adminKey, "GET /v1/t/red/audit/verify", nil).OK, true)
		equal(t, "tenants", len(call[[]api.Tenant](b, adminKey, "GET /v1/tenants", nil)), 3)
	})
}

func TestNamedKeys(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		one, two, boss := a.newKey("local", "one", api.RoleHook), a.newKey("local", "two", api.RoleHook), a.newKey("local", "on-call", api.RoleAdmin)
		a.Expect(http.StatusConflict, adminKey, "POST /v1/keys", api.Key{Name: "admin"})
		a.Expect(http.StatusBadRequest, boss, "POST /v1/keys", api.Key{Name: "up", Role: api.RoleOperator})
		if list := b.Expect(http.StatusOK, boss, "GET /v1/keys", nil); strings.Contains(list, one) || !strings.Contains(list, `"on-call"`) {
			t.Errorf("keys: %s", list)
		}

		replay := shell("sudo ls")
		replay.ApprovalID = call[engine.Decision](b, one, "POST /v1/check", replay).ApprovalID
		b.Expect(http.StatusNotFound, two, "GET /v1/status/"+replay.ApprovalID, nil)
		b.Expect(http.StatusForbidden, two, "POST /v1/withdraw/"+replay.ApprovalID, nil)
		b.Expect(http.StatusOK, boss, "POST /v1/approve/"+replay.ApprovalID, nil)
		equal(t, "spent with another key", call[engine.Decision](b, two, "POST /v1/check", replay).MatchedRule, "deny:approval:mismatch")
		equal(t, "spent with its key", call[engine.Decision](b, one, "POST /v1/check", replay).Reason, "Approved by on-call")
		equal(t, "audited key", b.audit("")[0].Key, "one")

		caller, err := a.identify(t.Context(), boss)
		testkit.Must(t, err)
		link, _ := a.IssueToken(caller, "link", time.Hour)
		bearer, _ := a.IssueToken(caller, PurposeBearer, time.Hour)
		stale, _ := a.IssueToken(caller, PurposeBearer, -time.Second)
		b.Expect(http.StatusOK, bearer, "GET /v1/audit", nil)
		b.Expect(http.StatusUnauthorized, link, "GET /v1/audit", nil)
		b.Expect(http.StatusUnauthorized, stale, "GET /v1/audit", nil)
		for _, want := range []string{"on-call", ""} {
			redeemed, _ := b.RedeemToken(t.Context(), "link", link)
			equal(t, "redeemed", redeemed.Key, want)
		}

		a.Expect(http.StatusOK, adminKey, "DELETE /v1/keys/on-call", nil)
		a.Expect(http.StatusUnauthorized, boss, "GET /v1/audit", nil)
		testkit.Eventually(t, "the other replica refuses the key", func() bool { return b.Send(boss, "GET /v1/audit", nil).Code == http.StatusUnauthorized })
		b.Expect(http.StatusUnauthorized, bearer, "GET /v1/audit", nil)
		a.Expect(http.StatusConflict, adminKey, "POST /v1/keys", api.Key{Name: "on-call"})
		a.Expect(http.StatusNotFound, adminKey, "DELETE /v1/keys/nobody", nil)
	})
}

func TestUnknownRoutesGetJSONErrors(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t))
	equal(t, "a wrong path", f.Expect(http.StatusNotFound, "", "GET /v1/chek", nil), `{"error":"there is no route /v1/chek"}`+"\n")
	equal(t, "a wrong method", f.Expect(http.StatusMethodNotAllowed, "", "GET /v1/t/local/check", nil), `{"error":"this route takes POST"}`+"\n")
	equal(t, "the methods", f.Send("", "PUT /v1/keys", nil).Header().Get("Allow"), "GET, POST")
	equal(t, "no key", f.Expect(http.StatusUnauthorized, "", "GET /v1/audit", nil), `{"error":"this route needs a key, sent as Authorization: Bearer KEY"}`+"\n")
}
