//go:build e2e

package cli_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
)

// TestMenu uses the menu in a real terminal of 80 columns, without colour.
func TestMenu(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("needs tmux")
	}
	h := testkit.NewHome(t)
	h.NoServer()
	const original = "{\n    \"model\": \"opus\"\n}\n"
	h.Write(".claude/settings.json", original)
	h.Write(".codex/config.toml", "")
	tmux := func(args ...string) string {
		cmd := exec.Command("tmux", append([]string{"-S", h.Dir + "/tmux", "-f", "/dev/null"}, args...)...)
		cmd.Env = append([]string{"NO_COLOR=1"}, h.Env...)
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	tmux("new-session", "-d", "-x", "80", "-y", "100", h.Program+" setup; echo ended; sleep 600")
	defer tmux("kill-server")
	see := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			for deadline := time.Now().Add(time.Minute); !strings.Contains(tmux("capture-pane", "-p", "-J"), text); time.Sleep(50 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%q is not on the screen:\n%s", text, tmux("capture-pane", "-p"))
				}
			}
		}
	}
	press := func(key string, then ...string) {
		t.Helper()
		tmux("send-keys", key)
		see(then...)
	}

	see("Server: not running", "> Connect all (2 agents)", "Connect Codex", "Uninstall")
	press("Down", "> Connect Claude Code")
	press("Enter", "When Vanzik is not running", "> pass")
	press("Down", "> be decided from the local policy")
	press("Enter", `hook claude-code --fail-local"`, "Connect Claude Code?", "> Yes")
	if h.Read(".claude/settings.json") != original {
		t.Fatal("written before the answer")
	}
	press("Enter", "its hook blocked a test call", "Server: running", "Disconnect Claude Code (connected, fail-local)", "> Connect Codex")
	if screen := tmux("capture-pane", "-p", "-e"); strings.Contains(screen, "\x1b[3") {
		t.Errorf("colour under NO_COLOR: %q", screen)
	}

	h.MustRun("disconnect", "claude-code")
	press("Enter", "Add the rules for Codex to your policy?")
	press("C-c", "> Connect all (2 agents)")
	press("Enter", "Add the rules for each agent to your policy?")
	press("Enter", "each agent's calls should")
	press("Enter", "Connect each agent?")
	press("Enter", "Disconnect Codex", "Disconnect Claude Code", "> Quit")
	press("Up", "> Uninstall")
	press("Enter", "Disconnect every agent and stop the server?")
	press("Enter", "Stopped the server", "ended")
	if got := h.Read(".claude/settings.json"); got != original {
		t.Errorf("got back %q", got)
	}
}
