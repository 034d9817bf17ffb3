package approvals

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

// screen is what the person sees.
type screen struct {
	mu   sync.Mutex
	text string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(p)
	return len(p), nil
}

// await waits for text, and clears the screen up to there.
func (s *screen) await(t *testing.T, text string) {
	t.Helper()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if t.Failed() {
			t.Logf("the screen shows:\n%s", s.text)
		}
	}()
	testkit.Eventually(t, "the screen shows "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, rest, found := strings.Cut(s.text, text)
		if found {
			s.text = rest
		}
		return found
	})
}

func TestAsk(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	endpoint, err := h.State.Endpoint(func(string) string { return "" })
	testkit.Must(t, err)
	server, out := client.New(endpoint), new(screen)
	in, keyboard := io.Pipe()
	ended := make(chan error)
	go func() {
		w := Watcher{Server: server, Out: out, Say: func(format string, args ...any) { fmt.Fprintf(out, format, args...) }}
		ended <- w.Ask(t.Context(), in)
	}()
	request := func(command string) engine.Request {
		return engine.Request{Scope: "shell", Command: command, AgentID: "claude-code", SessionID: "s", Meta: map[string]string{"cwd": h.Project}}
	}
	hold := func(command, shown string) string {
		d, err := server.Check(t.Context(), request(command))
		testkit.Must(t, err)
		out.await(t, shown)
		out.await(t, "Approve?")
		return d.ApprovalID
	}
	answer := func(id, line string) api.Status {
		fmt.Fprintln(keyboard, line)
		status, err := server.Status(t.Context(), id, api.ApprovalTTL)
		testkit.Must(t, err)
		return status
	}

	id := hold("sudo ls '\x1b[2J\r\u202e'\nls", "  │ sudo ls '\\x1b[2J\\r\\u202e'\n  │ ls\n")
	fmt.Fprintln(keyboard) // Enter alone answers nothing.
	out.await(t, "Approve?")
	if status := answer(id, "n Use the script"); status.Decision != engine.Deny || status.Note != "Use the script" {
		t.Errorf("%+v", status)
	}
	if status := answer(hold("sudo id", "sudo id"), "s"); status.Decision != engine.Allow {
		t.Errorf("%+v", status)
	}
	if d, err := server.Check(t.Context(), request("sudo id")); d.MatchedRule != "allow:approval:session" {
		t.Errorf("again: %+v, %v", d, err)
	}

	// An answer that is typed twice does not reach the next call.
	id = hold("sudo one", "sudo one")
	next, err := server.Check(t.Context(), request("sudo two"))
	testkit.Must(t, err)
	answer(id, "y\ny")
	out.await(t, "answers nothing")
	out.await(t, "Approve?")
	if status := answer(next.ApprovalID, "n"); status.Decision != engine.Deny {
		t.Errorf("%+v", status)
	}

	// An exception is shown before it is added.
	id = hold("git push --force origin scratch", "scratch")
	fmt.Fprintln(keyboard, "a")
	out.await(t, "│ shell  git push --force origin scratch")
	out.await(t, "Add it, and approve?")
	answer(id, "y")
	if d, err := server.Check(t.Context(), request("git push --force origin scratch")); d.Decision != engine.Allow {
		t.Errorf("after the exception: %+v, %v", d, err)
	}

	id = hold("sudo pwd", "sudo pwd")
	h.MustRun("deny", id)
	out.await(t, id+" needs no answer any more")
	fmt.Fprintln(keyboard, "q")
	testkit.Must(t, <-ended)
}
