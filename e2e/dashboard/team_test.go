//go:build e2e

package dashboard_test

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/browser"
	"github.com/vanzik/vanzik/server/api"
)

func TestATenantsViewerReadsItsPolicyAndFleet(t *testing.T) {
	d := newDesk(t)
	d.home.MustRun("tenants", "add", "follower")
	d.home.Env = append(d.home.Env, "VANZIK_TENANT_ID=follower")
	invite := strings.TrimSpace(d.home.MustRun("invites", "add").Stdout)
	_, err := d.api.Join(t.Context(), api.Join{Token: invite, Person: "dev@example.com", Host: "laptop"})
	testkit.Must(t, err)
	viewer := strings.TrimSpace(d.home.MustRun("keys", "add", "reader", "--role", "viewer").Stdout)
	d.home.Env = append(d.home.Env, "VANZIK_API_KEY="+viewer)

	page := browser.Open(t, d.link())
	page.WaitText("#tenant", "follower")
	page.Eval(`location.hash = "#/policy"`)
	page.WaitText(".source", "name: starter")
	page.Eval(`location.hash = "#/fleet"`)
	page.WaitText(".laptop", "dev@example.com (unconfirmed)")
}
