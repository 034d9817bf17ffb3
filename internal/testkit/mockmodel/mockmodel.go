// Package mockmodel is a scripted language model on loopback, for tests. It
// asks for the tool calls that it was given, notes what it is told of each,
// and then ends the conversation.
//
// One server speaks four APIs, streamed or not, chosen by the request's path:
// Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini. It
// also stands in for an HTTP proxy, and forwards nothing.
package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// FinalText is what the model says when it has no call to make.
const FinalText = "done"

// Call is one tool call of the script.
type Call struct {
	Tool string
	// Input is encoded as a JSON object. A string is the input of a free-text
	// tool, which only the OpenAI APIs have.
	Input any
	// Namespace groups tools in the Responses API.
	Namespace string
	// Parallel puts the call in the same reply as the one before it. Otherwise
	// it waits for the next request.
	Parallel bool
}

// Result is what the model was told of a call.
type Result struct {
	// Answered is false when no request carried a result for the call.
	Answered bool
	Text     string
	// IsError is the result's error flag. The OpenAI APIs have none.
	IsError bool
}

// Request is a request that the model answered.
type Request struct {
	URI    string
	Header http.Header
	Body   []byte
}

// Model is a running mock.
type Model struct {
	// URL is the server's address, with no path.
	URL string

	mu       sync.Mutex
	script   []numbered
	asked    int
	results  []Result
	requests []Request
	offered  []string
	refused  []string
}

// numbered is a call with the id that its result will carry.
type numbered struct {
	Call
	id string
}

// arguments returns the call's input as JSON text.
func (c numbered) arguments() string { return encode(c.Input) }

// dialect is one model API.
type dialect interface {
	// results finds the tool results in a request, by call id.
	results(request gjson.Result) map[string]Result
	// tools names the tools that a request offers. An agent's side requests, such
	// as for a title, offer none.
	tools(request gjson.Result) []string
	// reply returns a whole answer, and the same as a stream of events. With no
	// calls, the answer is [FinalText].
	reply(id, model string, calls []numbered) (whole object, stream []event)
}

type object = map[string]any

// event is a server-sent event. A string is sent as it is, other data as JSON.
type event struct {
	name string
	data any
}

// Start runs a model until the test ends.
func Start(t testing.TB, script ...Call) *Model {
	t.Helper()
	m := &Model{results: make([]Result, len(script))}
	for i, call := range script {
		m.script = append(m.script, numbered{call, CallID(i)})
	}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// CallID returns the id of the script's call at index i.
func CallID(i int) string { return fmt.Sprintf("call_mock_%d", i+1) }

// Results returns one result for each call of the script.
func (m *Model) Results() []Result {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.results)
}

// Requests returns the requests answered so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Offered returns the names of the tools that were offered so far, sorted.
func (m *Model) Offered() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(m.offered)))
}

// Refused returns the hosts that the model was asked to reach as a proxy.
func (m *Model) Refused() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.refused)
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		m.mu.Lock()
		m.refused = append(m.refused, r.Host)
		m.mu.Unlock()
		http.Error(w, "the mock model forwards nothing", http.StatusForbidden)
		return
	}
	api := dialectOf(r.URL.Path)
	if api == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || !gjson.ValidBytes(body) {
		http.Error(w, "the request is not JSON", http.StatusBadRequest)
		return
	}
	request := gjson.ParseBytes(body)
	id, calls := m.advance(api, Request{r.RequestURI, r.Header, body}, request)
	whole, stream := api.reply(id, request.Get("model").String(), calls)
	if request.Get("stream").Bool() || strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		writeEvents(w, stream)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, encode(whole))
}

func dialectOf(path string) dialect {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return messages{}
	case strings.HasSuffix(path, "/responses"):
		return responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		return chat{}
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini{}
	}
	return nil
}

// advance notes a request's results, and returns the id and the calls of its reply.
func (m *Model) advance(api dialect, raw Request, request gjson.Result) (string, []numbered) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, raw)
	found := api.results(request)
	for i, call := range m.script {
		// Agents shorten old results, so the first telling is kept.
		if !m.results[i].Answered {
			m.results[i] = found[call.id]
		}
	}
	start := m.asked
	if tools := api.tools(request); len(tools) > 0 {
		m.offered = append(m.offered, tools...)
		for m.asked < len(m.script) && (m.asked == start || m.script[m.asked].Parallel) {
			m.asked++
		}
	}
	return fmt.Sprintf("mock_%d", len(m.requests)), m.script[start:m.asked]
}

func writeEvents(w http.ResponseWriter, events []event) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e.name != "" {
			fmt.Fprintf(w, "event: %s\n", e.name)
		}
		data, ok := e.data.(string)
		if !ok {
			data = encode(e.data)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
}

// typed returns an event that repeats its name in its data.
func typed(name string, data object) event {
	data["type"] = name
	return event{name, data}
}

// halves cuts text in two, as real models stream arguments in fragments.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// textOf flattens content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var parts []string
	for _, text := range content.Get("#.text").Array() {
		parts = append(parts, text.String())
	}
	return strings.Join(parts, "\n")
}

// toolNames returns the names in a list of tools. One that the provider runs
// itself may have only a type, and a namespace stands for its members.
func toolNames(list gjson.Result) []string {
	var names []string
	for _, tool := range list.Array() {
		if members := tool.Get("tools"); members.IsArray() {
			names = append(names, toolNames(members)...)
			continue
		}
		kind := tool.Get("type").Str
		names = append(names, cmp.Or(tool.Get("name").Str, tool.Get(kind+".name").Str, kind))
	}
	return names
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic("mockmodel: the script has an input that is not JSON: " + err.Error())
	}
	return string(data)
}
