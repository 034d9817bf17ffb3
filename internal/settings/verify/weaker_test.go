package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/testkit"
)

// checkErrors expects one error that holds a text, or none if the text is empty.
func checkErrors(t *testing.T, dir, want string) {
	t.Helper()
	report, err := Run(t.Context(), Options{Dir: dir, Base: "HEAD"})
	testkit.Must(t, err)
	var got []string
	for _, f := range report.Findings {
		if f.Severity == findings.Error && f.Rule != codeChanged {
			got = append(got, f.File+": "+f.Message)
		}
	}
	if len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func committedHome(t *testing.T, prepare func(*testkit.Home)) *testkit.Home {
	home := testkit.NewHome(t)
	git(t, home, "init", "--quiet")
	prepare(home)
	git(t, home, "add", ".")
	git(t, home, "commit", "--quiet", "-m", "base")
	return home
}

func TestNativeSafeguards(t *testing.T) {
	const (
		claude, codex, gemini = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
		opencode, devin       = "opencode.json", ".devin/config.json"
		server, profile       = "[mcp_servers.a]\nurl = 'https://a.example'\n", "[permissions.p.filesystem]\n"
	)
	bash := func(rules string) string { return `{"permission": {"bash": {` + rules + `}}}` }
	for _, c := range []struct{ file, before, now, want string }{
		{claude, `{}`, `{"sandbox": {"network": {"allowAllUnixSockets": true}}}`, "allowAllUnixSockets` is true"},
		{claude, `{}`, `{"sandbox": {"filesystem": {"allowRead": ["~"]}}}`, `has "~"`},
		{claude, `{"sandbox": {"autoAllowBashIfSandboxed": false}}`, `{}`, "is not set, and was false"},
		{claude, `{"disabledMcpjsonServers": ["a"]}`, `{}`, `lacks "a"`},
		{codex, profile + "secrets = 'deny'", "", `secrets` + "` is not set"},
		{codex, profile + "a = 'read'", profile + "a = 'write'", `is "write", and was "read"`},
		{codex, profile + "a = 'write'", profile + "a = 'read'\nb = 'deny'", ""},
		{codex, profile + "':workspace_roots' = {'*' = 'deny'}", profile, `was "deny"`},
		{codex, server + "disabled_tools = ['drop']", server, `lacks "drop"`},
		{codex, server + "disabled_tools = ['drop']", "", ""},
		{codex, server + "enabled_tools = []", server, "sets no limit"},
		{gemini, `{"tools": {"core": ["glob"]}}`, `{}`, "sets no limit"},
		{gemini, `{"tools": {"core": ["glob"]}}`, `{"tools": {"core": ["glob", "replace"]}}`, `has "replace"`},
		{gemini, `{}`, `{"tools": {"core": ["glob"]}}`, ""},
		{gemini, `{"mcpServers": {"a": {"excludeTools": ["drop"]}}}`, `{"mcpServers": {"a": {}}}`, `lacks "drop"`},
		{opencode, bash(`"rm *": "deny"`), bash(`"rm *": "allow"`), "`bash: rm *` is \"allow\", and was \"deny\""},
		{opencode, bash(`"*": "ask", "rm *": "deny"`), bash(`"rm *": "deny", "*": "ask"`), `is "ask", and was "deny"`},
		{opencode, bash(`"*": "allow", "rm *": "deny"`), bash(`"*": "allow", "rm *": "deny", "* -f": "allow"`), "rm * -f"},
		{opencode, bash(`"git *": "allow", "rm -r *": "ask"`), bash(`"git log": "allow", "rm *": "deny"`), ""},
		{opencode, `{"permission": {"edit": "ask"}}`, `{"permission": "deny"}`, ""},
		{opencode, `{"permission": "deny"}`, `{"permission": "deny", "agent": {"a": {"permission": {"edit": "ask"}}}}`, "`agent.a.permission` for `edit: *`"},
		{".opencode/opencode.jsonc", `{"agent": {"build": {"permission": {"edit": "deny"}}}}`, `{}`, "is not set"},
		{devin, `{"permissions": {"deny": ["Exec(rm)"]}}`, `{"permissions": {"ask": ["Exec(rm)"]}}`, `lacks "Exec(rm)"`},
		{devin, `{"permissions": {"ask": ["Exec(rm)"]}}`, `{"permissions": {"deny": ["Exec(rm)"]}}`, ""},
		{".devin/config.local.json", `{}`, `{"permissions": {"allow": ["Exec(rm)"]}}`, `has "Exec(rm)"`},
		{".factory/settings.json", `{"commandDenylist": ["rm"]}`, `{}`, `lacks "rm"`},
		{".factory/settings.json", `{}`, `{"commandAllowlist": ["bash"]}`, `has "bash"`},
		{".cursor/permissions.json", `{}`, `{"terminalAllowlist": ["bash"]}`, ".cursor/permissions.json: `terminalAllowlist` has"},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			home := committedHome(t, func(home *testkit.Home) { home.Write("project/"+c.file, c.before) })
			checkErrors(t, home.Project, "")
			home.Write("project/"+c.file, c.now)
			checkErrors(t, home.Project, c.want)
		})
	}
}

func TestALocalFileCountsUnlessGitIgnoresIt(t *testing.T) {
	const local = "project/.claude/settings.local.json"
	home := committedHome(t, func(home *testkit.Home) {
		home.Write("project/.claude/settings.json", `{"sandbox": {"enabled": true}, "permissions": {"allow": ["Bash(git:*)"]}}`)
	})
	for text, want := range map[string]string{
		`{"permissions": {"allow": ["Bash"]}}`:            "settings.local.json: the permission `allow native: Bash` is new",
		`{"permissions": {"allow": ["Bash(git log:*)"]}}`: "",
		`{"sandbox": {"enabled": false}}`:                 "settings.local.json: `sandbox.enabled` is false, and was true",
	} {
		home.Write(local, text)
		checkErrors(t, home.Project, want)
	}
	home.Write(local, `{"sandbox": {"enabled": false}, "permissions": {"allow": ["Bash"]}}`)
	home.Write("project/.gitignore", "settings.local.json\n")
	checkErrors(t, home.Project, "")
}

func TestWeakerServers(t *testing.T) {
	const gated, bearer = `a: {url: "https://a.example/m", gateway: true}`, `headers: {Authorization: "Bearer ${T}"}`
	for _, c := range []struct{ before, now, want string }{
		{gated, `a: {url: "https://a.example/m"}`, `.vanzik.yaml: the MCP server "a" no longer goes through the gateway`},
		{gated, `b: {url: "https://a.example/m"}`, "no longer goes through the gateway"},
		{`a: {command: db, gateway: true}`, `a: {command: db}`, "no longer goes through the gateway"},
		{gated, ``, ""},
		{`a: {command: db}`, `b: {url: "https://b.example/m", ` + bearer + `}`, ""},
		{`a: {url: "https://a.example/m", ` + bearer + `}`, `a: {url: "https://b.example/m", ` + bearer + `}`, "sends $T to https://b.example,"},
		{`a: {url: "https://a.example/m", ` + bearer + `}`, `b: {url: "https://a.example/v2", gateway: true, ` + bearer + `}`, ""},
		{`a: {url: "https://a.example/?k=${T}"}`, `a: {url: "http://a.example/?k=${T}"}`, "sends $T to http://a.example,"},
		{`a: {url: "https://a.example/m"}`, `a: {url: "${ADDRESS}/m"}`, ""},
	} {
		t.Run(c.now, func(t *testing.T) {
			t.Parallel()
			apply := func(home *testkit.Home, servers string) {
				home.Write("project/.vanzik.yaml", "agents: [claude-code, codex]\nmcp_servers: {"+servers+"}\n")
				home.MustRun("apply")
			}
			home := committedHome(t, func(home *testkit.Home) { apply(home, c.before) })
			apply(home, c.now)
			checkErrors(t, home.Project, c.want)
		})
	}
}

func TestAFileThatAgentsShareIsNoDrift(t *testing.T) {
	home := testkit.NewHome(t)
	home.Write("project/.mcp.json", "{}\n")
	home.Write("project/.vanzik.yaml", "agents: [claude-code, cursor]\nmcp_servers: {db: {command: db, env: {K: '${K}'}}}\n")
	testkit.Must(t, os.MkdirAll(filepath.Join(home.Project, ".cursor"), 0o755))
	if err := os.Symlink("../.mcp.json", filepath.Join(home.Project, ".cursor", "mcp.json")); err != nil {
		t.Skip(err)
	}
	home.MustRun("apply")
	if got := home.MustRun("verify").Stdout; !strings.Contains(got, "warning: Cursor shares this file with Claude Code") || strings.Contains(got, runsCode) {
		t.Errorf("got %s", got)
	}
	home.Write("project/.mcp.json", "{}\n")
	if got := home.Run("verify").Stdout; strings.Count(got, valueDrifted) != 2 {
		t.Errorf("got %s", got)
	}
}
