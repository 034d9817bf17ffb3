package mcpgateway

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type kind int

const (
	tools kind = iota
	prompts
	resources
	templates
)

// offerKey is the name, or the URI, by which the client knows something.
type offerKey struct {
	kind kind
	name string
}

// offer is a tool, prompt, resource or template of an upstream.
type offer struct {
	from *upstream
	name string // the upstream's own
	item any
}

func (g *gateway) lookup(keys ...offerKey) *offer {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, key := range keys {
		if o := g.offers[key]; o != nil {
			return o
		}
	}
	return nil
}

// relist offers the client what the upstream has now. The SDK pages the lists,
// and tells the client when they change.
func (u *upstream) relist(ctx context.Context, session *mcp.ClientSession) {
	u.listing.Lock()
	defer u.listing.Unlock()
	g, has := u.g, session.InitializeResult()
	if has == nil || has.Capabilities == nil {
		return
	}
	if has.Capabilities.Tools != nil {
		mirror(u, tools, listTools(ctx, session), g.server.RemoveTools, func(t *mcp.Tool) string { return t.Name }, func(t mcp.Tool, as string) {
			name := t.Name
			t.Name = as
			g.server.AddTool(&t, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return g.callTool(ctx, u, name, req)
			})
		})
	}
	if has.Capabilities.Prompts != nil {
		mirror(u, prompts, session.Prompts(ctx, nil), g.server.RemovePrompts, func(p *mcp.Prompt) string { return p.Name }, func(p mcp.Prompt, as string) {
			name := p.Name
			p.Name = as
			g.server.AddPrompt(&p, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return ask(ctx, u, (*mcp.ClientSession).GetPrompt, &mcp.GetPromptParams{Meta: forward(req.Params.Meta), Name: name, Arguments: req.Params.Arguments})
			})
		})
	}
	if has.Capabilities.Resources != nil {
		u.hasResources.Store(true)
		mirror(u, resources, session.Resources(ctx, nil), g.server.RemoveResources,
			func(r *mcp.Resource) string { return r.URI },
			func(r mcp.Resource, _ string) { g.server.AddResource(&r, g.readResource) })
		mirror(u, templates, session.ResourceTemplates(ctx, nil), g.server.RemoveResourceTemplates,
			func(t *mcp.ResourceTemplate) string { return t.URITemplate },
			func(t mcp.ResourceTemplate, _ string) { g.server.AddResourceTemplate(&t, g.readResource) })
	}
}

// mirror adds and removes offers of one kind until they are the upstream's list.
func mirror[T any](u *upstream, k kind, list iter.Seq2[*T, error], remove func(...string), nameOf func(*T) string, add func(item T, as string)) {
	g := u.g
	var items []*T
	for item, err := range list {
		if err != nil {
			g.Log.Warn("cannot list what an upstream offers", "upstream", u.Name, "error", err)
			return
		}
		items = append(items, item)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	current := map[offerKey]bool{}
	for _, item := range items {
		o := &offer{u, nameOf(item), item}
		key := offerKey{k, o.name}
		if k == tools || k == prompts {
			key.name = g.publicName(k, o)
		}
		old := g.offers[key]
		if old != nil && old.from != u {
			g.Log.Warn("two upstreams offer one resource; the first keeps it", "upstream", u.Name, "uri", o.name)
			continue
		}
		if old == nil || !reflect.DeepEqual(old.item, o.item) {
			// The SDK panics on what it finds invalid, such as a schema that is no object's.
			if err := catch(func() { add(*item, key.name) }); err != nil {
				g.Log.Warn("an upstream offers something invalid", "upstream", u.Name, "error", err)
				continue
			}
		}
		g.offers[key], current[key] = o, true
	}
	for key, o := range g.offers {
		if key.kind == k && o.from == u && !current[key] {
			delete(g.offers, key)
			remove(key.name)
		}
	}
}

// maxName is the longest name that the strictest clients and model APIs accept.
const maxName = 64

// publicName returns server__tool in letters, digits, "_" and "-". Where that
// loses something, a hash of the true name keeps it apart from others.
func (g *gateway) publicName(k kind, o *offer) string {
	if g.KeepNames {
		return o.name
	}
	name := o.from.Name + "__" + o.name
	plain := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	if old := g.offers[offerKey{k, plain}]; len(plain) <= maxName && (old == nil || old.from == o.from && old.name == o.name) {
		return plain
	}
	sum := sha256.Sum256([]byte(o.from.Name + ":" + o.name))
	return fmt.Sprintf("%.*s_%x", maxName-9, plain, sum[:4])
}

func catch(do func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	do()
	return nil
}
