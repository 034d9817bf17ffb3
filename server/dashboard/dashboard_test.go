package dashboard

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/conform"
	"github.com/vanzik/vanzik/server/store"
)

const (
	hookKey, adminKey = "the-hook-key", "the-admin-key"
	held              = `{"scope":"shell","command":"ls && sudo true"}`
	rules             = "version: \"1\"\nrules:\n  - scope: shell\n    allow: [{pattern: \"*\"}]\n    require_approval: [{pattern: \"sudo *\"}]\n"
)

type replica struct {
	t   *testing.T
	url string
	db  *store.Store
}

func start(t *testing.T, database string) replica {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	testkit.Must(t, os.WriteFile(file, []byte(rules), 0o600))
	srv, err := server.New(server.Options{
		Store: store.Options{Database: database, Key: "the-audit-key"}, PolicyFile: file, HookKey: hookKey, AdminKey: adminKey, Local: true,
	})
	testkit.Must(t, err)
	Mount(srv)
	MountOwnRules(srv, new(oneProposal))
	web := httptest.NewServer(documented(t, srv.Handler()))
	t.Cleanup(func() {
		web.Close()
		testkit.Must(t, srv.Close())
	})
	return replica{t, web.URL, srv.Store()}
}

// documented checks each reply of the API, but for the endless one, against the OpenAPI document.
func documented(t *testing.T, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/v1/") || strings.HasSuffix(r.URL.Path, "/events") {
			next.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		reply := httptest.NewRecorder()
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(reply, r)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if err := conform.Check(t, r, reply); err != nil {
			t.Errorf("%s departs from the OpenAPI document: %v", r.Pattern, err)
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

// pair returns two replicas on PostgreSQL, and the same server twice on SQLite.
func pair(t *testing.T, database string) (a, b replica) {
	if a = start(t, database); store.IsPostgres(database) {
		return a, start(t, database)
	}
	return a, a
}

// send makes a request, such as "GET /v1/audit".
func (r replica) send(route, key, body string) *http.Response {
	method, address, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url+address, strings.NewReader(body))
	testkit.Must(r.t, err)
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req)
	testkit.Must(r.t, err)
	return resp
}

func (r replica) expect(status int, route, key, body string) gjson.Result {
	r.t.Helper()
	resp := r.send(route, key, body)
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body)
	if resp.StatusCode != status {
		r.t.Fatalf("%s: %d, want %d: %s", route, resp.StatusCode, status, reply)
	}
	return gjson.ParseBytes(reply)
}

// tenant adds a tenant, and returns a session of its admin.
func (r replica) tenant(id string) string {
	r.expect(200, "POST /v1/tenants", adminKey, `{"id":"`+id+`"}`)
	key := r.expect(200, "POST /v1/t/"+id+"/keys", adminKey, `{"name":"lead","role":"admin"}`).Get("key").Str
	link := r.expect(200, "POST /v1/t/"+id+"/sign-in-links", key, "")
	return r.expect(200, "POST /v1/t/"+id+"/sign-in", "", link.Raw).Get("token").Str
}

func TestALinkWorksOnceOnAnyReplica(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		a, b := pair(t, database)
		link := a.expect(200, "POST /v1/sign-in-links", adminKey, "")
		a.expect(401, "GET /v1/audit", link.Get("token").Str, "")
		var signedIn atomic.Int32
		var browsers sync.WaitGroup
		for i := range 20 {
			browsers.Go(func() {
				resp := []replica{a, b}[i%2].send("POST /v1/sign-in", "", link.Raw)
				if resp.Body.Close(); resp.StatusCode == http.StatusOK {
					signedIn.Add(1)
				}
			})
		}
		if browsers.Wait(); signedIn.Load() != 1 {
			t.Errorf("one link signed in %d times", signedIn.Load())
		}

		session := b.expect(200, "POST /v1/sign-in", "", a.expect(200, "POST /v1/sign-in-links", adminKey, "").Raw)
		token := session.Get("token").Str
		a.expect(401, "POST /v1/sign-in", "", session.Raw)
		a.expect(200, "GET /v1/audit", token, "")
		a.expect(204, "POST /v1/sign-out", token, "")
		b.expect(401, "GET /v1/audit", token, "")
	})
}

func TestRoutesNeedAReaderOfTheTenant(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	outsider := r.tenant("other")
	routes := map[string]api.Role{
		"POST /v1/sign-in-links": api.RoleViewer, "POST /v1/try": api.RoleViewer, "POST /v1/rule": api.RoleViewer,
		"POST /v1/sign-out": server.Anyone, "GET /v1/events": server.Anyone, "GET /v1/audit/export": server.Anyone, "POST /v1/locate": server.Anyone,
		"GET /v1/exceptions": api.RoleAdmin, "POST /v1/exceptions": api.RoleAdmin, "DELETE /v1/exceptions/{id}": api.RoleAdmin,
		"GET /v1/pause": api.RoleAdmin, "DELETE /v1/pause": api.RoleAdmin,
		"POST /v1/sign-in": "", "GET /v1/key-owner": "",
	}
	if got := conform.Operations(t, true); !maps.Equal(got, routes) {
		t.Errorf("documented: %v", got)
	}
	maps.DeleteFunc(routes, func(_ string, role api.Role) bool { return role == "" })
	r.expect(401, "GET /v1/key-owner", "", "")
	if owner := r.expect(200, "GET /v1/key-owner", outsider, ""); owner.Get("tenant_id").Str != "other" {
		t.Errorf("the owner: %s", owner.Raw)
	}
	for route := range routes {
		r.expect(401, route, "", held)
		r.expect(403, route, hookKey, held)
		r.expect(403, route, outsider, held)
	}
	for body, status := range map[string]int{"": 401, `{"token":"` + adminKey + `"}`: 401, "{": 400} {
		r.expect(status, "POST /v1/sign-in", "", body)
	}
}

// catchUp waits until r has heard of all that other has done. Notices arrive in order.
func (r replica) catchUp(other replica) {
	var heard atomic.Bool
	defer r.db.Subscribe(func(e store.Event) {
		if e.Kind == store.RecordWritten && e.Tenant == api.LocalTenant {
			heard.Store(true)
		}
	})()
	testkit.Eventually(r.t, "the replica hears of a check", func() bool {
		other.expect(200, "POST /v1/check", "", `{"scope":"shell","command":"ls"}`)
		return heard.Load()
	})
}

func TestEventsReachTheirOwnTenantUntilItsKeyIsRevoked(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		a, b := pair(t, database)
		session := a.tenant("other")
		b.catchUp(a)
		quiet := b.send("GET /v1/t/other/events", session, "")
		defer quiet.Body.Close()
		busy := b.send("GET /v1/events", adminKey, "")
		defer busy.Body.Close()

		a.expect(200, "POST /v1/check", "", held)
		for lines, missing := bufio.NewScanner(busy.Body), map[string]bool{"data: approvals": true, "data: audit": true}; len(missing) > 0; {
			if !lines.Scan() {
				t.Fatalf("the stream ended without %v: %v", missing, lines.Err())
			}
			delete(missing, lines.Text())
		}
		// Whatever had leaked would come before this.
		b.db.Publish(store.Event{Kind: store.PolicyChanged, Tenant: "other"})
		for lines := bufio.NewScanner(quiet.Body); lines.Text() != "data: policy"; {
			if !lines.Scan() || strings.HasPrefix(lines.Text(), "data: a") {
				t.Fatalf("the other tenant heard %q, %v", lines.Text(), lines.Err())
			}
		}
		a.expect(200, "DELETE /v1/t/other/keys/lead", adminKey, "")
		if _, err := io.Copy(io.Discard, quiet.Body); err != nil {
			t.Errorf("the stream did not end with its key: %v", err)
		}
	})
}

func TestEveryFileThatTheAppNamesIsEmbedded(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	types := map[string]string{"": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg"}
	wanted := map[string]bool{"/": true, "/dashboard": true, "/dashboard/": true}
	names, err := fs.Glob(static, "static/*")
	testkit.Must(t, err)
	for _, name := range names {
		text, _ := static.ReadFile(name)
		for _, m := range regexp.MustCompile(`(?:src|href)="([^#"]+)"|from "([^"]+)"`).FindAllStringSubmatch(string(text), -1) {
			wanted["/"+m[1]+strings.Replace(m[2], "./", "dashboard/", 1)] = true
		}
	}
	for address := range wanted {
		resp := r.send("GET "+address, "", "")
		resp.Body.Close()
		if h := resp.Header; resp.StatusCode != http.StatusOK || h.Get("Content-Security-Policy") != contentPolicy ||
			!strings.HasPrefix(h.Get("Content-Type"), types[path.Ext(address)]) {
			t.Errorf("%s: %s %v", address, resp.Status, h)
		}
	}
	if !wanted["/dashboard/live.js"] || !wanted["/dashboard/theme/theme.css"] {
		t.Errorf("references were missed: %v", wanted)
	}
	r.expect(404, "GET /dashboard/missing.js", "", "")
}
