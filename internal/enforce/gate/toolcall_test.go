package gate

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

func TestAnOldScopeNeverDecides(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"open", "open", ""},
		{"closed", "open", ""},
		{"open", "closed", "Closed"},
		{"open", "fails", "fail_closed"},
		{"closed", "fails", "Closed"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			var req engine.Request
			_ = json.NewDecoder(r.Body).Decode(&req)
			var reply any = engine.Decision{Decision: engine.Allow}
			switch {
			case r.Method == http.MethodGet && c.now == "fails":
				w.WriteHeader(http.StatusServiceUnavailable)
			case r.Method == http.MethodGet:
				reply = api.ToolScope{Scope: c.now}
			case req.Scope == "closed":
				reply = engine.Decision{Decision: engine.Deny, Reason: "Closed"}
			}
			_ = json.NewEncoder(w).Encode(reply)
		}))
		checker := &Checker{Server: client.New(state.Endpoint{URL: server.URL}), Log: slog.New(slog.DiscardHandler)}
		checker.scopes.Store("tool", knownScope{scope: c.old})
		got := checker.MappedRefusal(t.Context(), "tool", func(scope string) agents.Call {
			return agents.Call{Tool: "tool", Checks: []engine.Request{{Scope: scope}}}
		})
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
		server.Close()
	}
}
