package server

import (
	"maps"
	"net/http"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/conform"
)

func TestDocumentListsEveryRoute(t *testing.T) {
	f := start(t, testdb.SQLite(t))
	want := map[string]api.Role{"GET /health": "", "GET /metrics": api.RoleAdmin, "GET /v1/openapi.yaml": api.RoleHook}
	for _, r := range f.routes() {
		want[r.method+" /v1/"+r.path] = r.role
	}
	for route, role := range want {
		if role == keyless && route != "GET /health" {
			want[route] = api.RoleHook
		}
	}
	if got := conform.Operations(t, false); !maps.Equal(got, want) {
		t.Errorf("documented: %v\nserved: %v", got, want)
	}
	equal(t, "served document", f.Expect(http.StatusOK, hookKey, "GET /v1/openapi.yaml", nil), string(openAPI))
}
