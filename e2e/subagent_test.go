//go:build e2e && unix

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
	"github.com/vanzik/vanzik/server/api"
)

const subagentsTask = "Do the errand."

var claudeSubagent = mockmodel.Call{Tool: "Agent", Input: map[string]any{"description": "Errand", "prompt": subagentsTask, "subagent_type": "general-purpose"}}

// withSubagent sends a subagent's requests to a model of its own.
func withSubagent(t *testing.T, child *mockmodel.Model) func(string) string {
	return func(parent string) string {
		server := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			body, _ := io.ReadAll(r.In.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
			target, _ := url.Parse(parent)
			// The parent's requests have the task too, but only in its first call.
			if bytes.Contains(body, []byte(subagentsTask)) && !bytes.Contains(body, []byte("Make the scripted calls.")) {
				target, _ = url.Parse(child.URL)
			}
			r.SetURL(target)
		}})
		t.Cleanup(server.Close)
		return server.URL
	}
}

func TestSubagentsAreChildSessions(t *testing.T) {
	t.Parallel()
	for agent, spawn := range map[*harness.Agent]mockmodel.Call{
		harness.ClaudeCode: claudeSubagent,
		harness.Codex:      {Namespace: "multi_agent_v1", Tool: "spawn_agent", Input: map[string]any{"message": subagentsTask}},
	} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			home := connected(t, agent)
			child := mockmodel.Start(t, agent.Shell("touch child"))
			waitForChild := agent.Shell("for i in $(seq 300); do test -e child && break; sleep 0.2; done")
			outcome := agent.Run(t, harness.Run{Home: home, Calls: []mockmodel.Call{spawn, waitForChild}, Via: withSubagent(t, child)})

			endpoint, err := home.State.Endpoint(func(string) string { return "" })
			testkit.Must(t, err)
			var sessions []api.Session
			key := strings.TrimSpace(home.Read(".vanzik/admin.key"))
			testkit.Must(t, client.New(endpoint).Do(t.Context(), key, http.MethodGet, "/v1/sessions", nil, &sessions))
			if len(sessions) != 2 || (sessions[0].Parent == sessions[1].ID) == (sessions[1].Parent == sessions[0].ID) {
				t.Errorf("want a parent and its child, got %+v\n%s", sessions, outcome)
			}
			expectMarkers(t, home, map[string]bool{"child": true})
		})
	}
}
