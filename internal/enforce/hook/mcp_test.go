package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func mcp(h *testkit.Home, tool, arguments string) string {
	return fmt.Sprintf(`{"session_id":"s1","cwd":%q,"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s}`, h.Project, tool, arguments)
}

func TestAnApprovalIsForItsArguments(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		rows := func(table, padding string) string {
			return mcp(h, "mcp__db__delete_rows", fmt.Sprintf(`{"note": %q, "table": %q, "password": "hunter2 'x"}`, padding, table))
		}
		hook := claude(h, rows("tmp", ""))
		id := h.Pending(1)[0]
		if shown := h.MustRun("approvals").Stdout; !strings.Contains(shown, `"table": "tmp"`) || !strings.Contains(shown, `"password": "[REDACTED]"`) {
			t.Errorf("the approver sees:\n%s", shown)
		}
		h.MustRun("approve", "--session", id)
		wantSilence(t, hook.Wait())
		wantSilence(t, claude(h, rows("tmp", "")).Wait())

		// Padding hides nothing from the approver, and what was cut off still counts.
		padding := strings.Repeat("a", 2<<20)
		for _, payload := range []string{rows("customers", ""), rows("customers", padding+"1"), rows("customers", padding+"2")} {
			hook = claude(h, payload)
			id = h.Pending(1)[0]
			if shown := h.MustRun("approvals").Stdout; !strings.Contains(shown, `"table": "customers"`) {
				t.Errorf("the approver sees:\n%.500s", shown)
			}
			h.MustRun("approve", "--session", id)
			wantSilence(t, hook.Wait())
		}
		if log := h.MustRun("audit", "--json").Stdout; !strings.Contains(log, "customers") || strings.Contains(log, "hunter2") {
			t.Errorf("the log has:\n%.2000s", log)
		}
	})
}

func TestToolScopeMapAppliesInTheHook(t *testing.T) {
	bothPaths(t, func(t *testing.T, h *testkit.Home, server testkit.Server) {
		read := func(path string, flags ...string) testkit.Result {
			return claude(h, mcp(h, "mcp__fs__read_file", fmt.Sprintf(`{"path":%q}`, path)), flags...).Wait()
		}
		key := h.Write(".ssh/id_ed25519", "key")
		wantBlock(t, read(key), "deny:filesystem:")
		wantSilence(t, read(h.Project+"/README.md"))
		large := fmt.Sprintf(`{"content":%q,"path":"big.txt"}`, strings.Repeat("a", 3<<20))
		wantSilence(t, claude(h, mcp(h, "mcp__fs__write_file", large)).Wait())

		server.Stop()
		wantBlock(t, read(key, "--fail-local"), "deny:filesystem:")
	})
}
