//go:build e2e && linux

package manifest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

// TestAKilledApply has strace kill a run that adds, changes and drops things, before each file
// that it replaces. With or without a rerun, an empty manifest must then give every byte back.
func TestAKilledApply(t *testing.T) {
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace")
	}
	original := map[string]string{
		".claude/settings.json": "{\n  \"model\": \"opus\"\n}\n",
		".mcp.json":             "{\n  \"mcpServers\": {\n    \"mine\": {\"command\": \"mine\"}\n  }\n}\n",
		".codex/config.toml":    "# mine\n",
	}
	declare := func(word string) string {
		return strings.ReplaceAll(`agents: [claude-code, codex]
hooks: [{event: stop, command: WORD}]
mcp_servers: {db: {command: WORD}, WORD: {command: db}}
permissions: {deny: [{shell: WORD}]}
settings: {claude-code: {model: WORD}}`, "WORD", word)
	}
	for _, rerun := range []bool{true, false} {
		for _, before := range []string{nothing, declare("first")} {
			t.Run(fmt.Sprint("rerun ", rerun), func(t *testing.T) {
				t.Parallel()
				for n := 1; ; n++ {
					home := testkit.NewHome(t)
					c := newCheckout(t, nil)
					c.host.Dir = home.Project
					for name, text := range original {
						c.write(name, text)
					}
					c.write(FileName, before)
					home.MustRun("apply")
					c.write(FileName, declare("second"))
					strace := exec.Command("strace", "-f", "-o", os.DevNull, "-e", "trace=renameat", "-e", fmt.Sprint("inject=renameat:signal=KILL:when=", n), home.Program, "apply")
					strace.Dir, strace.Env = home.Project, home.Env
					if strace.Run() == nil {
						if n == 1 {
							t.Error("no run was killed")
						}
						return
					}
					if rerun {
						home.MustRun("apply")
						home.MustRun("verify")
					}
					c.write(FileName, nothing)
					home.MustRun("apply")
					got := c.files()
					for name, text := range got {
						isTemporary := strings.HasSuffix(name, ".tmp") && !rerun
						if text != original[name] && name != FileName && !isTemporary {
							t.Fatalf("after kill %d, %s is %q", n, name, text)
						}
					}
				}
			})
		}
	}
}
