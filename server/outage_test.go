package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func TestNamedKeysAreDeniedWithoutTheDatabase(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database, func(o *Options) { o.Local = false })
		f.Expect(http.StatusOK, adminKey, "POST /v1/tenants", api.Tenant{ID: "red", Policy: strings.Replace(testPolicy, `"mkfs*"`, `"ls red"`, 1)})
		red, ours, gone := f.newKey("red", "a", api.RoleAdmin), f.newKey("local", "b", api.RoleHook), f.newKey("local", "c", api.RoleHook)
		f.Expect(http.StatusOK, red, "POST /v1/t/red/check", shell("ls"))
		f.Expect(http.StatusOK, ours, "POST /v1/check", shell("ls"))
		f.Expect(http.StatusOK, gone, "POST /v1/check", shell("ls"))
		f.Expect(http.StatusOK, adminKey, "DELETE /v1/keys/c", nil)
		f.Expect(http.StatusUnauthorized, gone, "POST /v1/check", shell("ls"))

		testdb.Exec(t, database, "ALTER TABLE keys RENAME TO keys_away", "ALTER TABLE tenants RENAME TO tenants_away")
		f.store.Publish(store.Event{Kind: store.Missed})
		for _, c := range []struct{ key, route, command string }{
			{red, "t/red/check", "ls red"}, {red, "t/red/check", "sudo ls"}, {adminKey, "t/red/check", "ls red"}, {ours, "check", "mkfs x"},
		} {
			d := call[engine.Decision](f, c.key, "POST /v1/"+c.route, shell(c.command))
			equal(t, c.command, d.Decision == engine.Deny && strings.Contains(d.Reason, "cannot write the audit log"), true)
		}
		f.Expect(http.StatusServiceUnavailable, ours, "POST /v1/check", shell("ls red"))
		f.Expect(http.StatusServiceUnavailable, red, "GET /v1/t/red/policy", nil)
		for _, key := range []string{red, gone, "wrong"} {
			f.Expect(http.StatusServiceUnavailable, key, "POST /v1/check", shell("mkfs x"))
		}
	})
}
