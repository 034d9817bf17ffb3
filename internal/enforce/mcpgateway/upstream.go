package mcpgateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// upstream keeps one server connected.
type upstream struct {
	Upstream
	g *gateway

	mu sync.Mutex
	// settled is closed once the current attempt to connect has given live or err.
	settled chan struct{}
	live    *mcp.ClientSession
	err     error
	// direct belongs to the latest attempt, if the shortcut can use that.
	direct *direct

	// listing keeps an older list from being offered after a newer one.
	listing sync.Mutex

	hasResources atomic.Bool
	subscribed   sync.Map // of URIs
}

// downError is a failure of the upstream itself, rather than its answer to a request.
type downError struct {
	name string
	err  error
}

func (e *downError) Error() string {
	return fmt.Sprintf("the MCP server %q is not answering (%v). Vanzik's gateway is restarting it; try again shortly", e.name, e.err)
}

// supervise connects, and connects again whenever the server stops, until ctx ends.
func (u *upstream) supervise(ctx context.Context) {
	const firstPause, longestPause = 100 * time.Millisecond, 10 * time.Second
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		began := time.Now()
		session, err := u.connect(ctx)
		u.mu.Lock()
		u.live, u.err = session, err
		close(u.settled)
		u.mu.Unlock()

		if err == nil {
			stop := context.AfterFunc(ctx, func() { session.Close() })
			err = cmp.Or(session.Wait(), errors.New("it ended"))
			stop()
			session.Close()
			u.unsettle()
		}
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestPause {
			pause = firstPause
		}
		u.g.Log.Warn("an upstream stopped, and will be restarted", "upstream", u.Name, "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		if session == nil {
			u.unsettle()
		}
	}
}

// unsettle makes requests wait for the next attempt to connect.
func (u *upstream) unsettle() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.live, u.settled = nil, make(chan struct{})
}

func (u *upstream) connect(ctx context.Context) (*mcp.ClientSession, error) {
	// A handler must not wait for the session that called it.
	relist := func(session *mcp.ClientSession) { go u.relist(ctx, session) }
	client := mcp.NewClient(implementation(), &mcp.ClientOptions{
		// Without this the SDK would claim to know the client's roots.
		Capabilities:               &mcp.ClientCapabilities{},
		ToolListChangedHandler:     func(_ context.Context, r *mcp.ToolListChangedRequest) { relist(r.Session) },
		PromptListChangedHandler:   func(_ context.Context, r *mcp.PromptListChangedRequest) { relist(r.Session) },
		ResourceListChangedHandler: func(_ context.Context, r *mcp.ResourceListChangedRequest) { relist(r.Session) },
		ResourceUpdatedHandler: func(ctx context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			_ = u.g.server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: r.Params.URI})
		},
		ProgressNotificationHandler: func(ctx context.Context, r *mcp.ProgressNotificationClientRequest) {
			for client := range u.g.server.Sessions() {
				_ = client.NotifyProgress(ctx, r.Params)
			}
		},
	})
	session, err := u.open(ctx, client)
	if err == nil {
		u.relist(ctx, session)
		u.resubscribe(ctx, session)
	}
	return session, err
}

// handshakeVersion is the last version of the protocol that starts with initialize.
const handshakeVersion = "2025-11-25"

// open greets a program with initialize first, because many exit or fall silent
// on any other first request, such as the server/discover of later versions.
func (u *upstream) open(ctx context.Context, client *mcp.Client) (*mcp.ClientSession, error) {
	transport := u.Transport()
	program, ok := transport.(*Program)
	if !ok {
		return client.Connect(ctx, transport, nil)
	}
	program.direct.client = u.g.Out
	session, err := client.Connect(ctx, tapped{transport}, &mcp.ClientSessionOptions{ProtocolVersion: handshakeVersion})
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered && ctx.Err() == nil {
		u.setDirect(nil)
		return client.Connect(ctx, u.Transport(), nil)
	}
	u.setDirect(&program.direct)
	return session, err
}

func (u *upstream) instructions() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.live == nil {
		return ""
	}
	return u.live.InitializeResult().Instructions
}

// session returns the live session, once any attempt to connect has settled.
func (u *upstream) session(ctx context.Context) (*mcp.ClientSession, error) {
	u.mu.Lock()
	settled := u.settled
	u.mu.Unlock()
	select {
	case <-settled:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(startTime):
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.live == nil {
		return nil, &downError{u.Name, cmp.Or(u.err, errors.New("it is still starting"))}
	}
	return u.live, nil
}

// ask makes one request of an upstream. It is never repeated, since it may have had its effect.
func ask[P, R any](ctx context.Context, u *upstream, request func(*mcp.ClientSession, context.Context, P) (*R, error), params P) (*R, error) {
	session, err := u.session(ctx)
	if err != nil {
		return nil, err
	}
	result, err := request(session, ctx, params)
	if err == nil || ctx.Err() != nil {
		return result, err
	}
	if answer := ownError(ctx, err); answer != nil {
		return nil, answer
	}
	return nil, &downError{u.Name, err}
}

// ownError returns the error that the upstream answered with, or nil if it gave no answer.
func ownError(ctx context.Context, err error) *jsonrpc.Error {
	if c := captureOf(ctx); c != nil && c.failure.Load() != nil {
		return c.failure.Load()
	}
	// The SDK reports failures of its own in the same type, with codes that servers use too.
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || answer.Message == "rejected by transport" || answer.Message == "connection is closing" {
		return nil
	}
	return answer
}
