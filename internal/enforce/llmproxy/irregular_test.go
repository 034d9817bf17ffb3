package llmproxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func stream(events ...any) string {
	var b strings.Builder
	for _, e := range events {
		data, _ := json.Marshal(e)
		fmt.Fprintf(&b, "data: %s\n\n", data)
	}
	return b.String()
}

// Compatible providers number, name and finish their calls in many ways.
func TestIrregularReplies(t *testing.T) {
	t.Parallel()
	_, p := served(t)
	bare := func(name, arguments string) object {
		return object{"id": "", "function": object{"name": name, "arguments": arguments}}
	}
	numbered := func(name, arguments string) object {
		return object{"index": 0, "function": object{"name": name, "arguments": arguments}}
	}
	chunk := func(finish any, calls ...any) object { return completion("delta", object{"tool_calls": calls}, finish) }
	whole := func(calls ...any) string {
		data, _ := json.Marshal(completion("message", object{"tool_calls": calls}, "tool_calls"))
		return string(data)
	}
	for name, c := range map[string]struct {
		d                    dialect
		reply, want, wantNot string
	}{
		"whole calls without ids are not joined": {chat, whole(numbered("now", ""), numbered("Bash", denied)), "deny:filesystem", `"Bash"`},
		"nor refused":                            {chat, whole(bare("Bash", allowed), bare("Bash", allowed)), "héllo", "Vanzik"},
		"streamed calls without ids or numbers":  {chat, stream(chunk(nil, bare("now", "")), chunk("tool_calls", bare("Bash", denied))), "deny:filesystem", `"Bash"`},
		"a name in pieces leaves as checked":     {chat, stream(chunk(nil, numbered("my_", "")), chunk("tool_calls", numbered("Bash", denied))), `"my_Bash"`, `"Bash"`},
		"arguments after the finish": {
			chat, stream(chunk("tool_calls", numbered("mcp__fs__read_file", "")), chunk("tool_calls", numbered("", `{"path":"/a/.ssh/id"}`))), "names no tool", ".ssh",
		},
		"input for a call of the first event": {anthropic, stream(
			object{"type": "message_start", "message": message([]any{toolUse(0, allowed)}, nil)},
			object{"type": "content_block_delta", "index": 0, "delta": object{"type": "input_json_delta", "partial_json": denied}},
		), "héllo", ".ssh"},
		"input for a tool that the provider runs": {anthropic, stream(
			object{"type": "content_block_start", "index": 0, "content_block": object{"type": "server_tool_use"}},
			object{"type": "content_block_delta", "index": 0, "delta": object{"type": "input_json_delta", "partial_json": `{"query":"Oslo"}`}},
		), "Oslo", "Vanzik"},
	} {
		if got := p.relay(t, c.d, c.reply, 0); !strings.Contains(got, c.want) || strings.Contains(got, c.wantNot) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	says := func(name string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, name, http.StatusNotFound) }
	}
	other := httptest.NewServer(says("anthropic"))
	t.Cleanup(other.Close)
	p := start(t, h, says("openai"), "--anthropic-url", other.URL)
	for _, c := range [][3]string{
		{"/v1/threads/t/messages", "Authorization", "openai"},
		{"/v1/chat/completions/c/messages", "Authorization", "openai"},
		{"/v1/messages/count_tokens", "Authorization", "anthropic"},
		{"/v1/models", "X-Api-Key", "anthropic"},
		{"/v1/models", "Authorization", "openai"},
	} {
		req, _ := http.NewRequest(http.MethodGet, p.url+c[0], nil)
		req.Header.Set(c[1], "dummy")
		resp, err := http.DefaultClient.Do(req)
		testkit.Must(t, err)
		if got, _ := io.ReadAll(resp.Body); strings.TrimSpace(string(got)) != c[2] {
			t.Errorf("%v went to %s", c, got)
		}
		resp.Body.Close()
	}
}
