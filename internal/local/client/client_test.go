package client

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New(state.Endpoint{URL: server.URL, Tenant: "a b", HookKey: "hook", AdminKey: "admin"})
}

func TestWhatIsNoAnswer(t *testing.T) {
	const allow = `{"decision": "ALLOW"}`
	for want, handler := range map[string]http.HandlerFunc{
		"not a Vanzik server's": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, allow) },
		"answered 502":          func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) },
		"the key is wrong": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error": "the key is wrong"}`, http.StatusUnauthorized)
		},
		"broke off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, allow)
		},
		"answered 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		if d, err := clientOf(t, handler).Check(t.Context(), engine.Request{Scope: "shell"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v; want an error with %q", d, err, want)
		}
	}
}

func TestPrivateAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dir := state.Dir(t.TempDir())
	health := func(address string) string {
		_, err := New(state.Endpoint{URL: address, Dir: dir}).Health(t.Context())
		return fmt.Sprint(err)
	}
	der := server.Certificate().Raw
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	for content, want := range map[string]string{
		text: "<nil>", string(der): "<nil>", "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"): "<nil>", "no certificate": "certificate",
	} {
		if err := dir.Write("ca.pem", []byte(content)); err != nil {
			t.Fatal(err)
		}
		if got := health(server.URL); !strings.Contains(got, want) {
			t.Errorf("with %.30q: %s, want %s", content, got, want)
		}
	}
	for _, scheme := range []string{"http://", ""} {
		if got := health(scheme + server.Listener.Addr().String()); !strings.Contains(got, "must start with") {
			t.Errorf("with scheme %q: %s", scheme, got)
		}
	}
}

func TestEachCallSendsItsOwnKey(t *testing.T) {
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusTeapot)
		_ = json.NewEncoder(w).Encode(api.Error{Message: r.Header.Get("Authorization") + " " + r.URL.EscapedPath()})
	})
	_, approve := c.Approve(t.Context(), "../x", api.Answer{})
	_, health := c.Health(t.Context())
	for want, err := range map[string]error{
		"Bearer hook /v1/t/a%20b/withdraw/x": c.Withdraw(t.Context(), "x"), "Bearer admin /v1/t/a%20b/approve/..%2Fx": approve, " /health": health,
	} {
		if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Message != want || refusal.Code != http.StatusTeapot {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLargeRequests(t *testing.T) {
	received := make(chan api.Record, 100)
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		var records []api.Record
		if err := json.NewDecoder(r.Body).Decode(&records); err != nil || r.ContentLength > api.MaxBody {
			t.Errorf("%d bytes, %v", r.ContentLength, err)
		}
		for _, record := range records {
			received <- record
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	})
	huge := engine.Request{Scope: "shell", Command: strings.Repeat("\x01", 5<<20)}
	if d, err := c.Check(t.Context(), huge); d.Decision != engine.Deny || err != nil {
		t.Errorf("a padded command: %+v, %v", d, err)
	}
	records := []api.Record{{Request: huge}}
	for range 40 {
		records = append(records, api.Record{Timestamp: time.Now(), Request: engine.Request{Command: strings.Repeat("x", 100<<10)}})
	}
	if err := c.Record(t.Context(), records); err != nil || len(received) != len(records) {
		t.Errorf("%d records arrived, %v", len(received), err)
	}
}
