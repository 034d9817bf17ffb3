//go:build e2e && unix

package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestThePageTellsTheTrueState(t *testing.T) {
	d := newDesk(t)
	target, err := url.Parse(d.server.URL)
	testkit.Must(t, err)
	forward := testkit.Proxy(target)
	var auditFails atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.Contains(r.URL.Path, "/approve/"):
			forward.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "the reply is lost", http.StatusBadGateway)
		case strings.HasSuffix(r.URL.Path, "/audit") && auditFails.Load():
			http.Error(w, `{"error":"cannot use the database"}`, http.StatusServiceUnavailable)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	defer proxy.CloseClientConnections()
	defer d.Go("about:blank")
	d.Go(strings.Replace(d.link(), d.server.URL, proxy.URL, 1))
	d.keepToasts()

	d.hold("sudo id")
	d.waiting(1)
	d.Press("a")
	d.WaitText(".toasted", "Approved: sudo id")

	auditFails.Store(true)
	d.Press("2")
	d.WaitText("#connection", "Out of date")
	d.WaitText("#stale", "cannot use the database")
	auditFails.Store(false)
	d.WaitText("#connection", "Live")

	running, err := d.home.State.Running()
	testkit.Must(t, err)
	testkit.Must(t, syscall.Kill(running.PID, syscall.SIGSTOP))
	t.Cleanup(func() { _ = syscall.Kill(running.PID, syscall.SIGCONT) })
	d.WaitText("#connection", "Offline")
	testkit.Must(t, syscall.Kill(running.PID, syscall.SIGCONT))
	d.WaitText("#connection", "Live")
}

func TestABackgroundTabGoesOnCounting(t *testing.T) {
	d := newDesk(t)
	// A headless browser hides no tab, so this one is told that it is hidden.
	d.Eval(`Object.defineProperty(document, "hidden", { value: true })`)
	d.Eval(`window.second = open(location.href)`)
	d.Wait(`second.document.querySelector("#connection").textContent === "Live"`)
	d.Eval(`second.close()`)
	d.hold("sudo id")
	d.Wait(`document.title === "(1) Vanzik"`)
}

func TestTryingACall(t *testing.T) {
	d := newDesk(t)
	d.Press("5")
	d.Type("[name=agent_id]", "claude")
	d.Click("[name=target]")
	d.Paste("echo one\nsudo make install\necho three")
	d.Press("\r")
	d.WaitText(".answer", "the base rules")
	d.Click("[name=suggestion]")
	d.WaitText(".answer", "those of claude-code")
	d.WaitText(".answer dd", "Held")
	d.Inspect("policy")

	retype := func(text string) {
		d.Eval(`document.querySelector("[name=target]").focus(), document.querySelector("[name=target]").select()`)
		d.Paste(text)
		d.Wait(`document.querySelector(".answer").childElementCount === 0`)
		d.Press("\r")
	}
	retype("mcp__github__delete_repo")
	d.WaitText(".answer", "the MCP tool github:delete_repo")
	d.Eval(`document.querySelector(".try [name=scope]").value = "mcp_tool"`)
	retype("delete_repo")
	d.WaitText(".answer", "Which server")
	if log := d.home.MustRun("audit", "--json").Stdout; log != "" {
		t.Errorf("a try was audited: %s", log)
	}
}
