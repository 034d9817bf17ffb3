// Package mcpgateway is an MCP server that stands in front of other MCP servers,
// and lets through only the tool calls that the policy allows.
package mcpgateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
)

// Upstream is an MCP server behind the gateway.
type Upstream struct {
	Name string
	// Transport is called for each attempt to connect.
	Transport func() mcp.Transport
}

// Options configure a gateway.
type Options struct {
	// In and Out lead to the client. A file keeps the writes of several goroutines apart.
	In, Out   *os.File
	Upstreams []Upstream
	Checker   *gate.Checker
	// Strict also checks what is in a call's arguments.
	Strict bool
	// KeepNames offers tools and prompts without their server's name in front.
	KeepNames bool
	Log       *slog.Logger
}

type gateway struct {
	Options
	server    *mcp.Server
	sessionID string
	upstreams []*upstream

	// mu guards what each upstream offers.
	mu     sync.Mutex
	offers map[offerKey]*offer
}

// startTime is how long the client waits for slow upstreams. One that is ready
// later announces itself by a list change.
const startTime = 20 * time.Second

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "vanzik", Version: version.Version}
}

// Run serves one client until it leaves or ctx ends.
func Run(ctx context.Context, opts Options) error {
	g := &gateway{Options: opts, sessionID: "mcp-" + strings.ToLower(rand.Text()[:12]), offers: map[offerKey]*offer{}}
	for _, u := range opts.Upstreams {
		g.upstreams = append(g.upstreams, &upstream{Upstream: u, g: g, settled: make(chan struct{})})
	}
	var supervisors sync.WaitGroup
	defer supervisors.Wait()
	ctx, cancel := context.WithCancel(ctx)
	calls := &shortcut{g: g, running: ctx, cancels: map[string]context.CancelFunc{}}
	defer calls.wait()
	defer cancel()

	g.server = mcp.NewServer(implementation(), &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{ListChanged: true},
			Prompts:   &mcp.PromptCapabilities{ListChanged: true},
			Resources: &mcp.ResourceCapabilities{ListChanged: true},
		},
		CompletionHandler: g.complete, SubscribeHandler: g.subscribe, UnsubscribeHandler: g.unsubscribe,
	})
	g.server.AddReceivingMiddleware(g.intercept(ctx))
	for _, u := range g.upstreams {
		supervisors.Go(func() { u.supervise(ctx) })
	}
	starting, started := context.WithTimeout(ctx, startTime)
	defer started()
	for _, u := range g.upstreams {
		_, _ = u.session(starting) // A failure is logged, and tried again.
	}
	client := &mcp.IOTransport{Reader: io.NopCloser(newSieve(g.In, calls.take)), Writer: g.Out, MaxLineLength: -1}
	if err := g.server.Run(ctx, client); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// intercept does what the SDK's handlers cannot. Requests end with running, since
// the SDK would wait for a held or slow call before it let the gateway stop.
func (g *gateway) intercept(running context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(running, cancel)()
			ctx, captured := capturing(ctx)
			if read, ok := req.(*mcp.ReadResourceRequest); ok {
				return g.readResource(ctx, read)
			}
			result, err := next(ctx, method, req)
			if err != nil {
				return nil, err
			}
			switch result := result.(type) {
			case *mcp.CallToolResult:
				if raw := captured.Load(); raw != nil {
					return &verbatim{raw: *raw}, nil
				}
			case *mcp.InitializeResult:
				result.Instructions = g.instructions()
			case *mcp.DiscoverResult:
				result.Instructions = g.instructions()
			}
			return result, nil
		}
	}
}

// instructions returns what the upstreams tell a model about their use.
func (g *gateway) instructions() string {
	var all []string
	for _, u := range g.upstreams {
		if text := u.instructions(); text != "" && g.KeepNames {
			all = append(all, text)
		} else if text != "" {
			all = append(all, fmt.Sprintf("For the tools named %s__*:\n%s", u.Name, text))
		}
	}
	return strings.Join(all, "\n\n")
}

// refusal checks a call and waits for any approvals. It returns why the call must not run, or "".
func (g *gateway) refusal(ctx context.Context, u *upstream, name string, arguments []byte) string {
	tool := u.Name + ":" + name
	inScope := func(scope string) agents.Call {
		byName := engine.Request{Scope: engine.ScopeMCPTool, Command: tool}
		if len(arguments) > 0 {
			byName.Meta = map[string]string{engine.MetaArguments: string(arguments)}
		}
		checks := append([]engine.Request{byName}, toolscope.Arguments(scope, tool, arguments)...)
		return agents.Call{Tool: tool, SessionID: g.sessionID, Checks: checks}
	}
	if g.Strict {
		return g.Checker.MappedRefusal(ctx, tool, inScope)
	}
	return g.Checker.Refusal(ctx, inScope(""), nil)
}

// callTool checks a call, and passes it on if it may run.
func (g *gateway) callTool(ctx context.Context, u *upstream, name string, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	stop := reportWaiting(ctx, req.Session, req.Params.GetProgressToken())
	reason := g.refusal(ctx, u, name, req.Params.Arguments)
	stop()
	if reason != "" {
		return failure(reason), nil
	}

	params := &mcp.CallToolParams{Meta: forward(req.Params.Meta), Name: name}
	if len(req.Params.Arguments) > 0 {
		params.Arguments = req.Params.Arguments
	}
	result, err := ask(ctx, u, (*mcp.ClientSession).CallTool, params)
	if _, down := errors.AsType[*downError](err); down {
		return failure(err.Error()), nil
	}
	return result, err
}

func failure(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// reportWaiting sends progress while a check takes long, which keeps clients from timing out.
func reportWaiting(ctx context.Context, client *mcp.ServerSession, token any) (stop func()) {
	if token == nil {
		return func() {}
	}
	done, ended := make(chan struct{}), make(chan struct{})
	reporter := time.AfterFunc(time.Second, func() {
		defer close(ended)
		for n := 1.0; ; n++ {
			// Progress must rise, so this stays below anything that the tool itself reports later.
			_ = client.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: n / 1e6, Message: "Waiting for a person to approve this call in Vanzik",
			})
			select {
			case <-done:
				return
			case <-time.After(2 * time.Second):
			}
		}
	})
	return func() {
		if !reporter.Stop() {
			close(done)
			<-ended
		}
	}
}

// forward returns meta without the keys that describe the connection that it came by.
func forward(meta mcp.Meta) mcp.Meta {
	meta = maps.Clone(meta)
	maps.DeleteFunc(meta, func(key string, _ any) bool { return describesConnection(key) })
	return meta
}

func describesConnection(key string) bool { return strings.HasPrefix(key, "io.modelcontextprotocol/") }

func (g *gateway) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	ref := *req.Params.Ref
	o := g.lookup(offerKey{prompts, ref.Name}, offerKey{templates, ref.URI})
	if o == nil {
		return nil, fmt.Errorf("no upstream offers %s%s", ref.Name, ref.URI)
	}
	if ref.Name != "" {
		ref.Name = o.name
	}
	return ask(ctx, o.from, (*mcp.ClientSession).Complete, &mcp.CompleteParams{Argument: req.Params.Argument, Context: req.Params.Context, Ref: &ref})
}
