package registry_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/testkit"
)

func payload(t testing.TB, raw string) agents.Payload {
	t.Helper()
	p, err := agents.NewPayload([]byte(raw), agents.Host{Getenv: func(string) string { return "/inherited" }})
	testkit.Must(t, err)
	return p
}

func lookup[T any](id string) T {
	agent, _ := registry.Lookup(id)
	return agent.(T)
}

func TestSender(t *testing.T) {
	const event = `{"hook_event_name":"PreToolUse",`
	for _, tt := range []struct{ hook, payload, want string }{
		{"claude-code", event + `"tool_name":"Bash"}`, "claude-code"},
		{"claude-code", event + `"tool_name":"mcp__a__b","cwd":"/p","prompt_id":"1"}`, "claude-code"},
		{"claude-code", event + `"tool_name":"Bash","timestamp":"1","permission_mode":"default"}`, "claude-code"},
		{"claude-code", "\ufeff" + `{"tool_name":"Shell","cwd":""}`, "cursor"},
		{"claude-code", `{"cursor_version":"3","tool_name":"Write"}`, "cursor"},
		{"claude-code", event + `"tool_name":"Write","timestamp":"1","cwd":"/p"}`, "copilot"},
		{"claude-code", event + `"tool_name":"exec"}`, "devin"},
		{"claude-code", event + `"tool_name":"mcp__a__b","prompt_id":"1"}`, "devin"},
		{"windsurf", event + `"tool_name":"exec"}`, "devin"},
		{"windsurf", `{"agent_action_name":"pre_run_command","timestamp":"1"}`, "windsurf"},
		{"codex", `{"cursor_version":"3","tool_name":"Bash"}`, "codex"},
	} {
		if got := registry.Sender(lookup[agents.Agent](tt.hook), payload(t, tt.payload)).Info().ID; got != tt.want {
			t.Errorf("%s at the hook for %s: got %s, want %s", tt.payload, tt.hook, got, tt.want)
		}
	}
}

func TestUnreadablePayloads(t *testing.T) {
	for _, raw := range []string{"", "\ufeff\n", "hello", `{"a":`, `{} {}`, `[]`, `"x"`, `{"a":` + strings.Repeat("[", 32<<20)} {
		if p, err := agents.NewPayload([]byte(raw), agents.Host{}); err == nil || p.JSON != nil {
			t.Errorf("%.20q was read", raw)
		}
	}
}

func TestModelChecks(t *testing.T) {
	for _, tt := range []struct{ agent, tool, input, want string }{
		{"claude-code", "Read", `{"file_path":"~/a"}`, "filesystem ~/a"},
		{"claude-code", "mcp__db__drop", `{}`, "mcp_tool db:drop"},
		{"claude-code", "Bash", `ls`, "error"},
		{"claude-code", "exec_command", `{}`, "unknown"},
		{"codex", "exec_command", `{"cmd":"ls","workdir":"a"}`, "shell ls/p/a"},
		{"codex", "exec_command", `{"cmd":"ls","cmd":"pwd"}`, "error"},
		{"codex", "exec_command", `{"cmd":"ls","command":"pwd"}`, "shell ls"},
		{"codex", "shell", `{"command":["bash","-lc","echo 'a' > b"],"cmd":"pwd"}`, `shell bash -lc 'echo '\''a'\'' > b'`},
		{"codex", "apply_patch", "*** Begin Patch\n*** Delete File: a\n*** End Patch", "filesystem /p/a"},
		{"codex", "apply_patch", `{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`, "filesystem /p/a"},
		{"codex", "write_stdin", `{"chars":"ls\n"}`, "shell ls"},
		{"codex", "write_stdin", `{"chars":"\u0003"}`, ""},
		{"codex", "exec", `await tools.x()`, "unknown"},
	} {
		checks, known, err := lookup[agents.ModelTools](tt.agent).ModelChecks(tt.tool, []byte(tt.input), "/p")
		parts := []string{map[bool]string{false: "unknown"}[known], map[bool]string{false: "error"}[err == nil]}
		for _, req := range checks {
			parts = append(parts, req.Scope+" "+req.Target()+req.Meta["cwd"])
		}
		if got := strings.Join(parts, ""); got != tt.want {
			t.Errorf("%s %s: got %q, want %q", tt.tool, tt.input, got, tt.want)
		}
	}
}

func TestAskOnlyWhereEnforced(t *testing.T) {
	for mode, want := range map[string]bool{"default": true, "bypassPermissions": true, "acceptEdits": true, "plan": false, "new": false, "": false} {
		reply, ok := lookup[agents.Asker]("claude-code").Ask(payload(t, `{"permission_mode":"`+mode+`"}`), "why")
		if ok != want || ok && !strings.Contains(string(reply.Stdout), `"permissionDecision":"ask"`) {
			t.Errorf("%q: got %s, %v", mode, reply.Stdout, ok)
		}
	}
}

func TestOnFailureNeedsANewCodex(t *testing.T) {
	for version, want := range map[string]bool{"codex-cli 0.177.3\n": true, "codex-cli 1.0.0-beta": true, "codex-cli 0.177.2": false, "codex-cli 0.99.9": false, "": false} {
		host := agents.Host{Version: func(string) string { return version }}
		entries, err := lookup[agents.Agent]("codex").Entries(host, agents.Hook{Event: agents.BeforeTool, Program: "vanzik", FailClosed: true})
		if err != nil || strings.Contains(string(entries[0].Handler), "onFailure") != want {
			t.Errorf("%q: got %s, %v", version, entries, err)
		}
	}
}

func FuzzPayload(f *testing.F) {
	files, _ := filepath.Glob("../*/testdata/conformance.yaml")
	for _, file := range files {
		for _, call := range agenttest.Load(f, filepath.Join(file, "..", "..")).Calls {
			f.Add([]byte(call.Payload))
		}
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		p, _ := agents.NewPayload(raw, agents.Host{})
		for _, agent := range registry.All() {
			agent = registry.Sender(agent, p)
			call, err := agent.Translate(p)
			for _, req := range call.Checks {
				if err != nil || req.Scope == "" || req.Target() == "" {
					t.Errorf("%s: got %+v with %v", agent.Info().ID, req, err)
				}
			}
			edits, _ := agent.(agents.Editor).Edits(p)
			for _, edit := range edits {
				if !edit.Delete {
					_, _ = edit.Apply([]byte("a b\n\tc\r\n"))
				}
			}
			if reply := agent.Reply(p, agents.Outcome{Block: true, Reason: string(raw)}); reply.Exit == 0 && !json.Valid(reply.Stdout) {
				t.Errorf("%s replies %q", agent.Info().ID, reply.Stdout)
			}
		}
	})
}

// BenchmarkWrite translates a call that writes 1 MB of source code.
func BenchmarkWrite(b *testing.B) {
	content, _ := json.Marshal(strings.Repeat("\tif x := m[\"key\"]; x != nil { return x }\n", 25_000))
	raw := []byte(`{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"Write","tool_input":{"file_path":"/p/a.go","content":` + string(content) + `}}`)
	agent := lookup[agents.Agent]("claude-code")
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		p, _ := agents.NewPayload(raw, agents.Host{})
		if call, err := registry.Sender(agent, p).Translate(p); err != nil || len(call.Checks) != 1 {
			b.Fatal(call, err)
		}
	}
}
