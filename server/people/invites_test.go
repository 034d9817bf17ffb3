package people_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vanzik/vanzik/server/api"
	ts "github.com/vanzik/vanzik/server/internal/testserver"
)

func TestInvites(t *testing.T) {
	ts.EachPair(t, func(t *testing.T, a, b ts.Server) {
		a.Expect(http.StatusOK, ts.AdminKey, "POST /v1/tenants", api.Tenant{ID: "red"})
		invite := func(asked api.NewInvite) api.Invite {
			return ts.Call[api.Invite](a, ts.AdminKey, "POST /v1/t/red/invites", asked)
		}
		refused := func(token, why string) {
			t.Helper()
			if reply := b.Expect(http.StatusUnauthorized, "", "POST /v1/join", api.Join{Token: token, Person: "p", Host: "h"}); !strings.Contains(reply, why) {
				t.Errorf("got %s, want %q", reply, why)
			}
		}

		personal := invite(api.NewInvite{Person: "Dev@example.com"})
		join := api.Join{Token: personal.Token, Person: "boss@example.com", Host: "Dev’s Mac.local", DryRun: true}
		preview := ts.Call[api.Joined](b, "", "POST /v1/join", join)
		if preview.Key.Secret != "" || !strings.Contains(preview.Policy.Text, "mkfs") || strings.Contains(preview.Policy.Text, "the-secret") {
			t.Errorf("the preview: %+v", preview)
		}
		join.DryRun = false
		key := ts.Call[api.Joined](b, "", "POST /v1/join", join).Key
		ts.Equal(t, "the laptop", ts.Call[api.Identity](a, key.Secret, "GET /v1/t/red/identity", nil),
			api.Identity{TenantID: "red", Role: api.RoleHook, Key: "dev@dev-s-mac.local", Person: "dev@example.com"})
		a.Expect(http.StatusUnauthorized, personal.Token, "GET /v1/t/red/identity", nil)

		revoked := invite(api.NewInvite{})
		a.Expect(http.StatusBadRequest, "", "POST /v1/join", api.Join{Token: revoked.Token, Host: "h"})
		a.Expect(http.StatusNotFound, ts.AdminKey, "DELETE /v1/invites/"+revoked.ID, nil)
		a.Expect(http.StatusOK, ts.AdminKey, "DELETE /v1/t/red/invites/"+revoked.ID, nil)
		refused(personal.Token, "used up")
		refused(revoked.Token, "revoked")
		refused(invite(api.NewInvite{For: "1us"}).Token, "expired")
		refused(key.Secret, "no such invite")

		three := invite(api.NewInvite{Uses: 3})
		var joined atomic.Int32
		var all sync.WaitGroup
		for i := range 10 {
			all.Go(func() {
				if []ts.Server{a, b}[i%2].Send("", "POST /v1/join", api.Join{Token: three.Token, Person: "p", Host: "h"}).Code == http.StatusOK {
					joined.Add(1)
				}
			})
		}
		all.Wait()
		ts.Equal(t, "laptops that joined at once", joined.Load(), 3)
		ts.Equal(t, "the third's record", strings.Contains(a.Reasons("red"), "p@h-3 joined from h with the invite "+three.ID), true)
		ts.Equal(t, "tokens in the list", strings.Contains(a.Expect(http.StatusOK, ts.AdminKey, "GET /v1/t/red/invites", nil), "vzk_"), false)
	})
}
