package verify

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/mask/token"
)

func write(t testing.TB, path, text string) {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(t, os.WriteFile(path, []byte(text), 0o644))
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(data)
}

func git(t testing.TB, home *testkit.Home, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = home.Project, home.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestNoFalseErrorsInRealSettings(t *testing.T) {
	cases := testkit.Shared(t, "cases", "settings")
	// The agents really do ignore these. Cursor needs a version, and Gemini CLI exits at an empty file.
	ignored := []string{"claude-code/02.json", "codex/01.json", "cursor/11.json", "gemini-cli/05.json", "gemini-cli/07.json", "gemini-cli/15.json"}
	for _, row := range strings.Split(strings.TrimSpace(read(t, filepath.Join(cases, "SOURCES.tsv"))), "\n")[1:] {
		cells, dir := strings.Split(row, "\t"), t.TempDir()
		write(t, filepath.Join(dir, strings.Replace(cells[3], "dot_", ".", 1)), read(t, filepath.Join(cases, cells[0])))
		report, err := Run(t.Context(), Options{Dir: dir})
		other := slices.ContainsFunc(report.Findings, func(f findings.Finding) bool { return f.Severity == findings.Error && f.Rule != fileIgnored })
		if err != nil || other || report.Failed(false) != slices.Contains(ignored, cells[0]) {
			t.Errorf("%s: got %+v, %v", cells[0], report.Findings, err)
		}
	}
}

func TestAGuardThatGitIgnores(t *testing.T) {
	home := testkit.NewHome(t)
	git(t, home, "init", "--quiet")
	write(t, filepath.Join(home.Project, ".gitignore"), ".claude/\n")
	write(t, filepath.Join(home.Project, ".vanzik.yaml"), "agents: [claude-code]\n")
	home.MustRun("apply")
	if got := home.Run("verify").Stdout; !strings.Contains(got, "git ignores this file") || strings.Contains(got, "vanzik apply") {
		t.Errorf("got %s", got)
	}
}

func TestAMovedHomeFolder(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".claude", "settings.json"), `{"env": {"HOME": "./home"}}`)
	write(t, filepath.Join(dir, ".env"), "HOME=/app\n")
	report, err := Run(t.Context(), Options{Dir: dir})
	if err != nil || len(report.Findings) != 1 || report.Findings[0].Rule != vanzikEnv || report.Findings[0].File != ".claude/settings.json" {
		t.Errorf("got %+v, %v", report.Findings, err)
	}
}

func TestSecrets(t *testing.T) {
	const random = "h3Kq9XvB2mT7wLp4Zr8NcY5dF6gJ1sAe0UoI"
	for _, tt := range []struct {
		name, text string
		secret     bool
	}{
		{"anything", "ghp" + "_" + random, true},
		{"command", "curl -H 'Authorization: Bearer " + random + "' host", true},
		{"SERVICE_API_KEY", random, true},
		{"--password", random, true},
		{"url", "postgres://app:" + random + "@db/app", true},
		{"url", "https://mcp.example.com/?apiKey=" + random, true},
		{"pem", "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + random, true},
		{"API_KEY", "${SERVICE_2_API_KEY}", false},
		{"API_KEY", "SERVICE_2_API_KEY", false},
		{"TOKEN", "ghp_your_token_goes_here_0123456789012", false},
		{"SECRET", "./config/secret-2024.json", false},
		{"TOKEN_FILE", random, false},
		{"trusted_hash", "sha256:" + random, false},
		{"url", "postgres://postgres:postgres@localhost:5432/app", false},
		{"args", "@scope/task-runner-2000-with-a-long-name", false},
	} {
		if got := token.Find(tt.name, tt.text); (len(got) > 0) != tt.secret {
			t.Errorf("%s=%s: got %q", tt.name, tt.text, got)
		}
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	page := read(t, testkit.Repo(t, "docs", "verify.md"))
	for _, rule := range Rules() {
		if !strings.Contains(page, "| `"+rule.ID+"` |") {
			t.Errorf("docs/verify.md lacks %s", rule.ID)
		}
	}
}

// TestAction runs the last step of the GitHub Action in a shallow clone, as a pull request has.
func TestAction(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(read(t, testkit.Repo(t, "action.yml"))), &action))
	home := testkit.NewHome(t)
	git(t, home, "init", "--quiet")
	git(t, home, "commit", "--quiet", "--allow-empty", "-m", "base")
	base := git(t, home, "rev-parse", "HEAD")
	write(t, filepath.Join(home.Project, "app", ".mcp.json"), `{"mcpServers": {"db": {"command": "db"}}}`)
	git(t, home, "add", ".")
	git(t, home, "commit", "--quiet", "-m", "change")
	clone := t.TempDir()
	git(t, home, "clone", "--quiet", "--depth=1", "file://"+home.Project, clone)

	step := exec.Command("bash", "-eo", "pipefail", "-c", action.Runs.Steps[len(action.Runs.Steps)-1].Run)
	step.Dir = clone
	step.Env = slices.Concat(home.Env, []string{"RUNNER_TEMP=" + filepath.Dir(home.Program), "DIR=app", "REQUIRE=", "BASE=" + base, "STRICT=false", "SARIF=out.sarif"})
	out, _ := step.CombinedOutput()
	if step.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(out), "::error file=app/.mcp.json,line=1,col=17,title=code-changed::") {
		t.Errorf("got status %d and %s", step.ProcessState.ExitCode(), out)
	}
	if sarif := read(t, filepath.Join(clone, "out.sarif")); !strings.Contains(sarif, `"ruleId": "code-changed"`) {
		t.Errorf("got %s", sarif)
	}
}

// BenchmarkVerify times the whole process on a repository of 50,000 files, with all agents connected.
func BenchmarkVerify(b *testing.B) {
	home := testkit.NewHome(b)
	for i := range 50_000 {
		write(b, filepath.Join(home.Project, fmt.Sprintf("packages/p%d/src/m%d/file%d.go", i/500, i/20, i)), "")
	}
	write(b, filepath.Join(home.Project, ".vanzik.yaml"), "agents: ["+strings.Join(registry.IDs(), ", ")+"]\nmcp_servers: {docs: {command: docs}}\npermissions: {deny: [{shell: git push}]}\n")
	write(b, filepath.Join(home.Project, ".mcp.json"), `{"mcpServers": {"db": {"command": "db"}}}`)
	git(b, home, "init", "--quiet")
	home.MustRun("apply")
	git(b, home, "add", ".")
	git(b, home, "commit", "--quiet", "-m", "start")
	for _, args := range [][]string{{"verify"}, {"verify", "--base", "HEAD"}} {
		b.Run(strings.Join(args, " "), func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cmd := home.Command(args...)
				testkit.Must(b, cmd.Run())
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
