package people_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	ts "github.com/vanzik/vanzik/server/internal/testserver"
	"github.com/vanzik/vanzik/server/people"
)

// provider starts one that signs whatever claims a code holds, as JSON. A real
// provider, which makes no wrong tokens, is in e2e/team.
func provider(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	keys := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			keys.ServeHTTP(w, r)
			return
		}
		token := oidctest.SignIDToken(key, "k", oidc.RS256, r.FormValue("code"))
		if strings.Contains(r.FormValue("code"), "badly signed") {
			token = token[:len(token)-8] + "AAAAAAAA"
		}
		server.Reply(w, http.StatusOK, map[string]string{"access_token": "x", "token_type": "Bearer", "id_token": token})
	}))
	t.Cleanup(web.Close)
	keys.SetIssuer(web.URL)
	return web.URL
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	s, issuer := ts.Start(t, testdb.SQLite(t)), provider(t)
	s.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
	config := people.Provider{Issuer: issuer, ClientID: "vanzik"}
	for _, text := range []string{"cn=sec,o=x=viewer", "leads=red:approver", "others=blue:admin"} {
		grant, err := people.ParseGrant(text)
		testkit.Must(t, err)
		config.Grants = append(config.Grants, grant)
	}
	people.MountSignIn(s.Server, "http://localhost", config)
	get := func(address string, cookies ...*http.Cookie) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost"+address, nil)
		for _, cookie := range cookies {
			r.AddCookie(cookie)
		}
		s.Handler().ServeHTTP(w, r)
		return w
	}
	ts.Equal(t, "a start for no tenant", get("/oidc/start?tenant=nobody").Code, http.StatusNotFound)

	type claims = map[string]any
	for name, c := range map[string]struct {
		claims   claims
		state    string
		noCookie bool
		want     string // the role, or a part of the refusal
	}{
		"no group":         {want: "member"},
		"one group":        {claims: claims{"groups": "cn=sec,o=x"}, want: "viewer"},
		"the strongest":    {claims: claims{"groups": []any{"leads", "cn=sec,o=x", claims{}}}, want: "approver"},
		"another tenant's": {claims: claims{"groups": []string{"others"}}, want: "member"},
		"wrong issuer":     {claims: claims{"iss": "https://other.example"}, want: "issued by a different provider"},
		"wrong audience":   {claims: claims{"aud": "other"}, want: "expected audience"},
		"wrong nonce":      {claims: claims{"nonce": "other"}, want: "nonce of another"},
		"wrong signature":  {claims: claims{"note": "badly signed"}, want: "signature"},
		"expired":          {claims: claims{"exp": 1}, want: "expired"},
		"unverified":       {claims: claims{"email_verified": false}, want: "no verified email"},
		"wrong state":      {state: "other.red", want: "the state is not"},
		"another browser":  {noCookie: true, want: "the state is not"},
	} {
		started := get("/oidc/start?tenant=red")
		next, err := url.Parse(started.Header().Get("Location"))
		testkit.Must(t, err)
		all := claims{"iss": issuer, "aud": "vanzik", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(), "nonce": next.Query().Get("nonce"), "email": "Dev@example.com"}
		maps.Copy(all, c.claims)
		code, _ := json.Marshal(all)
		query, cookies := url.Values{"code": {string(code)}, "state": {next.Query().Get("state")}}, started.Result().Cookies()
		if c.state != "" {
			query.Set("state", c.state)
		} else if c.noCookie {
			cookies = nil
		}
		reply := get("/oidc/callback?"+query.Encode(), cookies...)
		link, signedIn := strings.CutPrefix(reply.Header().Get("Location"), "http://localhost/dashboard?tenant=red#sign-in=")
		if !signedIn {
			if reply.Code < http.StatusBadRequest || !strings.Contains(reply.Body.String(), c.want) {
				t.Errorf("%s: %d %s", name, reply.Code, reply.Body)
			}
			continue
		}
		token := ts.Call[api.Token](s, "", "POST /v1/t/red/sign-in", api.Token{Token: link}).Token
		ts.Equal(t, name, ts.Call[api.Identity](s, token, "GET /v1/t/red/identity", nil), api.Identity{TenantID: "red", Role: api.Role(c.want), Person: "dev@example.com"})
	}
	ts.Equal(t, "sign-ins in the log", strings.Count(s.Reasons("red"), "dev@example.com signed in as"), 4)
}

func TestASignInEnds(t *testing.T) {
	t.Parallel()
	s := ts.Start(t, testdb.SQLite(t))
	caller, err := s.SignIn("local", "dev@example.com", api.RoleAdmin, -time.Second)
	testkit.Must(t, err)
	token, err := s.IssueToken(caller, server.PurposeBearer, time.Hour)
	testkit.Must(t, err)
	s.Expect(http.StatusUnauthorized, token, "GET /v1/keys", nil)
}

func TestBadGrants(t *testing.T) {
	for _, text := range []string{"", "admin", "=admin", "g=", "g=operator", "g=hook", "g=:admin", "g=red:"} {
		if grant, err := people.ParseGrant(text); err == nil {
			t.Errorf("%q was read as %+v", text, grant)
		}
	}
}
