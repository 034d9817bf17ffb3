package mcpgateway_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/testkit"
)

// The test binary is also the upstream.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "serve-mcp") {
		_ = upstream().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	if slices.Contains(os.Args, "serve-wire") {
		serveWire()
		return
	}
	m.Run()
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func upstream() *mcp.Server {
	options := &mcp.ServerOptions{PageSize: 2}
	if slices.Contains(os.Args, "without-initialize") {
		options.SupportedProtocolVersions = []string{"2026-07-28"}
	}
	s := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, options)
	tool := func(name string, run func(context.Context, *mcp.CallToolRequest) string) {
		s.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return text(run(ctx, r)), nil
		})
	}
	echo := func(_ context.Context, r *mcp.CallToolRequest) string {
		return r.Params.Name + " " + string(r.Params.Arguments)
	}
	for _, name := range []string{"echo", "read_file", "delete_all", "a.b", "a_b", strings.Repeat("long", 30)} {
		tool(name, echo)
	}
	tool("crash", func(context.Context, *mcp.CallToolRequest) string { os.Exit(3); return "" })
	tool("grow", func(context.Context, *mcp.CallToolRequest) string { tool("grown", echo); return "" })
	var cancelled atomic.Bool
	tool("slow", func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Message: "working"})
		<-ctx.Done()
		cancelled.Store(true)
		return ""
	})
	tool("cancelled", func(context.Context, *mcp.CallToolRequest) string { return fmt.Sprint(cancelled.Load()) })
	s.AddPrompt(&mcp.Prompt{Name: "greet"}, func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Description: "hello " + r.Params.Arguments["who"], Messages: []*mcp.PromptMessage{}}, nil
	})
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "contents"}}}, nil
	}
	s.AddResource(&mcp.Resource{Name: "notes", URI: "notes:today"}, read)
	s.AddResourceTemplate(&mcp.ResourceTemplate{Name: "files", URITemplate: "file:///{+path}"}, read)
	return s
}

type client struct {
	*mcp.ClientSession
	t        testing.TB
	progress chan string
	changed  chan struct{}
}

func connect(t testing.TB, cmd *exec.Cmd) *client {
	c := &client{t: t, progress: make(chan string, 1000), changed: make(chan struct{}, 100)}
	var err error
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.progress <- r.Params.Message },
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { c.changed <- struct{}{} },
	}).Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	testkit.Must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func self(t testing.TB) string {
	path, err := os.Executable()
	testkit.Must(t, err)
	return path
}

func gateway(t testing.TB, h *testkit.Home, flags ...string) *client {
	return connect(t, h.Command(append([]string{"mcp-gateway", "--upstream", "up:'" + self(t) + "' serve-mcp"}, flags...)...))
}

// call returns a tool's text, after "error: " if it failed.
func (c *client) call(ctx context.Context, name string, args map[string]any) string {
	params := &mcp.CallToolParams{Name: name, Arguments: args}
	params.SetProgressToken("token")
	result, err := c.CallTool(ctx, params)
	if err != nil {
		return "protocol error: " + err.Error()
	}
	got := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "error: " + got
	}
	return got
}

func (c *client) want(name string, args map[string]any, pattern string) {
	c.t.Helper()
	if got := c.call(c.t.Context(), name, args); !regexp.MustCompile(pattern).MatchString(got) {
		c.t.Errorf("%s: got %q, want %s", name, got, pattern)
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	c := gateway(t, h)
	c.want("up__read_file", map[string]any{"path": "a.txt", "n": int64(9007199254740993)}, `^read_file {"n":9007199254740993,"path":"a.txt"}$`)
	c.want("up__read_file", map[string]any{"path": "~/.ssh/id"}, `^error: Vanzik blocked .*up:read_file.*deny:filesystem`)
	gateway(t, h, "--policy-mode", "fast").want("up__read_file", map[string]any{"path": "~/.ssh/id"}, `^read_file`)
	gateway(t, h, "--agent", "sandboxed").want("up__read_file", map[string]any{"path": "a.txt"}, `^error: Vanzik blocked`)
	if _, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "file://" + h.Dir + "/.ssh/id"}); err == nil || !strings.Contains(err.Error(), "Vanzik blocked") {
		t.Errorf("a key was read as a resource: %v", err)
	}

	for answer, want := range map[string]string{"approve": "delete_all", "deny": "error: A person denied it"} {
		c := gateway(t, h)
		result := make(chan string)
		go func() { result <- c.call(t.Context(), "up__delete_all", nil) }()
		if message := <-c.progress; !strings.Contains(message, "approve") {
			t.Errorf("progress says %q", message)
		}
		h.MustRun(answer, h.Pending(1)[0])
		if got := <-result; !strings.HasPrefix(got, want) {
			t.Errorf("after %s: %s", answer, got)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	go c.call(ctx, "up__delete_all", nil)
	h.Pending(1)
	cancel()
	h.Pending(0)
	if log := h.MustRun("audit", "--json", "--transport", "mcp_gateway").Stdout; !strings.Contains(log, `"up:read_file"`) || !strings.Contains(log, `"mcp-gateway"`) {
		t.Errorf("audited %s", log)
	}
}

func TestAToolsRelativeFolderIsInTheProject(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Write(".vanzik/policy.yaml", `rules: [{scope: shell, allow: [{pattern: "*"}]}, {scope: mcp_tool, allow: [{pattern: "*"}]}]
tool_scope_map: [{pattern: "up:echo", scope: shell}]`)
	h.Write("project/.vanzik.yaml", "policy: {rules: [{scope: shell, deny: [{command: make}]}]}")
	h.Write("project/web/Makefile", "")
	h.StartServer()
	c := gateway(t, h)
	c.want("up__echo", map[string]any{"command": "ls", "cwd": "web"}, `^echo `)
	c.want("up__echo", map[string]any{"command": "make", "cwd": "web"}, `^error: Vanzik blocked .*deny:shell:make`)
}

func TestWithoutAServer(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	gateway(t, h).want("up__echo", nil, `^error: .*could not check it.*fail_closed`)
	gateway(t, h, "--fail-open").want("up__echo", nil, `^echo`)
}

func TestAnUpstreamThatRefusesInitialize(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	gateway(t, h, "--fail-open", "--upstream", "new:'"+self(t)+"' serve-mcp without-initialize").want("new__echo", nil, `^echo`)
}

func TestRelaysTheRest(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	c := gateway(t, h)
	names := func() (names []string) {
		for tool, err := range c.Tools(t.Context(), nil) {
			testkit.Must(t, err)
			names = append(names, tool.Name)
		}
		return names
	}
	reached := map[string]bool{}
	for _, name := range names() {
		if !regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString(name) {
			t.Errorf("a strict client refuses the name %q", name)
		}
		if strings.HasPrefix(name, "up__a_b") || strings.HasPrefix(name, "up__long") {
			reached[c.call(t.Context(), name, nil)] = true
		}
	}
	if len(names()) != 10 || len(reached) != 3 {
		t.Errorf("offered %v, and reached %v", names(), reached)
	}

	c.want("up__grow", nil, "^$")
	<-c.changed
	testkit.Eventually(t, "the new tool is listed", func() bool { return slices.Contains(names(), "up__grown") })

	prompt, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "up__greet", Arguments: map[string]string{"who": "you"}})
	if err != nil || prompt.Description != "hello you" {
		t.Errorf("got %v, %v", prompt, err)
	}
	for _, uri := range []string{"notes:today", "file:///project/a.txt"} {
		if r, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri}); err != nil || r.Contents[0].Text != "contents" {
			t.Errorf("%s: got %v, %v", uri, r, err)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	go c.call(ctx, "up__slow", nil)
	for message := ""; message != "working"; {
		message = <-c.progress
	}
	cancel()
	testkit.Eventually(t, "the upstream is cancelled", func() bool { return c.call(t.Context(), "up__cancelled", nil) == "true" })
}

func TestCrashedUpstreamIsRestarted(t *testing.T) {
	t.Parallel()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return upstream() }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer a:b" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h := testkit.NewHome(t)
	h.StartServer()
	h.Env = append(h.Env, "TOKEN=a:b")
	c := gateway(t, h, "--upstream-http", "web:"+web.URL, "--upstream-header", "web:Authorization: Bearer $TOKEN", "--upstream", "gone:/no/such/program")
	c.want("up__crash", nil, `^error: the MCP server "up" is not answering.*restarting`)
	c.want("web__echo", nil, `^echo`)
	testkit.Eventually(t, "it is back", func() bool { return strings.HasPrefix(c.call(t.Context(), "up__echo", nil), "echo") })
}

func TestAWrappedURL(t *testing.T) {
	t.Parallel()
	server := upstream()
	server.AddTool(&mcp.Tool{Name: "busy", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: -32003, Message: "Quota exceeded"}
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "a$b" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h := testkit.NewHome(t)
	h.StartServer()
	h.MustRun("mcp-gateway", "wrap", h.Write("mcp.json", `{"mcpServers": {"web": {"type": "http", "url": "`+web.URL+`", "headers": {"X-Key": "a$b"}}}}`))
	entry := gjson.Get(h.Read("mcp.json"), "mcpServers.web")
	cmd := h.Command()
	for _, arg := range entry.Get("args").Array() {
		cmd.Args = append(cmd.Args, arg.Str)
	}
	for name, value := range entry.Get("env").Map() {
		cmd.Env = append(cmd.Env, name+"="+value.Str)
	}
	c := connect(t, cmd)
	c.want("a.b", nil, `^a.b`)
	c.want("read_file", map[string]any{"path": "~/.ssh/id"}, `^error: Vanzik blocked`)
	c.want("busy", nil, `^protocol error: .*Quota exceeded`)
}

// BenchmarkCall compares a call through the gateway, checked and audited, with a direct one.
func BenchmarkCall(b *testing.B) {
	h := testkit.NewHome(b)
	h.StartServer()
	direct, through := connect(b, exec.Command(self(b), "serve-mcp")), gateway(b, h)
	calls := []struct {
		name, tool string
		c          *client
	}{{"direct", "echo", direct}, {"added-by-name", "up__echo", through}, {"added-with-path", "up__read_file", through}}
	times := make([][]time.Duration, len(calls))
	for b.Loop() {
		for i, call := range calls {
			start := time.Now()
			if got := call.c.call(b.Context(), call.tool, map[string]any{"path": "a.txt"}); strings.Contains(got, "error") {
				b.Fatal(got)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	b.ReportMetric(testkit.Millis(times[0]), "direct-ms")
	for i, call := range calls[1:] {
		b.ReportMetric(testkit.Millis(times[i+1])-testkit.Millis(times[0]), call.name+"-ms")
	}
}
