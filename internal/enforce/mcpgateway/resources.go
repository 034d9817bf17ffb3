package mcpgateway

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
)

// owner returns the upstream that has a resource, or nil. A tool's result can
// link to one that is in no list, so a sole upstream with resources has them all.
func (g *gateway) owner(uri string) *upstream {
	g.mu.Lock()
	defer g.mu.Unlock()
	if o := g.offers[offerKey{resources, uri}]; o != nil {
		return o.from
	}
	candidates := slices.DeleteFunc(slices.Clone(g.upstreams), func(u *upstream) bool { return !u.hasResources.Load() })
	if len(candidates) == 1 {
		return candidates[0]
	}
	for _, u := range candidates {
		for key, o := range g.offers {
			if key.kind != templates || o.from != u {
				continue
			}
			if template, err := uritemplate.New(key.name); err == nil && template.Regexp().MatchString(uri) {
				return u
			}
		}
	}
	return nil
}

// readResource applies the file rules to file: resources, which would otherwise be a way round them.
func (g *gateway) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	u := g.owner(uri)
	if u == nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	if g.Strict && strings.HasPrefix(strings.ToLower(strings.TrimSpace(uri)), "file:") {
		tool := u.Name + ":read_resource"
		call := agents.Call{Tool: tool, SessionID: g.sessionID, Checks: toolscope.Arguments(engine.ScopeFilesystem, tool, []byte(uri))}
		if reason := g.Checker.Refusal(ctx, call, nil); reason != "" {
			return nil, errors.New(reason)
		}
	}
	result, err := ask(ctx, u, (*mcp.ClientSession).ReadResource, &mcp.ReadResourceParams{Meta: forward(req.Params.Meta), URI: uri})
	if err != nil {
		return nil, err
	}
	own := *result // The SDK may keep the result in its cache.
	own.Meta, own.CacheScope = forward(own.Meta), cmp.Or(own.CacheScope, "private")
	return &own, nil
}

func (g *gateway) subscribe(ctx context.Context, req *mcp.SubscribeRequest) error {
	return g.withResource(ctx, req.Params.URI, func(u *upstream, s *mcp.ClientSession) error {
		err := s.Subscribe(ctx, &mcp.SubscribeParams{URI: req.Params.URI})
		if err == nil {
			u.subscribed.Store(req.Params.URI, true)
		}
		return err
	})
}

func (g *gateway) unsubscribe(ctx context.Context, req *mcp.UnsubscribeRequest) error {
	return g.withResource(ctx, req.Params.URI, func(u *upstream, s *mcp.ClientSession) error {
		u.subscribed.Delete(req.Params.URI)
		return s.Unsubscribe(ctx, &mcp.UnsubscribeParams{URI: req.Params.URI})
	})
}

func (g *gateway) withResource(ctx context.Context, uri string, do func(*upstream, *mcp.ClientSession) error) error {
	u := g.owner(uri)
	if u == nil {
		return mcp.ResourceNotFoundError(uri)
	}
	session, err := u.session(ctx)
	if err != nil {
		return err
	}
	return do(u, session)
}

// resubscribe gives a restarted upstream the subscriptions that the client believes it has.
func (u *upstream) resubscribe(ctx context.Context, session *mcp.ClientSession) {
	for uri := range u.subscribed.Range {
		if err := session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri.(string)}); err != nil {
			u.g.Log.Warn("cannot renew a subscription", "upstream", u.Name, "error", err)
		}
	}
}
