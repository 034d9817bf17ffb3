//go:build e2e

// Package dashboard_test drives the dashboard of the real server in Chromium.
package dashboard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/browser"
)

// desk is a user with a server, and its dashboard open.
type desk struct {
	*browser.Page
	t      *testing.T
	home   *testkit.Home
	server testkit.Server
	api    *client.Client
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{t: t, home: testkit.NewHome(t)}
	d.server = d.home.StartServer()
	endpoint, err := d.home.State.Endpoint(func(string) string { return "" })
	testkit.Must(t, err)
	d.api = client.New(endpoint)
	d.Page = browser.Open(t, d.link())
	d.WaitText("#connection", "Live")
	d.WaitText("main", "Nothing is waiting")
	d.keepToasts()
	return d
}

// keepToasts copies each passing message to the end of the page, where a slow test still finds it.
func (d *desk) keepToasts() {
	d.Eval(`new MutationObserver(() => document.body.append(Object.assign(document.createElement("p"), { className: "toasted for-readers", textContent: toast.textContent })))
		.observe(toast, { childList: true })`)
}

func (d *desk) link(flags ...string) string {
	return strings.TrimSpace(d.home.MustRun(append([]string{"dashboard", "--print"}, flags...)...).Stdout)
}

// hook starts Claude Code's hook for a command, which is never run.
func (d *desk) hook(command string) testkit.Process {
	return d.call("Bash", map[string]any{"command": command})
}

func (d *desk) call(tool string, input map[string]any) testkit.Process {
	payload, err := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "session-1", "cwd": d.home.Project, "permission_mode": "default",
		"tool_name": tool, "tool_input": input,
	})
	testkit.Must(d.t, err)
	return d.home.Start(string(payload), "hook", "claude-code")
}

func (d *desk) check(req engine.Request) engine.Decision {
	decision, err := d.api.Check(d.t.Context(), req)
	testkit.Must(d.t, err)
	return decision
}

// waiting waits until n calls are listed and take answers.
func (d *desk) waiting(n int) {
	d.t.Helper()
	d.Wait(fmt.Sprintf(`document.querySelectorAll(".approval").length === %d && !document.querySelector("[aria-disabled], [aria-busy]")`, n))
}

func (d *desk) released(hook testkit.Process) {
	d.t.Helper()
	if r := hook.Wait(); r != (testkit.Result{}) {
		d.t.Errorf("the hook objects: %+v", r)
	}
}

func TestAnswersReachTheWaitingHook(t *testing.T) {
	d := newDesk(t)
	d.Eval(`window.neverReloaded = true`)

	hook := d.hook("make test && git push --force")
	d.waiting(1)
	for _, want := range []string{"claude-code in project", "make test && git push --force", "require_approval:shell:", " left"} {
		d.WaitText(".approval", want)
	}
	d.Wait(`document.querySelector("mark")`)
	if mark, title := d.Text(".approval mark"), d.Eval("document.title"); mark != "git push --force" || title != "(1) Vanzik" {
		t.Errorf("marked %q under the title %q", mark, title)
	}
	d.Click("[name=approve]")
	d.released(hook)
	d.WaitText(".record", "Approved")

	// Keys act on the selected call, and are plain letters inside the note.
	first := d.hook("sudo true")
	d.waiting(1)
	second := d.hook("git reset --hard")
	d.waiting(2)
	d.Press("jnask a maintainer\r")
	if r := second.Wait(); !strings.Contains(r.Stdout+r.Stderr, " ask a maintainer") {
		t.Errorf("the agent is not told the note: %+v", r)
	}
	d.waiting(1)
	d.Press("s")
	d.released(first)
	d.released(d.hook("sudo true"))

	d.waiting(0)
	hook = d.hook("sudo id")
	d.waiting(1)
	d.Press("d")
	if r := hook.Wait(); r == (testkit.Result{}) {
		t.Error("a denied call passes")
	}
	d.waiting(0)
	hook = d.hook("sudo whoami")
	d.waiting(1)
	d.Press("a")
	d.released(hook)
	d.Wait(`window.neverReloaded && document.title === "Vanzik"`)
}

func TestACallThatMovesUpTakesNoStrayAnswer(t *testing.T) {
	d := newDesk(t)
	first := d.check(engine.Request{Scope: "shell", Command: "sudo one", AgentID: "claude-code"})
	second := d.check(engine.Request{Scope: "shell", Command: "sudo two", AgentID: "claude-code"})
	d.waiting(2)
	// The key comes in the very moment that somebody else's answer removes the first call.
	d.Eval(`new MutationObserver(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true })))
		.observe(document.querySelector(".pending"), { childList: true })`)
	d.home.MustRun("deny", first.ApprovalID)
	d.waiting(1)
	if ids := d.home.Pending(1); ids[0] != second.ApprovalID {
		t.Errorf("pending: %v", ids)
	}

	// The rest of a note, typed after its call has gone, answers no other.
	third := d.check(engine.Request{Scope: "shell", Command: "sudo three", AgentID: "claude-code"})
	d.Go(third.ApprovalURL)
	d.WaitText(".selected", "sudo three")
	d.Press("nplease ")
	d.home.MustRun("deny", third.ApprovalID)
	d.waiting(1)
	d.Press("ask ")
	d.Wait(`document.querySelector(".notice input").value === "please ask "`)
	d.home.Pending(1)

	// A notification's link to a call that is gone says so.
	d.Go(first.ApprovalURL)
	d.WaitText("main", "in this link is no longer waiting")
}

func TestHostileTextIsVisibleAndInert(t *testing.T) {
	const hostile = "<img src=x onerror=alert(1)><b>b</b>\x1b[2J\r\u202egnp\u200b\u3164"
	const shown = `<img src=x onerror=alert(1)><b>b</b>\x1b[2J\r\u202egnp\u200b\u3164`
	d := newDesk(t)
	d.check(engine.Request{
		Scope: "shell", Command: "sudo echo '" + hostile + strings.Repeat("x", 500) + "'", AgentID: hostile, SessionID: hostile,
		Meta: map[string]string{"cwd": "/srv/" + hostile, "rules_of": "claude-code", hostile: hostile},
	})
	inert := func(page, selector string) {
		d.WaitText(selector, shown)
		d.Inspect("hostile-" + page)
		if text := d.Text("main"); strings.ContainsAny(text, "\x1b\r\u202e\u200b\u3164") || d.Eval(`document.querySelector("main img")`) != "null" {
			t.Errorf("%s is not inert: %q", page, text)
		}
	}
	inert("approvals", ".subject")
	d.Press("2")
	d.Click(".record summary")
	inert("activity", ".opened")
	d.Press("3")
	inert("sessions", ".session")
	d.Click(".session .name")
	inert("timeline", "h1")
}

func TestSigningInAndOut(t *testing.T) {
	d := newDesk(t)
	link := d.link()
	d.Go(link)
	d.Wait(`location.hash === "#/approvals"`)
	d.WaitText("main", "Nothing is waiting")
	d.Click("#sign-out")
	d.WaitText("#sign-in", "vanzik dashboard")
	d.Go(link)
	d.WaitText("#sign-in", "used before")
	d.Inspect("sign-in")

	d.Type("[name=key]", strings.TrimSpace(d.home.Read(".vanzik/hook.key"))+"\r")
	d.WaitText("#sign-in", "or admin key")
	admin := strings.TrimSpace(d.home.Read(".vanzik/admin.key"))
	d.Type("[name=key]", admin+"\r")
	d.WaitText("main", "Nothing is waiting")
	if kept := d.Eval(`JSON.stringify(localStorage) + document.cookie`); strings.Contains(kept, admin) {
		t.Error("the browser keeps the admin key")
	}

	// The page notices that the server went away, and catches up when it is back.
	d.server.Stop()
	d.WaitText("#offline", "does not answer")
	d.home.StartServer("--port", d.server.URL[strings.LastIndex(d.server.URL, ":")+1:])
	d.hook("sudo true")
	d.waiting(1)

	// A tenant's key finds its own tenant, also in the quotes that a chat put around it.
	d.home.MustRun("tenants", "add", "payments")
	key := strings.TrimSpace(d.home.MustRun("keys", "add", "lead", "--role", "admin", "--tenant", "payments").Stdout)
	d.Click("#sign-out")
	d.Click("[name=key]")
	d.Paste("vzk_“half”x")
	d.Press("\r")
	d.WaitText("#sign-in", "That is no key")
	d.Paste("“" + key + "” ")
	d.Press("\r")
	d.WaitText("#tenant", "payments")
	d.WaitText("main", "Nothing is waiting")
	d.home.MustRun("keys", "revoke", "lead", "--tenant", "payments")
	d.WaitText("#sign-in", "its key was revoked")
}

func TestOtherOriginsCanDoNothing(t *testing.T) {
	d := newDesk(t)
	id := d.check(engine.Request{Scope: "shell", Command: "sudo true", AgentID: "claude-code"}).ApprovalID
	token := d.Eval(`localStorage.getItem("vanzik.session.local")`)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%s/dashboard">A link, as in Slack</a>`, d.server.URL)
	}))
	defer other.Close()
	d.Go(other.URL)
	for _, request := range []string{
		`"%s/v1/approve/` + id + `", { method: "POST", headers: { Authorization: "Bearer ` + token + `" } }`,
		`"%s/v1/approve/` + id + `", { method: "POST", mode: "no-cors", credentials: "include" }`,
		`"%s/v1/check", { method: "POST", mode: "no-cors", body: '{"scope":"shell","command":"forged"}' }`,
		`"%s/v1/audit"`,
	} {
		if got := d.Eval(`fetch(` + fmt.Sprintf(request, d.server.URL) + `).then(r => r.status, () => 0)`); got != "0" {
			t.Errorf("%s: status %s", request, got)
		}
	}
	if log := d.home.MustRun("audit", "--json").Stdout; strings.Count(log, "\n") != 1 {
		t.Errorf("another origin left records:\n%s", log)
	}
	d.Click("a")
	d.waiting(1)
}

func TestSignInNamesTheTenant(t *testing.T) {
	d := newDesk(t)
	page, _, _ := strings.Cut(d.link(), "#")
	for tenant, command := range map[string]string{"payments": "vanzik dashboard --tenant payments", "a%3Bb": "vanzik dashboard"} {
		d.Go(page + "?tenant=" + tenant)
		d.Wait(`!document.querySelector("#sign-in").hidden && document.querySelector("#sign-in .subject").textContent === "` + command + `"`)
	}
}
