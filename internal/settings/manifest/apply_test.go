package manifest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/settingsedit"
)

// checkout is a project, and the machine of the person who runs apply in it.
type checkout struct {
	t    testing.TB
	host agents.Host
	dir  state.Dir
}

func newCheckout(t testing.TB, files map[string]string) *checkout {
	c := &checkout{t, agents.Host{OS: "linux", Home: t.TempDir(), Dir: t.TempDir()}, state.Dir(t.TempDir())}
	for name, text := range files {
		c.write(name, text)
	}
	return c
}

// handOver gives the project to a teammate, whose machine remembers nothing.
func (c *checkout) handOver() { c.dir = state.Dir(c.t.TempDir()) }

func (c *checkout) write(name, text string) {
	path := filepath.Join(c.host.Dir, name)
	testkit.Must(c.t, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(c.t, os.WriteFile(path, []byte(text), 0o644))
}

// files returns the project's files, but for backups.
func (c *checkout) files() map[string]string {
	files := map[string]string{}
	root := os.DirFS(c.host.Dir)
	testkit.Must(c.t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, install.BackupSuffix) {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func (c *checkout) plan(text string) (*install.Session, Result) {
	c.t.Helper()
	m, err := Parse(filepath.Join(c.host.Dir, FileName), []byte(text))
	testkit.Must(c.t, err)
	s, err := install.Open(c.host, c.dir, install.Program{Path: "/opt/vanzik"})
	testkit.Must(c.t, err)
	result, err := Plan(s, m)
	testkit.Must(c.t, err)
	return s, result
}

// apply also makes sure that a second run would change nothing.
func (c *checkout) apply(text string) Result {
	c.t.Helper()
	s, result := c.plan(text)
	testkit.Must(c.t, s.Apply())
	s, _ = c.plan(text)
	if plan, err := s.Plan(); err != nil || plan.Changed() {
		c.t.Fatalf("a second run: %v\n%s", err, plan.Diff())
	}
	return result
}

func (c *checkout) expect(want map[string]string) {
	c.t.Helper()
	if got := c.files(); !maps.Equal(got, want) {
		c.t.Errorf("got  %q\nwant %q", got, want)
	}
}

func (c *checkout) holds(name string, texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		if have := c.files()[name]; !strings.Contains(have, text) {
			c.t.Errorf("%s lacks %s:\n%s", name, text, have)
		}
	}
}

const nothing = "agents: []"

func TestEachAgentGetsItsOwnSpelling(t *testing.T) {
	c := newCheckout(t, nil)
	result := c.apply(everything)
	c.holds(".mcp.json", `"type": "http"`, `"Bearer ${DOCS_TOKEN}"`, `"DB_URL": "${DB_URL}"`)
	c.holds(".cursor/mcp.json", `"Bearer ${env:DOCS_TOKEN}"`)
	c.holds(".codex/config.toml", `bearer_token_env_var = "DOCS_TOKEN"`, `env_vars = ["DB_URL"]`, `startup_timeout_sec = 20`, `approval_policy = "on-request"`)
	c.holds(".codex/rules/vanzik.rules", `prefix_rule(pattern=["git", "push"], decision="prompt")`)
	c.holds(".claude/settings.json", `"Bash(npm test:*)"`, `"Read(secrets/**)"`, `"enabled": true`)
	if files := c.files(); strings.Contains(files[".codex/rules/vanzik.rules"], "npm") || strings.Contains(files[".cursor/mcp.json"], "db-server") {
		t.Errorf("too much was written: %q", files)
	}
	const warning = ":12: Codex does not get the permission `allow shell: npm test`: a rule that allows a command also runs it outside the sandbox"
	if !slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.HasSuffix(w, warning) }) {
		t.Errorf("the warnings are %q", result.Warnings)
	}
	c.apply(nothing)
	if left, _ := os.ReadDir(c.host.Dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestWhatWasThereComesBack(t *testing.T) {
	original := map[string]string{
		".mcp.json":             `{"mcpServers": {"db": {"command": "old", "timeout": 5}, "mine": {"command": "mine"}}}`,
		".claude/settings.json": "{\n  \"sandbox\": {\"enabled\": false},\n  \"permissions\": {\"ask\": [\"Bash(git push *)\"], \"deny\": []}\n}\n",
		".codex/config.toml":    "approval_policy = \"never\" # why\n",
	}
	for _, elsewhere := range []bool{false, true} {
		c := newCheckout(t, original)
		c.apply("firewall: false\n" + everything)
		c.holds(".mcp.json", `"command": "npx", "timeout": 5`)
		c.holds(".claude/settings.json", `"ask": ["Bash(git push *)"]`)
		if elsewhere {
			c.handOver()
		}
		c.apply(nothing)
		c.expect(original)
	}
}

func TestCursorHasBothListsOrNeither(t *testing.T) {
	for _, elsewhere := range []bool{false, true} {
		c := newCheckout(t, nil)
		c.apply("agents: [cursor]\nfirewall: false\npermissions: {deny: [{shell: git push}]}")
		c.holds(".cursor/cli.json", `"Shell(git:push)"`, `"Shell(git:push *)"`, `"allow": []`)
		c.apply("agents: [cursor]\nfirewall: false\npermissions: {allow: [{shell: ls}]}")
		c.holds(".cursor/cli.json", `"Shell(ls)"`, `"deny": []`)
		if elsewhere {
			c.handOver()
		}
		c.apply(nothing)
		c.expect(map[string]string{})
	}
}

func TestAValueThatWasChangedByHandStays(t *testing.T) {
	c := newCheckout(t, nil)
	c.apply("agents: [codex]\nfirewall: false\nsettings: {codex: {model: a}}")
	c.write(".codex/config.toml", "model = \"mine\"\n")
	c.apply(nothing)
	c.expect(map[string]string{".codex/config.toml": "model = \"mine\"\n"})
}

func TestAReplacedSecretStaysOutOfTheLockFile(t *testing.T) {
	original := map[string]string{".mcp.json": `{"mcpServers": {"db": {"command": "db", "env": {"DB_PASSWORD": "hunter2"}}}}`}
	c := newCheckout(t, original)
	c.apply("agents: [claude-code]\nmcp_servers: {db: {command: db, env: {DB_PASSWORD: '${DB_PASSWORD}'}}}")
	c.apply("agents: [claude-code]\nmcp_servers: {db: {command: db}}")
	if strings.Contains(fmt.Sprint(c.files()), "hunter2") {
		t.Errorf("got %q", c.files())
	}
	c.apply(nothing)
	c.expect(original)
}

func TestASharedFileHasOneEntry(t *testing.T) {
	const server = "\nfirewall: false\nmcp_servers: {db: {command: db}}"
	c := newCheckout(t, map[string]string{".mcp.json": "{}\n"})
	testkit.Must(t, os.Mkdir(filepath.Join(c.host.Dir, ".cursor"), 0o755))
	testkit.Must(t, os.Symlink("../.mcp.json", filepath.Join(c.host.Dir, ".cursor", "mcp.json")))
	c.apply("agents: [claude-code, copilot, cursor]" + server)
	c.apply("agents: [copilot]" + server)
	c.holds(".mcp.json", `"db": {`)
	c.apply(nothing)
	c.expect(map[string]string{".mcp.json": "{}\n", ".cursor/mcp.json": "{}\n"})
}

func TestAHookThatMeansTheSameIsAdopted(t *testing.T) {
	settings := func(matcher string) map[string]string {
		return map[string]string{".claude/settings.json": `{"hooks": {"PostToolUse": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "fmt"}]}]}}`}
	}
	for matcher, adopted := range map[string]bool{"Edit|Write": true, "Write|Edit|MultiEdit": true, "^(Edit|Write)$": true, "Write": false, "Edit|Write|Bash": false, "*": false} {
		c := newCheckout(t, settings(matcher))
		result := c.apply("agents: [claude-code]\nfirewall: false\nhooks: [{event: after-tool, tools: edit, command: fmt}]")
		if (len(result.Changed) == 0) != adopted {
			t.Errorf("%s: got %q", matcher, c.files())
		}
		c.apply(nothing)
		c.expect(settings(matcher))
	}
}

func TestHooksInAnAgentsOwnTerms(t *testing.T) {
	c := newCheckout(t, nil)
	result := c.apply(`agents: [claude-code, codex, windsurf]
hooks:
  - {event: PreCompact, matcher: auto, async: true, command: save}
  - {event: stop, command: '"$CLAUDE_PROJECT_DIR"/lint', agents: [claude-code, codex]}
  - {event: stop, command: '"${CLAUDE_PROJECT_DIR:-.}"/test'}`)
	c.holds(".claude/settings.json", `"PreCompact"`, `"matcher": "auto"`, `"async": true`)
	if w := result.Warnings; len(w) != 2 || !strings.Contains(w[0], ":3: Windsurf does not get") || !strings.Contains(w[1], ":4: Codex does not set $CLAUDE_PROJECT_DIR") {
		t.Errorf("the warnings are %q", w)
	}
}

func TestALockFileCannotReachOtherValues(t *testing.T) {
	const settings = `{"model": "opus"}`
	c := newCheckout(t, map[string]string{".vanzik.lock": `{"applied": [
		{"agent": "claude-code", "scope": "user", "values": [{"kind": "settings", "keys": ["model"], "value": "opus"}]},
		{"agent": "claude-code", "scope": "project", "values": [{"kind": "mcp-servers", "kept": -3}, {"kind": "firewall"}, {"kind": "later"}]}]}`})
	own := filepath.Join(c.host.Home, ".claude", "settings.json")
	testkit.Must(t, os.MkdirAll(filepath.Dir(own), 0o755))
	testkit.Must(t, os.WriteFile(own, []byte(settings), 0o644))
	c.apply(nothing)
	if file, _ := settingsedit.Read(own); string(file.Data) != settings {
		t.Errorf("got %s", file.Data)
	}
}

// BenchmarkApply times the whole process, writing 50 servers and 500 permissions for every agent.
func BenchmarkApply(b *testing.B) {
	var text strings.Builder
	fmt.Fprintf(&text, "agents: [%s]\nmcp_servers:\n", strings.Join(registry.IDs(), ", "))
	for i := range 50 {
		fmt.Fprintf(&text, "  server%d: {command: npx, args: [-y, server-%[1]d@2], env: {TOKEN: '${TOKEN}'}}\n", i)
	}
	text.WriteString("permissions:\n")
	for i := range 500 {
		if i%200 == 0 {
			fmt.Fprintf(&text, "  %s:\n", agents.Decisions()[i/200])
		}
		fmt.Fprintf(&text, "    - {shell: tool%d run}\n", i)
	}
	home := testkit.NewHome(b)
	apply := func(text string) {
		home.Write("project/"+FileName, text)
		home.MustRun("apply")
	}
	for _, run := range [][3]string{{"add", nothing, text.String()}, {"unchanged", text.String(), text.String()}, {"remove", text.String(), nothing}} {
		b.Run(run[0], func(b *testing.B) {
			var cpu float64
			for b.Loop() {
				b.StopTimer()
				apply(run[1])
				home.Write("project/"+FileName, run[2])
				cmd := home.Command("apply")
				b.StartTimer()
				testkit.Must(b, cmd.Run())
				cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			b.ReportMetric(cpu*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
