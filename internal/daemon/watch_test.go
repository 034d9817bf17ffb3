package daemon_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestServerEndsWithItsFolder(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	testkit.Must(t, os.RemoveAll(string(n.State)))
	if ended := n.Wait(); ended.Exit != 0 || !strings.Contains(ended.Stderr, "folder was removed") {
		t.Errorf("%+v", ended)
	}
	if _, err := os.Stat(string(n.State)); err == nil {
		t.Error("the folder was made again")
	}
}

func TestServerNoticesALostEntry(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	script := h.Write("bin/notify-send", "#!/bin/sh\necho \"$@\" >>\"$HOME/notices\"\n")
	testkit.Must(t, os.Chmod(script, 0o755))
	h.Env = append(h.Env, "PATH="+testkit.Path(script), "DISPLAY=:dummy")
	h.MustRun("connect", "claude-code")
	h.MustRun("connect", "codex")
	h.MustRun("server", "start")
	h.MustRun("disconnect", "codex")
	settings := h.Write(".claude/settings.json", "{}")
	testkit.Eventually(t, "the log tells of it", func() bool { return strings.Contains(h.Read(".vanzik/server.log"), settings) })
	if runtime.GOOS == "linux" {
		testkit.Eventually(t, "the desktop tells of it", func() bool {
			notices, _ := os.ReadFile(h.Dir + "/notices")
			return strings.Contains(string(notices), "vanzik doctor --fix")
		})
	}
	if log := h.Read(".vanzik/server.log"); strings.Contains(log, "codex") {
		t.Errorf("a disconnect is no loss:\n%s", log)
	}
}

func TestNotifiersGetVariablesFromTheFolder(t *testing.T) {
	t.Parallel()
	var told atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { told.Store(true) }))
	defer receiver.Close()
	h := testkit.NewHome(t)
	h.Write(".vanzik/policy.yaml", "version: '1'\nrules: [{scope: shell, allow: [{pattern: ls}]}]\nnotifications: {on_deny: [{type: webhook, url_env: DENIALS_URL}]}\n")
	h.StartServer()
	h.Env = append(h.Env, "DENIALS_URL="+receiver.URL) // The shell has it, and the server does not.
	if out := h.Run("doctor").Stdout; !strings.Contains(out, "DENIALS_URL") || !strings.Contains(out, "server.env") {
		t.Errorf("doctor says: %s", out)
	}
	h.Write(".vanzik/server.env", fmt.Sprintf("\uFEFF# for the webhook\r\nexport DENIALS_URL=%q # ours\r\n", receiver.URL))
	if out := h.Run("doctor").Stdout; strings.Contains(out, "DENIALS_URL") {
		t.Errorf("doctor says: %s", out)
	}
	h.Start(`{"tool_name":"Bash","tool_input":{"command":"id"}}`, "hook", "claude-code").Wait()
	testkit.Eventually(t, "the webhook is called", told.Load)
}

// Each start of this policy is a valid one that denies everything.
func TestPolicySavedInPiecesCountsOnlyWhenWhole(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a pause of the test's own would end the save")
	}
	n := startNode(t)
	file, err := os.Create(n.State.Policy())
	testkit.Must(t, err)
	_, err = file.WriteString("version: '1'\nrules:\n  - scope: shell\n    deny: [{pattern: id}]\n")
	testkit.Must(t, err)
	verdict := func(command string) engine.Verdict {
		d, err := n.api.Check(t.Context(), shell(command))
		testkit.Must(t, err)
		return d.Decision
	}
	for range 4 {
		_, err = file.WriteString(strings.Repeat("#", 4095) + "\n")
		testkit.Must(t, err)
		if got := verdict("ls"); got != engine.Allow {
			t.Errorf("in the middle of a save: %s", got)
		}
		time.Sleep(50 * time.Millisecond)
	}
	_, err = file.WriteString("    allow: [{pattern: '*'}]\n")
	testkit.Must(t, err)
	testkit.Must(t, file.Close())
	testkit.Eventually(t, "the whole policy counts", func() bool { return verdict("id") == engine.Deny })
	if got := verdict("ls"); got != engine.Allow {
		t.Errorf("after the save: %s", got)
	}
}
