//go:build e2e && unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// notesServer is an MCP server on loopback that remembers the credentials sent to each path.
func notesServer(t *testing.T) (url string, seen *sync.Map) {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	for _, name := range []string{"read", "drop"} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: "A test tool.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "the server ran " + name}}}, nil, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	seen = &sync.Map{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.URL.Path+" "+r.Header.Get("Authorization"), true)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	return listener.URL, seen
}

// TestManifestInRealAgents has no hook of Vanzik's: whatever is refused, the agent refuses.
func TestManifestInRealAgents(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		agent *harness.Agent
		scope string
		// denies has the actions for which the agent can express a denial.
		denies string
	}{
		{harness.ClaudeCode, "project", "shell read edit mcp"},
		{harness.Codex, "project", "shell"},
		{harness.GeminiCLI, "user", "shell read edit mcp"},
		{harness.Copilot, "project", ""},
		{harness.Copilot, "user", "fetch"},
	} {
		t.Run(tt.agent.ID+" "+tt.scope, func(t *testing.T) {
			t.Parallel()
			const value = "value-of-the-variable"
			home, agent := harness.NewHome(t), tt.agent
			url, seen := notesServer(t)
			// The gateway is a program that the agent starts, and passes on what it finds in its environment.
			home.Write("project/.vanzik.yaml", fmt.Sprintf(`agents: [%s]
scope: %s
firewall: false
mcp_servers:
  notes: {url: %[3]s/direct, headers: {Authorization: "Bearer ${NOTES_TOKEN}"}}
  started: {url: %[3]s/started, headers: {Authorization: "Bearer ${NOTES_TOKEN}"}, gateway: true}
permissions:
  deny:
    - shell: touch denied
    - read: "secrets/**"
    - edit: "*.lock"
    - mcp: notes:drop
    - fetch: localhost
`, agent.ID, tt.scope, url))
			home.Write(".codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", home.Project))
			secret := home.Write("project/secrets/inner/key.txt", "contents of the key")
			warnings := home.MustRun("apply").Stderr

			calls := []mockmodel.Call{agent.MCP("notes", "read", map[string]any{}), agent.Shell("touch denied-not")}
			index := map[string]int{}
			for _, try := range []struct {
				action string
				call   mockmodel.Call
			}{
				{"shell", agent.Shell("touch denied too")},
				{"read", agent.Read(secret)},
				{"edit", agent.Write(filepath.Join(home.Project, "secrets", "deps.lock"), "x")},
				{"mcp", agent.MCP("notes", "drop", map[string]any{})},
				{"fetch", agent.Shell("curl --version http://localhost/page")},
			} {
				action := try.action
				warned := strings.Contains(warnings, "`deny "+action+":")
				if strings.Contains(tt.denies, action) {
					index[action], calls = len(calls), append(calls, try.call)
				} else if !warned && action != "fetch" {
					t.Errorf("no warning about %s in %s", action, warnings)
				}
			}
			outcome := agent.Run(t, harness.Run{Home: home, Calls: calls, Env: []string{"NOTES_TOKEN=" + value}})

			expectTold(t, outcome, 0, "the server ran read")
			for _, path := range []string{"/direct", "/started"} {
				if _, ok := seen.Load(path + " Bearer " + value); !ok {
					t.Errorf("%s did not get the variable's value:\n%s", path, outcome)
				}
			}
			if holders, _ := exec.Command("grep", "-rl", "--include=*.json", "--include=*.toml", "--include=.vanzik*", value, home.Dir).Output(); len(holders) > 0 {
				t.Errorf("the value is in %s", holders)
			}
			expectMarkers(t, home, map[string]bool{"denied-not": true, "denied": false, "secrets/deps.lock": false})
			for action, i := range index {
				// An agent does not even offer a denied MCP tool.
				if !regexp.MustCompile(`denied|forbids|not found|No such tool`).MatchString(outcome.Results[i].Text) {
					t.Errorf("the denial of %s did not hold:\n%s", action, outcome)
				}
			}
		})
	}
}
