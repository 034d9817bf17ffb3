package mcpgateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// The SDK's types drop the fields that they do not know, round big integers and
// sort keys. This file keeps tools' results and schemas as an upstream wrote them.

// capture receives the latest result of the tool requests made with its context,
// and the latest error that any of its requests was answered with.
type capture struct {
	atomic.Pointer[json.RawMessage]
	failure atomic.Pointer[jsonrpc.Error]
}

type captureKey struct{}

// capturing returns a context for such requests. It must end once they are done.
func capturing(ctx context.Context) (context.Context, *capture) {
	c := &capture{}
	return context.WithValue(ctx, captureKey{}, c), c
}

func captureOf(ctx context.Context) *capture {
	c, _ := ctx.Value(captureKey{}).(*capture)
	return c
}

// tapped is a transport that fills captures. It suits only stdio: the SDK's
// HTTP connection has private methods, which a wrapper would hide.
type tapped struct{ mcp.Transport }

func (t tapped) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &tap{Connection: conn}, err
}

type tap struct {
	mcp.Connection
	waiting sync.Map // jsonrpc.ID -> awaited
}

type awaited struct {
	method string
	into   *capture
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	c := captureOf(ctx)
	if req, ok := message.(*jsonrpc.Request); ok && c != nil && req.IsCall() {
		t.waiting.Store(req.ID, awaited{req.Method, c})
		context.AfterFunc(ctx, func() { t.waiting.Delete(req.ID) })
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if resp, ok := message.(*jsonrpc.Response); ok {
		if request, ok := t.waiting.LoadAndDelete(resp.ID); ok {
			request.(awaited).receive(resp)
		}
	}
	return message, err
}

func (a awaited) receive(resp *jsonrpc.Response) {
	result := resp.Result
	if failure, ok := errors.AsType[*jsonrpc.Error](resp.Error); ok {
		a.into.failure.Store(failure)
	} else if strings.HasPrefix(a.method, "tools/") && bytes.HasPrefix(result, []byte("{")) {
		a.into.Store(&result)
		if a.method == "tools/call" {
			// The SDK would refuse content of a type that it does not know.
			resp.Result = json.RawMessage("{}")
		}
	}
}

// verbatim is a result that goes to the client as it came.
type verbatim struct {
	mcp.ResultBase
	raw json.RawMessage
}

func (v *verbatim) MarshalJSON() ([]byte, error) {
	// The SDK adds meta for a client whose protocol also wants results to name their type.
	if len(v.Meta) == 0 {
		return v.raw, nil
	}
	raw, err := sjson.SetBytes(v.raw, "resultType", "complete")
	for key, value := range v.Meta {
		if err == nil {
			raw, err = sjson.SetBytes(raw, "_meta."+gjson.Escape(key), value)
		}
	}
	return raw, err
}

// listTools lists a session's tools, with their schemas as they came.
func listTools(ctx context.Context, session *mcp.ClientSession) iter.Seq2[*mcp.Tool, error] {
	return func(yield func(*mcp.Tool, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		ctx, page := capturing(ctx)
		written := map[string]gjson.Result{}
		for tool, err := range session.Tools(ctx, nil) {
			if raw := page.Swap(nil); raw != nil {
				for _, t := range gjson.GetBytes(*raw, "tools").Array() {
					written[t.Get("name").Str] = t
				}
			}
			if err == nil {
				tool = withSchemas(*tool, written[tool.Name])
			}
			if !yield(tool, err) {
				return
			}
		}
	}
}

func withSchemas(tool mcp.Tool, written gjson.Result) *mcp.Tool {
	if schema, _ := tool.InputSchema.(map[string]any); len(schema) == 0 {
		tool.InputSchema = map[string]any{"type": "object"}
	} else if raw := written.Get("inputSchema"); raw.IsObject() {
		tool.InputSchema = json.RawMessage(raw.Raw)
	}
	if raw := written.Get("outputSchema"); raw.IsObject() {
		tool.OutputSchema = json.RawMessage(raw.Raw)
	}
	return &tool
}
