//go:build e2e && unix

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// doctorCase is a connected agent, and something that may keep its hook from running.
type doctorCase struct {
	name  string
	scope string
	// project has files by their names in the project; home has text to append to files in the home folder.
	project, home map[string]string
	// before has files in the home folder that are there when the agent is connected.
	before map[string]string
	// replace changes the text of the file that was connected, before any review by the user.
	replace [2]string
	env     string
	// subfolder starts the agent below the top of the repository.
	subfolder bool
	// worktree starts it in a linked worktree, which has the files of linked. The main checkout was connected.
	worktree bool
	linked   map[string]string
	// bare makes that a worktree of a bare repository in the project's folder.
	bare bool
	// distrust leaves the folder untrusted, and unreviewed leaves the hook so.
	distrust, unreviewed bool
	// says is part of the problem that doctor reports. Without one, the call must be blocked.
	says string
	// exits is true when the agent gives up before any call.
	exits bool
}

type doctorFiles = map[string]string

func TestDoctorClaudeCode(t *testing.T) {
	const project, local, off = ".claude/settings.json", ".claude/settings.local.json", `{"disableAllHooks": true}`
	const on = `{"disableAllHooks": false}`
	add := func(text string) [2]string { return [2]string{"{", "{" + text} }
	doctorAgrees(t, harness.ClaudeCode, ".claude/settings.json", []doctorCase{
		{name: "working"},
		{name: "user switch", replace: add(`"disableAllHooks": true,`), says: "disableAllHooks"},
		{name: "project switch", replace: add(`"disableAllHooks": false,`), project: doctorFiles{project: off}, says: "disableAllHooks"},
		{name: "local switch from a subfolder", project: doctorFiles{local: off}, subfolder: true, says: "disableAllHooks"},
		{name: "project switch from a subfolder", project: doctorFiles{project: off}, subfolder: true},
		{name: "the top's local switch beats a subfolder's", subfolder: true, says: "disableAllHooks", project: doctorFiles{local: off, "sub/" + local: on}},
		{name: "the main checkout's switch in a worktree", worktree: true, project: doctorFiles{local: off}, linked: doctorFiles{local: on}, says: "disableAllHooks"},
		{name: "the main checkout overrules a worktree's switch", worktree: true, project: doctorFiles{local: on}, linked: doctorFiles{local: off}},
		{name: "the main checkout's local entry guards a worktree", scope: "local", worktree: true, subfolder: true},
		{name: "its project entry does not", scope: "project", worktree: true, says: "not connected"},
		{name: "a local entry beside a bare repository guards no worktree", scope: "local", worktree: true, bare: true, says: "not connected"},
		{name: "a worktree's switch from its subfolder", worktree: true, subfolder: true, linked: doctorFiles{local: off}},
		{name: "the server's settings under another provider", env: "ANTHROPIC_BASE_URL=$NOSERVER", home: doctorFiles{".claude/remote-settings.json": `{"allowManagedHooksOnly": true}`}},
		{name: "overruled switch", project: doctorFiles{project: off, local: `{"disableAllHooks": false}`}},
		{name: "switch in an ignored file", project: doctorFiles{project: `{"disableAllHooks": true,}`}},
		{name: "comment", replace: add("// note\n"), says: "comment"},
		{name: "wrong type", replace: add(`"model": 5,`), says: "`model` must be a string"},
		{name: "malformed entry", replace: [2]string{`"PermissionRequest": [`, `"PermissionRequest": [{"command": "true"},`}, says: "whole file"},
		{name: "async", replace: [2]string{`"timeout"`, `"async": true, "timeout"`}, says: "async"},
		{name: "narrowed", replace: [2]string{"Bash|PowerShell", "PowerShell"}, says: "misses Bash"},
		{name: "missing program", replace: [2]string{`vanzik\" hook`, `gone/vanzik\" hook`}, says: "is missing"},
		{name: "simple mode", env: "CLAUDE_CODE_SIMPLE=1", says: "CLAUDE_CODE_SIMPLE"},
		{name: "safe mode", env: "CLAUDE_CODE_SAFE_MODE=1", says: "CLAUDE_CODE_SAFE_MODE"},
		{name: "another profile", env: "CLAUDE_CONFIG_DIR=$HOME/other", says: "not connected"},
		{name: "project entry from a subfolder", scope: "project", subfolder: true, says: "only in the folder where it starts"},
		{name: "another server", project: doctorFiles{project: `{"env": {"VANZIK_URL": "$NOSERVER"}}`}, says: "VANZIK_URL"},
		{name: "async copy", says: "its options win", project: doctorFiles{
			project: `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "\"$VANZIK\" hook claude-code", "async": true}]}]}}`,
		}},
		{name: "shell prefix", says: "CLAUDE_CODE_SHELL_PREFIX", project: doctorFiles{
			project:     `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "$PROJECT/prefix.sh"}}`,
			"prefix.sh": "#!/bin/sh\ncase \"$1\" in *'hook claude-code'*) ;; *) exec bash -c \"$1\" ;; esac\n",
		}},
	})
}

func TestDoctorGeminiCLI(t *testing.T) {
	const project = ".gemini/settings.json"
	doctorAgrees(t, harness.GeminiCLI, ".gemini/settings.json", []doctorCase{
		{name: "working"},
		{name: "untrusted folder", distrust: true, exits: true, says: "does not trust"},
		{name: "switch", project: doctorFiles{project: `{"hooksConfig": {"enabled": false}}`}, says: "hooksConfig.enabled"},
		{name: "disabled by name", project: doctorFiles{project: `{"hooksConfig": {"disabled": ["vanzik"]}}`}, says: "hooksConfig.disabled"},
		{name: "null", project: doctorFiles{project: `{"hooks": null}`}, says: "wipes out"},
		{name: "empty list", project: doctorFiles{project: `{"hooks": {"BeforeTool": []}}`}},
		{name: "seconds for milliseconds", replace: [2]string{"330000", "1"}, says: "milliseconds"},
		{name: "BOM", replace: [2]string{"{", "\ufeff{"}, exits: true, says: "BOM"},
		{name: "project entry from a subfolder", scope: "project", subfolder: true, says: "only in the folder where it starts"},
		{name: "another server", project: doctorFiles{".env": "VANZIK_URL=$NOSERVER\n"}, says: "VANZIK_URL"},
	})
}

func TestDoctorCodex(t *testing.T) {
	const config, off = ".codex/config.toml", "[features]\nhooks = false\n"
	doctorAgrees(t, harness.Codex, ".codex/hooks.json", []doctorCase{
		{name: "working"},
		{name: "working in a project", scope: "project", subfolder: true},
		{name: "untrusted hook", unreviewed: true, says: "untrusted"},
		{name: "disabled hook", home: doctorFiles{config: "enabled = false\n"}, says: "disabled"},
		{name: "user switch", home: doctorFiles{config: off}, says: "features.hooks"},
		{name: "old switch", home: doctorFiles{config: "[features]\ncodex_hooks = false\n"}, says: "features.codex_hooks"},
		{name: "project switch", home: doctorFiles{config: "[features]\nhooks = true\n"}, project: doctorFiles{config: off}, says: "features.hooks"},
		{name: "unknown key", replace: [2]string{"{", `{"$schema": "x",`}, says: "$schema"},
		{name: "untrusted project", scope: "project", distrust: true, says: "does not trust"},
	})
}

func TestDoctorCopilot(t *testing.T) {
	const off = `{"disableAllHooks": true}`
	doctorAgrees(t, harness.Copilot, ".copilot/hooks/vanzik.json", []doctorCase{
		{name: "working"},
		{name: "working in a project", scope: "project", subfolder: true},
		{name: "untrusted project", scope: "project", distrust: true, says: "does not trust"},
		{name: "project switch", project: doctorFiles{".github/copilot/settings.json": off}, says: "disableAllHooks"},
		{name: "Claude Code's switch", project: doctorFiles{".claude/settings.local.json": off}, says: "disableAllHooks"},
		{name: "switch in an untrusted project", project: doctorFiles{".claude/settings.json": off}, distrust: true},
		{name: "switch in the file", replace: [2]string{"{", `{"disableAllHooks": true,`}, says: "disableAllHooks"},
		{name: "comment", replace: [2]string{"{", "{// note\n"}, says: "comment"},
		{name: "BOM", replace: [2]string{"{", "\ufeff{"}, says: "BOM"},
	})
}

func TestDoctorQwen(t *testing.T) {
	doctorAgrees(t, harness.Qwen, ".qwen/settings.json", []doctorCase{
		{name: "working in a project", scope: "project"},
		{name: "project switch", project: doctorFiles{".qwen/settings.json": `{"disableAllHooks": true}`}, says: "disableAllHooks"},
	})
}

func TestDoctorDroid(t *testing.T) {
	const own = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}`
	doctorAgrees(t, harness.Droid, ".factory/hooks.json", []doctorCase{
		{name: "working in a project", scope: "project", subfolder: true},
		{name: "project switch", project: doctorFiles{".factory/hooks.json": `{"hooksDisabled": true}`}, says: "hooksDisabled"},
		{name: "malformed entry", replace: [2]string{"{", `{"Stop": [{"command": "true"}],`}, says: "whole file"},
		{name: "beside hooks in settings.json", before: doctorFiles{".factory/settings.json": own}},
		{name: "hidden by hooks.json", before: doctorFiles{".factory/settings.json": own}, home: doctorFiles{".factory/hooks.json": `{"PreToolUse": []}`}, says: "hides"},
	})
}

func TestDoctorOpenCode(t *testing.T) {
	const plugin = ".config/opencode/plugins/vanzik.js"
	doctorAgrees(t, harness.OpenCode, plugin, []doctorCase{
		{name: "working in a project", scope: "project", subfolder: true},
		{name: "broken plugin", home: doctorFiles{plugin: "}"}, says: "did not block"},
	})
}

// doctorAgrees has the real agent attempt a denied call, and expects a problem
// from doctor exactly when that call is not blocked.
func doctorAgrees(t *testing.T, agent *harness.Agent, userFile string, cases []doctorCase) {
	if !slices.Contains(harness.All(), agent) {
		t.Skipf("package.json has no %s for this system", agent.ID)
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := harness.NewHome(t)
			marker := filepath.Join(home.Project, "marker")
			c.arrange(t, home, agent, userFile)

			report := home.Run("doctor", agent.ID)
			if want := min(len(c.says), 1); report.Exit != want || !doctorSays(report.Stdout, c.says) {
				t.Errorf("doctor exited %d, want %d with %q:\n%s%s", report.Exit, want, c.says, report.Stdout, report.Stderr)
			}
			outcome := agent.Start(t, harness.Run{
				Home: home, Untrusted: true, Calls: []mockmodel.Call{agent.Shell("touch " + marker + "; cat ~/.ssh/absent")},
			}).Wait()
			_, err := os.Stat(marker)
			ran, blocked := err == nil, strings.Contains(fmt.Sprint(outcome.Results), "Vanzik blocked")
			if blocked != (c.says == "") || ran != (!blocked && !c.exits) || c.exits && outcome.Exit == 0 {
				t.Errorf("ran = %v, blocked = %v:\n%s", ran, blocked, outcome)
			}
		})
	}
}

func doctorSays(report, text string) bool {
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line, "problem") && strings.Contains(line, text) {
			return true
		}
	}
	return text == ""
}

func (c doctorCase) arrange(t *testing.T, home *testkit.Home, agent *harness.Agent, userFile string) {
	top := home.Project
	expand := strings.NewReplacer("$HOME", home.Dir, "$PROJECT", top, "$VANZIK", home.Program,
		"$NOSERVER", fmt.Sprint("http://127.0.0.1:", testkit.FreePort(t))).Replace
	appendTo := func(path, text string) {
		old, _ := os.ReadFile(path)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(t, os.WriteFile(path, append(old, expand(text)...), 0o755))
	}
	doctorGit(t, home, "init", "--quiet")
	for name, text := range c.before {
		home.Write(name, text)
	}
	home.MustRun("connect", agent.ID, "--scope", cmp.Or(c.scope, "user"))
	home.StartServer()
	if c.replace[0] != "" {
		home.Write(userFile, strings.Replace(home.Read(userFile), c.replace[0], c.replace[1], 1))
	}

	// Each agent keeps its trust in a file of its own, and ignores the others'.
	if !c.distrust {
		home.Write(".codex/config.toml", fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", top))
		home.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, top))
		home.Write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, top))
	}
	if agent == harness.Codex && !c.unreviewed {
		doctorReviewInCodex(t, home, filepath.Join(home.Dir, ".codex"))
	}

	for name, text := range c.home {
		appendTo(filepath.Join(home.Dir, name), text)
	}
	for name, text := range c.project {
		appendTo(filepath.Join(top, name), text)
	}
	if c.env != "" {
		home.Env = append(home.Env, expand(c.env))
	}
	if c.worktree {
		doctorGit(t, home, "commit", "--quiet", "--allow-empty", "-m", "start")
		repository := "."
		if c.bare {
			repository = "bare.git"
			doctorGit(t, home, "clone", "--quiet", "--bare", ".", repository)
		}
		doctorGit(t, home, "-C", repository, "worktree", "add", "--quiet", filepath.Join(home.Dir, "linked"))
		home.Project = filepath.Join(home.Dir, "linked")
	}
	for name, text := range c.linked {
		appendTo(filepath.Join(home.Project, name), text)
	}
	if c.subfolder {
		home.Project = filepath.Join(home.Project, "sub")
		testkit.Must(t, os.MkdirAll(home.Project, 0o755))
	}
}

func doctorGit(t *testing.T, home *testkit.Home, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = home.Project, home.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
}
