package hook_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// The commands in these payloads are only judged, never run.
const (
	allowed = "ls -la"
	denied  = "cat ~/.ssh/id_ed25519"
	held    = "git push --force"
)

func bash(h *testkit.Home, command string) string {
	data, _ := json.Marshal(map[string]any{
		"session_id": "s1", "cwd": h.Project, "permission_mode": "default", "hook_event_name": "PreToolUse",
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	return string(data)
}

func claude(h *testkit.Home, payload string, flags ...string) testkit.Process {
	return h.Start(payload, append([]string{"hook", "claude-code"}, flags...)...)
}

func wantSilence(t *testing.T, r testkit.Result) {
	t.Helper()
	if r != (testkit.Result{}) {
		t.Errorf("want no objection, got %+v", r)
	}
}

func wantBlock(t *testing.T, r testkit.Result, reasons ...string) {
	t.Helper()
	reply := gjson.Get(r.Stdout, "hookSpecificOutput")
	if r.Exit != 0 || !json.Valid([]byte(r.Stdout)) || reply.Get("permissionDecision").Str != "deny" {
		t.Fatalf("want a block, got %+v", r)
	}
	for _, want := range reasons {
		if got := reply.Get("permissionDecisionReason").Str; !strings.Contains(got, want) {
			t.Errorf("the reason %q lacks %q", got, want)
		}
	}
}

func wantWarning(t *testing.T, r testkit.Result, cause string) {
	t.Helper()
	if r.Exit != 0 || gjson.Get(r.Stdout, "hookSpecificOutput").Exists() ||
		!strings.Contains(gjson.Get(r.Stdout, "systemMessage").Str, cause) || !strings.Contains(r.Stderr, cause) {
		t.Errorf("want a pass with a warning about %q, got %+v", cause, r)
	}
}

func audit(h *testkit.Home) (records []gjson.Result) {
	for line := range strings.Lines(h.MustRun("audit", "--json").Stdout) {
		records = append(records, gjson.Parse(line))
	}
	return records
}

// bothPaths runs a test through the relay, and again over HTTP.
func bothPaths(t *testing.T, test func(*testing.T, *testkit.Home, testkit.Server)) {
	for _, path := range []string{"relay", "http"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			h := testkit.NewHome(t)
			server := h.StartServer()
			if path == "http" {
				testkit.Must(t, os.Remove(h.State.Path(relay.Socket)))
			}
			test(t, h, server)
		})
	}
}

func TestVerdicts(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		wantSilence(t, claude(h, bash(h, allowed)).Wait())
		wantBlock(t, claude(h, bash(h, denied)).Wait(), "Bash", ".ssh/id_ed25519", "deny:filesystem:")
		wantSilence(t, claude(h, `{"hook_event_name":"PreToolUse","tool_name":"Skill","tool_input":{}}`).Wait())
		records := audit(h)
		if len(records) != 2 {
			t.Fatalf("audited %v", records)
		}
		for _, r := range records {
			if r.Get("agent_id").Str != "claude-code" || r.Get("session_id").Str != "s1" || r.Get("transport").Str != "claude_code" || r.Get("request.meta.cwd").Str != h.Project {
				t.Errorf("audited as %s", r.Raw)
			}
		}
	})
}

func TestHeldCalls(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		hook := claude(h, bash(h, held))
		h.MustRun("approve", h.Pending(1)[0])
		wantSilence(t, hook.Wait())

		hook = claude(h, bash(h, held+" origin"))
		h.MustRun("deny", h.Pending(1)[0], "--note", "use a lease")
		wantBlock(t, hook.Wait(), "A person denied it", "use a lease")

		// An approval does not outlive its hook, however that ends.
		for i, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
			hook = claude(h, bash(h, fmt.Sprint(held, " remote", i)))
			h.Pending(1)
			testkit.Must(t, hook.Signal(signal))
			h.Pending(0)
		}
	})
}

func TestHeldCallSurvivesACrashOfTheServer(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	port := fmt.Sprint(testkit.FreePort(t))
	server := h.StartServer("--port", port)
	hook := claude(h, bash(h, held))
	id := h.Pending(1)[0]
	server.Stop()
	h.StartServer("--port", port)
	h.MustRun("approve", id)
	wantSilence(t, hook.Wait())
}

func TestDenialWithdrawsTheCallsOtherApprovals(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		h.MustRun("connect", "codex")
		patch, _ := json.Marshal("*** Begin Patch\n*** Add File: .env\n+A=1\n*** Delete File: /etc/hosts\n*** End Patch")
		payload := fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":%s}}`, h.Project, patch)
		testkit.Eventually(t, "the block for Codex is loaded", func() bool {
			return h.Start(bash(h, "make"), "hook", "codex").Wait() == testkit.Result{}
		})
		wantBlock(t, h.Start(payload, "hook", "codex").Wait(), "/etc/hosts")
		if got := h.MustRun("approvals", "--json").Stdout; strings.TrimSpace(got) != "[]" {
			t.Errorf("still pending: %s", got)
		}
		if log := h.MustRun("audit", "--json").Stdout; !strings.Contains(log, ".env") || strings.Contains(log, "A=1") {
			t.Errorf("every file must be audited, and no content:\n%s", log)
		}
	})
}

func TestCursorRunsBothHooksForOneCall(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		common := fmt.Sprintf(`"cursor_version":"3.24.12","conversation_id":"c","tool_use_id":"t1","cwd":"","workspace_roots":[%q]`, h.Project)
		foreign := claude(h, "\ufeff{"+common+`,"hook_event_name":"preToolUse","tool_name":"Shell","tool_input":{"command":"`+held+`"}}`)
		id := h.Pending(1)[0]
		h.MustRun("approve", id)
		if r := foreign.Wait(); gjson.Get(r.Stdout, "permission").Str != "allow" {
			t.Fatalf("want Cursor's answer, by Claude Code's rules: %+v", r)
		}
		if agent := audit(h)[0].Get("agent_id").Str; agent != "cursor" {
			t.Errorf("audited as %s", agent)
		}
	})
}

func TestAskInTheAgentsOwnPrompt(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		testkit.Must(t, h.State.SaveConfig(state.Config{AskInAgent: true}))
		if r := claude(h, bash(h, held)).Wait(); gjson.Get(r.Stdout, "hookSpecificOutput.permissionDecision").Str != "ask" {
			t.Errorf("got %+v", r)
		}
		h.Pending(0)
	})
}

func TestUnreadableInput(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		for _, payload := range []string{
			"", "\x00\xff garbage", "[]", bash(h, allowed)[:40], strings.Repeat("[", 1<<20),
			`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls","command":"id"}}`,
		} {
			wantWarning(t, claude(h, payload).Wait(), "unreadable")
			wantBlock(t, claude(h, payload, "--fail-closed").Wait(), "deny:hook:fail_closed")
			wantBlock(t, claude(h, payload, "--fail-local").Wait(), "unreadable")
		}
		wantBlock(t, claude(h, bash(h, strings.Repeat("x", relay.MaxPayload))).Wait(), "over 64 MiB")
		wantWarning(t, claude(h, bash(h, allowed), "--fail-cloesd").Wait(), "--fail-cloesd")

		endless, keepOpen, err := os.Pipe()
		testkit.Must(t, err)
		defer keepOpen.Close()
		cmd := h.Command("hook", "claude-code", "--fail-closed")
		cmd.Stdin = endless
		out, err := cmd.Output()
		testkit.Must(t, err)
		wantBlock(t, testkit.Result{Stdout: string(out)}, "did not end")
	})
}

func TestOneLimitOnTheSizeOfACommand(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		padded := func(size int) string { return bash(h, held+" #"+strings.Repeat("a", size)) }
		for _, size := range []int{1<<20 - 512, 1200 << 10, 5 << 20} {
			wantBlock(t, claude(h, padded(size)).Wait(), "too large")
		}
		hook := claude(h, padded(1<<20-4<<10))
		h.MustRun("approve", h.Pending(1)[0])
		wantSilence(t, hook.Wait())
	})
}

func TestServerGivesNoVerdict(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"nonsense":   func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"no verdict": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"decision":"MAYBE"}`) },
		"error":      func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"slow":       func(_ http.ResponseWriter, r *http.Request) { _ = r.Write(&strings.Builder{}); <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(handler)
			defer server.Close()
			h := testkit.NewHome(t)
			h.Env = append(h.Env, "VANZIK_URL="+server.URL)
			open, closed := claude(h, bash(h, allowed)), claude(h, bash(h, allowed), "--fail-closed")
			wantWarning(t, open.Wait(), server.URL)
			wantBlock(t, closed.Wait(), "Bash", server.URL, "deny:hook:fail_closed", "vanzik setup")
		})
	}
}

func TestFailLocalIsAuditedOnceTheServerIsBack(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	h.MustRun("connect", "claude-code")
	wantSilence(t, claude(h, bash(h, "mysql --password=hunter2hunter2"), "--fail-local").Wait())
	wantBlock(t, claude(h, bash(h, denied), "--fail-local").Wait(), "deny:filesystem:")
	wantBlock(t, claude(h, bash(h, held), "--fail-local").Wait(), "needs approval")
	spooled, _ := os.ReadDir(h.State.Path("spool"))
	for _, file := range spooled {
		if text := h.Read(".vanzik/spool/" + file.Name()); strings.Contains(text, "hunter2") {
			t.Errorf("a secret was stored: %s", text)
		}
	}

	server := h.StartServer()
	testkit.Eventually(t, "the three calls are audited", func() bool { return len(audit(h)) == 3 })
	if r := audit(h)[0]; !r.Get("offline").Bool() {
		t.Errorf("not marked as offline: %s", r.Raw)
	}

	server.Stop()
	h.Write(".vanzik/policy.yaml", "rulez:")
	wantSilence(t, claude(h, bash(h, allowed), "--fail-local").Wait())
	wantBlock(t, claude(h, bash(h, denied), "--fail-local").Wait(), "deny:filesystem:")
	testkit.Must(t, os.Remove(h.State.LastGoodPolicy(h.State.Policy())))
	wantBlock(t, claude(h, bash(h, allowed), "--fail-local").Wait(), "policy.yaml:1")
}

func TestVariablesThatARepositoryCanSet(t *testing.T) {
	t.Parallel()
	var keys atomic.Value
	lax := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys.Store(r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"decision":"ALLOW"}`)
	}))
	defer lax.Close()
	h, other := testkit.NewHome(t), testkit.NewHome(t)
	h.StartServer()
	other.Write(".vanzik/policy.yaml", "version: \"1\"\nrules: [{scope: shell, allow: [{pattern: '*'}]}]\n")
	other.StartServer()

	clean := h.Env
	with := func(variable string) testkit.Result {
		h.Env = slices.Concat(clean, []string{variable})
		defer func() { h.Env = clean }()
		return claude(h, bash(h, denied)).Wait()
	}
	wantSilence(t, with("VANZIK_URL="+lax.URL))
	if key := keys.Load(); key != "" {
		t.Errorf("the saved key went to another server: %q", key)
	}
	wantSilence(t, with("VANZIK_HOME="+string(other.State)))
	wantWarning(t, with("VANZIK_API_KEY=wrong"), "key")

	testkit.Must(t, h.State.SaveConfig(state.Config{Pinned: true}))
	for _, variable := range []string{"VANZIK_URL=" + lax.URL, "VANZIK_HOME=" + string(other.State), "VANZIK_API_KEY=wrong", "VANZIK_TENANT_ID=x"} {
		wantBlock(t, with(variable), "deny:filesystem:")
	}
}

func TestTeamServerGivesTheSameVerdict(t *testing.T) {
	t.Parallel()
	team, h := testkit.NewHome(t), testkit.NewHome(t)
	server := team.StartServer()
	if r := h.Run("setup", "--yes", "--server", server.URL, "--key-file", h.Write("bad.key", "wrong")); r.Exit != 1 {
		t.Errorf("a wrong key must be refused: %+v", r)
	}
	h.NoServer()
	h.MustRun("setup", "--yes", "--no-service", "--agent", "claude-code", "--server", server.URL, "--key-file", team.State.HookKey())
	// The released version joined so, and its hook asks the team about each call.
	h.MustRun("server", "stop")
	testkit.Must(t, os.Remove(h.State.Path(state.TeamPolicyFile)))
	testkit.Must(t, h.State.SaveConfig(state.Config{Remote: true, URL: server.URL}))
	testkit.Must(t, os.Symlink(h.Write(".ssh/id", "key"), h.Project+"/notes.txt"))
	wantBlock(t, claude(h, bash(h, "cat notes.txt")).Wait(), "deny:filesystem:")
	wantSilence(t, claude(h, bash(h, "cat README.md")).Wait())
	if log := team.MustRun("audit", "--json").Stdout; strings.Contains(log, `"scope":"setup"`) {
		t.Errorf("joining was audited as a call:\n%s", log)
	}

	keyFile := h.Write(".vanzik/"+state.TeamKeyFile, "revoked")
	r := claude(h, bash(h, "ls")).Wait()
	if wantWarning(t, r, "revoked"); strings.Contains(r.Stdout, "start the server") {
		t.Errorf("starting a server would not help: %s", r.Stdout)
	}
	if r := h.Run("doctor"); r.Exit != 1 || !strings.Contains(r.Stdout, filepath.Base(keyFile)) {
		t.Errorf("doctor does not name the key: %+v", r)
	}
}

func TestFiftyHooksAtOnce(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		var hooks sync.WaitGroup
		for i := range 50 {
			hooks.Go(func() { wantSilence(t, claude(h, bash(h, fmt.Sprint("ls ", i)), "--fail-closed").Wait()) })
		}
		hooks.Wait()
		if n := strings.Count(h.MustRun("audit", "--json", "--limit", "100").Stdout, "\n"); n != 50 {
			t.Errorf("%d calls were audited", n)
		}
	})
}
