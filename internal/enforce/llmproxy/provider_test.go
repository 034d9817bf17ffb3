package llmproxy_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

type object = map[string]any

// dialect writes a model's reply in one API: some text, then a Bash call for each set of arguments.
type dialect struct {
	name, path string
	whole      func(arguments []string) any
	stream     func(emit func(name string, data any), arguments []string)
}

const intro = "Héllo"

func shell(command string) string {
	data, _ := json.Marshal(object{"command": command})
	return string(data)
}

func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func dialects() []dialect { return []dialect{anthropic, chat, responses} }

func message(content []any, stop any) object {
	return object{"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": stop, "usage": object{"input_tokens": 1, "output_tokens": 1}}
}

func toolUse(i int, input string) object {
	return object{"type": "tool_use", "id": fmt.Sprint("call_", i), "name": "Bash", "input": json.RawMessage(input)}
}

var anthropic = dialect{"anthropic", "/v1/messages", func(arguments []string) any {
	content := []any{object{"type": "text", "text": intro}}
	for i, input := range arguments {
		content = append(content, toolUse(i, input))
	}
	return message(content, "tool_use")
}, func(emit func(string, any), arguments []string) {
	send := func(kind string, fields object) { fields["type"] = kind; emit(kind, fields) }
	send("message_start", object{"message": message([]any{}, nil)})
	send("content_block_start", object{"index": 0, "content_block": object{"type": "text", "text": ""}})
	send("content_block_delta", object{"index": 0, "delta": object{"type": "text_delta", "text": intro}})
	send("content_block_stop", object{"index": 0})
	for i, input := range arguments {
		send("content_block_start", object{"index": i + 1, "content_block": toolUse(i, "{}")})
		for _, piece := range halves(input) {
			send("content_block_delta", object{"index": i + 1, "delta": object{"type": "input_json_delta", "partial_json": piece}})
		}
		send("content_block_stop", object{"index": i + 1})
	}
	send("message_delta", object{"delta": object{"stop_reason": "tool_use"}, "usage": object{"output_tokens": 2}})
	send("message_stop", object{})
}}

func completion(key string, value object, finish any) object {
	return object{"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": []any{object{"index": 0, key: value, "finish_reason": finish}}}
}

func function(i int, arguments string) object {
	return object{"index": i, "id": fmt.Sprint("call_", i), "type": "function", "function": object{"name": "Bash", "arguments": arguments}}
}

var chat = dialect{"chat", "/v1/chat/completions", func(arguments []string) any {
	var calls []any
	for i, input := range arguments {
		calls = append(calls, function(i, input))
	}
	return completion("message", object{"role": "assistant", "content": intro, "tool_calls": calls}, "tool_calls")
}, func(emit func(string, any), arguments []string) {
	emit("", completion("delta", object{"role": "assistant", "content": intro}, nil))
	for i, input := range arguments {
		emit("", completion("delta", object{"tool_calls": []any{function(i, "")}}, nil))
		for _, piece := range halves(input) {
			emit("", completion("delta", object{"tool_calls": []any{object{"index": i, "function": object{"arguments": piece}}}}, nil))
		}
	}
	emit("", completion("delta", object{}, "tool_calls"))
	emit("", "[DONE]")
}}

func item(i int, arguments string) object {
	return object{"type": "function_call", "id": fmt.Sprint("fc_", i), "call_id": fmt.Sprint("call_", i), "name": "Bash", "arguments": arguments}
}

func said(content ...any) object {
	return object{"type": "message", "id": "msg_1", "role": "assistant", "content": append([]any{}, content...)}
}

func response(arguments []string) any {
	output := []any{said(object{"type": "output_text", "text": intro, "annotations": []any{}})}
	for i, input := range arguments {
		output = append(output, item(i, input))
	}
	return object{"id": "resp_1", "object": "response", "status": "completed", "output": output}
}

var responses = dialect{"responses", "/v1/responses", response, func(emit func(string, any), arguments []string) {
	n := 0
	send := func(kind string, fields object) {
		fields["type"], fields["sequence_number"], n = "response."+kind, n, n+1
		emit("response."+kind, fields)
	}
	send("created", object{"response": object{"id": "resp_1", "object": "response", "output": []any{}}})
	send("output_item.added", object{"output_index": 0, "item": said()})
	send("content_part.added", object{"output_index": 0, "content_index": 0, "item_id": "msg_1", "part": object{"type": "output_text", "text": "", "annotations": []any{}}})
	send("output_text.delta", object{"output_index": 0, "content_index": 0, "item_id": "msg_1", "delta": intro})
	for i, input := range arguments {
		send("output_item.added", object{"output_index": i + 1, "item": item(i, "")})
		for _, piece := range halves(input) {
			send("function_call_arguments.delta", object{"output_index": i + 1, "item_id": fmt.Sprint("fc_", i), "delta": piece})
		}
		send("output_item.done", object{"output_index": i + 1, "item": item(i, input)})
	}
	send("completed", object{"response": response(arguments)})
}}

func (d dialect) reply(streamed bool, arguments ...string) string {
	if !streamed {
		data, _ := json.Marshal(d.whole(arguments))
		return string(data)
	}
	var b strings.Builder
	d.stream(func(name string, data any) {
		if name != "" {
			fmt.Fprintf(&b, "event: %s\n", name)
		}
		encoded, _ := json.Marshal(data)
		fmt.Fprintf(&b, "data: %s\n\n", strings.Trim(string(encoded), `"`))
	}, arguments)
	return b.String()
}

// mirror is a provider that replies with the request's "reply", in pieces of "piece" bytes.
func mirror(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Reply string
		Piece int
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	w.Header().Set("Content-Type", "text/event-stream")
	if strings.HasPrefix(request.Reply, "{") {
		w.Header().Set("Content-Type", "application/json")
	}
	for rest := request.Reply; rest != ""; {
		n := len(rest)
		if request.Piece > 0 {
			n = min(n, request.Piece)
		}
		_, _ = io.WriteString(w, rest[:n])
		w.(http.Flusher).Flush()
		rest = rest[n:]
	}
}

type proxy struct {
	url, direct string
	pid         int
	// advice is what it prints for people.
	advice *bufio.Reader
}

// start runs `vanzik llm-proxy` in front of a provider.
func start(t testing.TB, h *testkit.Home, provider http.HandlerFunc, flags ...string) proxy {
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	return startBefore(t, h, server.URL, flags...)
}

func startBefore(t testing.TB, h *testkit.Home, provider string, flags ...string) proxy {
	cmd := h.Command(append([]string{"llm-proxy", "--port", "0", "--anthropic-url", provider, "--openai-url", provider + "/v1"}, flags...)...)
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	advice, err := cmd.StderrPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	testkit.Must(t, err)
	return proxy{url: strings.TrimSpace(strings.TrimPrefix(line, "ANTHROPIC_BASE_URL=")), direct: provider, pid: cmd.Process.Pid, advice: bufio.NewReader(advice)}
}

func post(t testing.TB, url, reply string, piece int) *http.Response {
	body, _ := json.Marshal(object{"reply": reply, "piece": piece})
	resp, err := http.Post(url, "application/json", strings.NewReader(string(body)))
	testkit.Must(t, err)
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

// relay returns what the client gets of a reply. A broken connection just ends it.
func (p proxy) relay(t testing.TB, d dialect, reply string, piece int) string {
	got, _ := io.ReadAll(post(t, p.url+d.path, reply, piece).Body)
	return string(got)
}
