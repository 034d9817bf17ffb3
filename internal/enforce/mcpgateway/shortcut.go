package mcpgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// shortcut serves the usual tool call, to a program, without the SDK, which
// would decode it several times on each side and pass it between goroutines.
// Any call that is unusual in some way is left to the SDK and [gateway.callTool].
//
// The upstream never gets the client's line. It gets a new message, made of the
// name and the arguments that were checked.
type shortcut struct {
	g       *gateway
	running context.Context

	mu      sync.Mutex
	cancels map[string]context.CancelFunc // of the calls under way, by the client's id
	calls   sync.WaitGroup
}

// toolCall is a request that the shortcut has taken.
type toolCall struct {
	id        string // as JSON
	tool      *offer
	arguments string
	meta      gjson.Result
	client    *mcp.ServerSession
	// sessionless is true in the versions of the protocol that have no handshake.
	sessionless bool
}

// take reports whether it deals with a line from the client.
func (s *shortcut) take(line []byte) bool {
	method := gjson.GetBytes(line, "method").Str
	concernsCall := method == "tools/call" || method == "notifications/cancelled"
	if !concernsCall || !isMessage(line) {
		return false
	}
	message := gjson.ParseBytes(line)
	s.mu.Lock()
	defer s.mu.Unlock()
	if method == "notifications/cancelled" {
		cancel, ours := s.cancels[message.Get("params.requestId").Raw]
		if ours {
			cancel()
		}
		return ours
	}
	call, usual := s.parse(message)
	if !usual || s.cancels[call.id] != nil || s.running.Err() != nil {
		return false
	}
	ctx, cancel := context.WithCancel(s.running)
	s.cancels[call.id] = cancel
	s.calls.Go(func() {
		defer cancel()
		answer := s.answer(ctx, call)
		s.mu.Lock()
		delete(s.cancels, call.id)
		s.mu.Unlock()
		if ctx.Err() == nil { // A cancelled request gets no answer.
			fmt.Fprintf(s.g.Out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", call.id, answer)
		}
	})
	return true
}

// wait returns once the calls have ended, which they do when running has.
func (s *shortcut) wait() {
	s.mu.Lock() // No call starts after this.
	underWay := len(s.cancels) > 0
	s.mu.Unlock()
	if underWay {
		s.calls.Wait()
	}
}

func (s *shortcut) parse(message gjson.Result) (call toolCall, usual bool) {
	id, params := message.Get("id"), message.Get("params")
	arguments := params.Get("arguments")
	call = toolCall{id: id.Raw, tool: s.g.lookup(offerKey{tools, params.Get("name").Str}), arguments: arguments.Raw, meta: params.Get("_meta")}
	for session := range s.g.server.Sessions() { // There is at most one.
		call.client = session
	}
	switch {
	case id.Type != gjson.String && id.Type != gjson.Number,
		arguments.Exists() && !arguments.IsObject(),
		call.meta.Exists() && !call.meta.IsObject(),
		call.tool == nil || call.tool.from.program() == nil,
		call.client == nil || call.client.InitializeParams() == nil:
		return call, false
	}
	version := call.meta.Get(gjson.Escape(mcp.MetaKeyProtocolVersion)).Str
	call.sessionless = version > handshakeVersion
	return call, version == "" || version == call.client.InitializeParams().ProtocolVersion
}

// answer checks a call and passes it on. It returns the response's "result" or "error" member.
func (s *shortcut) answer(ctx context.Context, call toolCall) string {
	u := call.tool.from
	stop := reportWaiting(ctx, call.client, call.meta.Get("progressToken").Value())
	reason := s.g.refusal(ctx, u, call.tool.name, []byte(call.arguments))
	stop()
	if reason != "" {
		return call.failure(reason)
	}
	response, err := u.callDirectly(ctx, call.params())
	if err != nil {
		return call.failure(err.Error())
	}
	if own := response.Get("error"); own.IsObject() {
		return `"error":` + own.Raw
	}
	if result := response.Get("result"); result.IsObject() {
		return call.result([]byte(result.Raw))
	}
	return call.failure(fmt.Sprintf("the MCP server %q answered without a result", u.Name))
}

// params returns the call as the upstream gets it.
func (c toolCall) params() string {
	var kept []string
	for key, value := range c.meta.ForEach {
		if !describesConnection(key.Str) {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	meta := ""
	if len(kept) > 0 {
		meta = `,"_meta":{` + strings.Join(kept, ",") + "}"
	}
	name, _ := json.Marshal(c.tool.name) // A string always encodes.
	// Some servers take a carriage return, which is blank space here, for the end of a message.
	return strings.ReplaceAll(fmt.Sprintf(`{"name":%s,"arguments":%s%s}`, name, cmp.Or(c.arguments, "{}"), meta), "\r", "")
}

func (c toolCall) failure(text string) string {
	raw, _ := json.Marshal(failure(text)) // It holds only text.
	return c.result(raw)
}

func (c toolCall) result(raw []byte) string {
	if c.sessionless {
		result := verbatim{raw: raw}
		result.Meta = mcp.Meta{mcp.MetaKeyServerInfo: implementation()}
		if annotated, err := result.MarshalJSON(); err == nil {
			raw = annotated
		}
	}
	return `"result":` + string(raw)
}
