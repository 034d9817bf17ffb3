package conform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Client calls a server's handler, and fails the test where a reply departs from the document.
type Client struct {
	T      testing.TB
	Served interface{ Handler() http.Handler }
}

// Send makes a request such as "GET /health". A string body is sent as it is,
// and header holds names and values in turn.
func (c Client) Send(key, line string, body any, header ...string) *httptest.ResponseRecorder {
	c.T.Helper()
	data, _ := json.Marshal(body)
	if text, ok := body.(string); ok || body == nil {
		data = []byte(text)
	}
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequestWithContext(c.T.Context(), method, "http://localhost"+path, bytes.NewReader(data))
	r.Header.Set("Content-Type", "application/json")
	if key != "" {
		r.Header.Set("Authorization", "Bearer "+key)
	}
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	w := httptest.NewRecorder()
	c.Served.Handler().ServeHTTP(w, r)
	r.Body = http.NoBody
	if len(data) > 0 {
		r.Body = io.NopCloser(bytes.NewReader(data))
	}
	if err := Check(c.T, r, w); err != nil {
		c.T.Errorf("%s departs from the OpenAPI document: %v", line, err)
	}
	return w
}

// Expect makes a request that has to end with that status, and returns the reply's body.
func (c Client) Expect(status int, key, line string, body any) string {
	c.T.Helper()
	w := c.Send(key, line, body)
	if w.Code != status {
		c.T.Errorf("%s: %d %s, want %d", line, w.Code, w.Body, status)
	}
	return w.Body.String()
}

// Decode makes a request that has to succeed, and decodes the reply into v.
func (c Client) Decode(v any, key, line string, body any) {
	c.T.Helper()
	if err := json.Unmarshal([]byte(c.Expect(http.StatusOK, key, line, body)), v); err != nil {
		c.T.Errorf("%s: %v", line, err)
	}
}
