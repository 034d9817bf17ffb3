package opencode_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/opencode"
	"github.com/vanzik/vanzik/internal/testkit"
)

// driver loads the plugin in the ways of both versions of OpenCode, and prints what becomes of a call in each.
const driver = `
import plugin from "./vanzik.mjs"
const report = (call) => call.then(() => console.log("ran"), (error) => console.log("blocked: " + error.message))
const [tool, args] = [process.argv[2], { command: "ls" }]

const hooks = await plugin.server({ directory: process.cwd() })
await hooks.config({ mcp: { my: {}, "my.db": {} } })
await report(hooks["tool.execute.before"]({ tool, sessionID: "s", callID: "c" }, { args }))

await plugin.setup({}) // as version 1 calls it
await plugin.setup({ tool: { hook: (_, check) => report(check({ tool, input: args, sessionID: "s", id: "c" })) } })
`

func TestBridge(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs Node.js and sh")
	}
	type handler = map[string]any
	file := func(matcher string, h handler) string {
		text, _ := json.Marshal(handler{"hooks": handler{"PreToolUse": []handler{{"matcher": matcher, "hooks": []handler{h}}}}})
		return string(text)
	}
	const showInput = "cat >&2; exit 2"
	for name, c := range map[string]struct{ hooks, tool, want, warns string }{
		"silence":          {hooks: file("", handler{"command": "true"}), want: "ran\nran\n"},
		"status 2":         {hooks: "\ufeff" + file("^bash$", handler{"command": "echo no >&2; exit 2"}), want: "blocked: no\nblocked: no\n"},
		"another matcher":  {hooks: file("^read$", handler{"command": "exit 2"}), want: "ran\nran\n"},
		"a question":       {hooks: file("", handler{"command": `echo '{"hookSpecificOutput":{"permissionDecision":"ask","permissionDecisionReason":"sure?"}}'`}), want: "blocked: sure?"},
		"a warning":        {hooks: file("", handler{"command": `echo '{"systemMessage":"unchecked"}'`}), want: "ran\nran\n", warns: "unchecked"},
		"a missing hook":   {hooks: file("", handler{"command": "./absent"}), want: "ran\nran\n", warns: "`./absent` failed"},
		"failing closed":   {hooks: file("", handler{"command": "./absent", "onFailure": "block"}), want: "blocked: The hook `./absent` failed"},
		"a timeout":        {hooks: file("", handler{"command": "exec sleep 60", "timeout": 0.05, "onFailure": "block"}), want: "ran out of time"},
		"a broken file":    {hooks: "{", want: "blocked: Vanzik cannot use"},
		"the input":        {hooks: file("", handler{"command": showInput}), want: `"tool_name":"bash","tool_input":{"command":"ls"}}`},
		"an MCP tool":      {hooks: file("^mcp__", handler{"command": showInput}), tool: "my_db_drop", want: `"mcp__my_db__drop","mcp_server":{"name":"my.db"}`},
		"no list of hooks": {want: "ran\nran\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			files := map[string]string{"driver.mjs": driver, "vanzik.mjs": opencode.New().(agents.Bridged).Bridge("").Content}
			if c.hooks != "" {
				files["vanzik.json"] = c.hooks
			}
			for name, text := range files {
				testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
			}
			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), "node", "driver.mjs", cmp.Or(c.tool, "bash"))
			cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}, &stderr
			out, err := cmd.Output()
			if err != nil || !strings.Contains(string(out), c.want) || !strings.Contains(stderr.String(), c.warns) {
				t.Errorf("got %q and the warning %q, with %v; want %q and %q", out, &stderr, err, c.want, c.warns)
			}
		})
	}
}
