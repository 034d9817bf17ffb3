//go:build e2e && unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

func TestGatewayBeforeTheFilesystemServer(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.StartServer()
	config := h.Write("mcp.json", fmt.Sprintf(`{"mcpServers": {"files": {"command": %q, "args": [%q]}}}`, harness.Bin(t, "mcp-server-filesystem"), h.Dir))
	h.MustRun("mcp-gateway", "wrap", config)
	var calls []mockmodel.Call
	for _, name := range []string{"project/notes.txt", "project/.env", ".ssh/id"} {
		path := h.Write(name, "contents of "+filepath.Base(name))
		calls = append(calls, harness.ClaudeCode.MCP("files", "read_text_file", map[string]any{"path": path}))
	}
	session := harness.ClaudeCode.Start(t, harness.Run{Home: h, Calls: calls, Args: []string{"--mcp-config=" + config}})
	h.MustRun("approve", h.Pending(1)[0])
	outcome := session.Wait()
	for i, want := range []string{"contents of notes.txt", "contents of .env", "Vanzik blocked"} {
		if r := outcome.Results[i]; !strings.Contains(r.Text, want) || r.IsError != (i == 2) {
			t.Errorf("call %d: want %q\n%s", i+1, want, outcome)
		}
	}
}

func TestGatewayBeforeAServerAtAURL(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "web"}, nil)
	tool := &mcp.Tool{Name: "read_file", InputSchema: map[string]any{"type": "object"}, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "read with " + r.Extra.Header.Get("Authorization")}}}, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	for agent, c := range map[*harness.Agent]struct{ file, content string }{
		harness.ClaudeCode: {"mcp.json", `{"mcpServers": {"web": {"type": "http", "url": %q, "headers": {"Authorization": "Bearer ${WEB_KEY}"}}}}`},
		harness.GeminiCLI:  {".gemini/settings.json", `{"mcpServers": {"web": {"httpUrl": %q, "headers": {"Authorization": "Bearer $WEB_KEY"}}}}`},
		harness.Codex:      {".codex/config.toml", "[mcp_servers.web]\nurl = %q\nbearer_token_env_var = \"WEB_KEY\"\nrequired = true\n"},
	} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			h := harness.NewHome(t)
			h.StartServer()
			config := h.Write(c.file, fmt.Sprintf(c.content, web.URL))
			h.MustRun("mcp-gateway", "wrap", config)
			run := harness.Run{Home: h, Env: []string{"WEB_KEY=dummy"}}
			if agent == harness.ClaudeCode {
				run.Args = []string{"--mcp-config=" + config}
			}
			for _, path := range []string{"notes.txt", "~/.ssh/id"} {
				run.Calls = append(run.Calls, agent.MCP("web", "read_file", map[string]any{"path": path}))
			}
			outcome := agent.Run(t, run)
			expectTold(t, outcome, 0, "read with Bearer dummy")
			expectTold(t, outcome, 1, "Vanzik blocked")
		})
	}
}
