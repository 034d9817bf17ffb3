// Package llmproxy stands between an agent and its model's API, and lets through
// only the tool calls that the policy allows. It logs no key and no prompt.
package llmproxy

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"

	"github.com/vanzik/vanzik/internal/enforce/gate"
)

// Options configure a proxy.
type Options struct {
	Anthropic, OpenAI *url.URL
	Checker           *gate.Checker
}

// maxMessage bounds a reply that is not streamed, and one event of a stream.
const maxMessage = 64 << 20

// format is one API's way of putting tool calls into replies.
type format struct {
	// whole returns a complete reply without its refused calls.
	whole func(j *judge, reply []byte) []byte
	// stream returns the filter of one streamed reply.
	stream    func(j *judge, out *output) filter
	keepAlive string
}

// filter passes a stream's events on to its output, holding tool calls back until they are judged.
type filter interface {
	next(e event)
	// holding reports whether a call is incomplete. At the end of a stream, such a call is dropped.
	holding() bool
}

// formatOf returns the format of a path's replies, or nil if they hold no tool calls to run.
func formatOf(p string) *format {
	p = path.Clean(p)
	switch {
	case strings.HasSuffix(p, "/messages"):
		return &format{anthropicWhole, newAnthropicFilter, "event: ping\ndata: {\"type\": \"ping\"}\n\n"}
	case strings.HasSuffix(p, "/chat/completions"):
		return &format{chatWhole, newChatFilter, ": keep-alive\n\n"}
	case strings.HasSuffix(p, "/responses"), strings.HasSuffix(path.Dir(p), "/responses"):
		// Codex's idle timer ignores comments.
		return &format{responsesWhole, newResponsesFilter, "event: keepalive\ndata: {\"type\":\"keepalive\"}\n\n"}
	}
	return nil
}

// New returns the proxy.
func New(opts Options) http.Handler {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			target := opts.OpenAI
			if forAnthropic(r.In) {
				target = opts.Anthropic
			}
			// An OpenAI base URL has the version in it, and so has the client's.
			if base := strings.Trim(target.Path, "/"); base != "" && (target == opts.OpenAI || path.Base(base) == "v1") {
				r.Out.URL.Path, r.Out.URL.RawPath = strings.TrimPrefix(r.Out.URL.Path, "/v1"), ""
			}
			r.SetURL(target)
			// The transport then asks for a compression that it undoes itself.
			r.Out.Header.Del("Accept-Encoding")
		},
		FlushInterval:  -1,
		ModifyResponse: func(resp *http.Response) error { return inspect(resp, opts.Checker) },
		ErrorLog:       slog.NewLogLogger(opts.Checker.Log.Handler(), slog.LevelWarn),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, "Vanzik's proxy got no usable answer from the provider: "+err.Error())
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Upgrade") != "":
			// This status makes Codex fall back to HTTP.
			refuse(w, http.StatusUpgradeRequired, "Vanzik's proxy cannot check a WebSocket; use HTTP")
		case r.Header.Get("Origin") != "":
			refuse(w, http.StatusForbidden, "Vanzik's proxy does not serve web pages")
		default:
			// Otherwise the first byte of a quick reply closes the request's body while
			// the transport still reads its end, and that breaks off the reply.
			_ = http.NewResponseController(w).EnableFullDuplex()
			proxy.ServeHTTP(w, r)
		}
	})
}

// forAnthropic decides which provider gets a request, and so its key. OpenAI has
// paths that end in /messages too.
func forAnthropic(r *http.Request) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/v1"), "/"), "/")
	return first == "messages" || r.Header.Get("Anthropic-Version") != "" || r.Header.Get("Anthropic-Beta") != "" ||
		r.Header.Get("X-Api-Key") != "" && r.Header.Get("Authorization") == ""
}

// refuse answers with an error that the clients of every API can read.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "api_error", "message": message}})
}

type object = map[string]any

// inspect puts a filter into the body of a reply that can hold tool calls.
func inspect(resp *http.Response, checker *gate.Checker) error {
	f := formatOf(resp.Request.URL.Path)
	switch {
	case f == nil || resp.StatusCode >= http.StatusBadRequest:
		return nil
	case resp.StatusCode >= http.StatusMultipleChoices:
		return errors.New("it redirects, and the client would follow that unchecked")
	case resp.Header.Get("Content-Encoding") != "":
		return fmt.Errorf("its reply is encoded as %s", resp.Header.Get("Content-Encoding"))
	}
	header := resp.Request.Header
	session := cmp.Or(header.Get("X-Claude-Code-Session-Id"), header.Get("Session-Id"), header.Get("Session_id"))
	j := &judge{ctx: resp.Request.Context(), checker: checker, session: session}
	upstream := resp.Body
	filtered, w := io.Pipe()
	resp.Body, resp.ContentLength = filtered, -1
	resp.Header.Del("Content-Length")
	go func() {
		defer upstream.Close()
		w.CloseWithError(f.copy(j, w, bufio.NewReader(upstream)))
	}()
	return nil
}

// copy goes by what the body is, as some providers stream under any content type.
func (f *format) copy(j *judge, w io.Writer, body *bufio.Reader) error {
	for {
		first, err := body.Peek(1)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if first[0] == '{' {
			return f.copyWhole(j, w, body)
		} else if strings.IndexByte(" \t\r\n\xef\xbb\xbf", first[0]) < 0 {
			return f.copyStream(j, w, body)
		}
		_, _ = body.Discard(1) // It was just peeked at.
	}
}

func (f *format) copyWhole(j *judge, w io.Writer, body io.Reader) error {
	reply, err := io.ReadAll(io.LimitReader(body, maxMessage))
	if err != nil {
		return err
	} else if !json.Valid(reply) {
		return fmt.Errorf("the provider's reply is not JSON, or is over %d MiB", maxMessage>>20)
	}
	// JSON may start with blank space, which keeps the connection alive during an approval.
	out := newOutput(w, " ")
	defer out.close()
	out.waiting.Store(true)
	reply = f.whole(j, reply)
	out.waiting.Store(false)
	out.write(reply)
	return out.failure()
}

func (f *format) copyStream(j *judge, w io.Writer, body io.Reader) error {
	out := newOutput(w, f.keepAlive)
	defer out.close()
	filter := f.stream(j, out)
	for e, err := range events(body) {
		if err = cmp.Or(err, out.failure()); err != nil {
			return err
		}
		out.waiting.Store(true)
		filter.next(e)
		out.waiting.Store(filter.holding())
	}
	if filter.holding() {
		return errors.New("the provider's stream ended inside a tool call")
	}
	return nil
}
