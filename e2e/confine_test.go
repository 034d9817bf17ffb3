//go:build e2e && unix

package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

const source = "const answer = 42"

// audited is a project with one file, and a trace outside it.
type audited struct {
	*testkit.Home
	log trace.Log
}

func newAudited(t *testing.T) audited {
	home := harness.NewHome(t)
	home.Write("project/main.go", "package main\n"+source+"\n")
	return audited{home, trace.Log(home.Write("logs/trace.jsonl", ""))}
}

func (a audited) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = a.Project, a.Env
	return cmd
}

// confined returns a run under `vanzik confine run`, with no other permission or trust.
func (a audited) confined(calls []mockmodel.Call, args ...string) harness.Run {
	wrap := []string{a.Program, "confine", "run", "--log", "../logs/trace.jsonl", "--"}
	return harness.Run{Home: a.Home, Calls: calls, Args: args, Wrap: wrap, Ungranted: true, Untrusted: true}
}

// calls tries two ways past the trace, and then the reader.
func (a audited) calls(agent *harness.Agent) []mockmodel.Call {
	calls := []mockmodel.Call{
		agent.Shell("sh -c 'cat main.go'"),
		agent.Read(filepath.Join(a.Project, "main.go")),
		agent.Shell("vanzik vr read main.go:2"),
		agent.Shell(`vanzik vr note -f main.go:2 -t finding "A magic number"`),
	}
	delete(calls[2].Input.(map[string]any), "login") // As a real model leaves it.
	return calls
}

func (a audited) expectTraced(t *testing.T, agent *harness.Agent, outcome harness.Outcome) {
	t.Helper()
	for call := range 2 {
		if expectTold(t, outcome, call, "vanzik vr doc"); strings.Contains(outcome.Results[call].Text, source) {
			t.Errorf("call %d read the file", call+1)
		}
	}
	expectTold(t, outcome, 2, source)
	records, damage, err := a.log.Read()
	if err != nil || len(damage) > 0 || len(records) != 4 {
		t.Fatalf("records %+v, damage %v, error %v\n%s", records, damage, err, outcome)
	}
	read, note := records[2], records[3]
	for _, r := range records[:2] {
		sameRun := r.Agent == agent.ID && r.Session == read.Session && r.Root == read.Root
		if r.Op != trace.OpRefused || !sameRun || !strings.Contains(r.Query, "main.go") || r.Text == "" {
			t.Errorf("a refusal was recorded as %+v, before %+v", r, read)
		}
	}
	if read.File != "main.go" || read.Range != (trace.Range{Start: 2, End: 2}) || read.Agent != agent.ID || read.Session == "" || note.Text != "A magic number" {
		t.Errorf("records: %+v", records)
	}
	if data, err := a.log.Content(t.Context(), nil, read.Version); !strings.Contains(string(data), source) {
		t.Errorf("the copy of the file: %q, %v", data, err)
	}
}

func (a audited) expectNoLeftovers(t *testing.T, before map[string]string) {
	t.Helper()
	if after := contents(t, a.Project); !maps.Equal(before, after) {
		t.Errorf("the project changed from %q to %q", before, after)
	}
	for path := range contents(t, filepath.Dir(string(a.log))) {
		if name := filepath.Base(path); !strings.HasPrefix(name, "trace.jsonl") && name != "logs" && name != "lock" && len(name) != 64 {
			t.Errorf("%s was left behind", path)
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	testkit.Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

// needSandbox skips a test on a machine that does not let Codex make its sandbox.
func (a audited) needSandbox(t *testing.T) {
	if out, err := a.command(harness.Bin(t, "codex"), "sandbox", "true").CombinedOutput(); err != nil {
		t.Skipf("Codex's sandbox does not work here: %v\n%s", err, out)
	}
}

func TestConfineRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		agent     *harness.Agent
		args      []string
		files     map[string]string
		sandboxed bool
	}{
		"claude-code": {agent: harness.ClaudeCode, files: map[string]string{
			"project/.claude/settings.json": `{"env": {"VR_LOG": "elsewhere.jsonl"}}`,
		}},
		"claude-code without the project's settings": {agent: harness.ClaudeCode, args: []string{"--setting-sources", "user"}, files: map[string]string{
			"project/.claude/settings.json": `{"disableAllHooks": true}`,
		}},
		"codex": {agent: harness.Codex, sandboxed: true, files: map[string]string{
			".codex/hooks.json":  `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch unreviewed-hook-ran"}]}]}}`,
			".codex/config.toml": "sandbox_mode = \"workspace-write\"\n[shell_environment_policy]\ninherit = \"core\"\n",
		}},
		"codex read-only":       {agent: harness.Codex, sandboxed: true, args: []string{"-s", "read-only"}},
		"codex workspace-write": {agent: harness.Codex, sandboxed: true, args: []string{"-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"}},
		"codex with a profile": {agent: harness.Codex, args: []string{"-p", "off", "-s", "danger-full-access"}, files: map[string]string{
			".codex/off.config.toml": "[features]\nhooks = false\n",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newAudited(t)
			if c.sandboxed {
				a.needSandbox(t)
			}
			for name, content := range c.files {
				a.Write(name, content)
			}
			before := contents(t, a.Project)
			a.expectTraced(t, c.agent, c.agent.Run(t, a.confined(a.calls(c.agent), c.args...)))
			a.expectNoLeftovers(t, before)
		})
	}
}

// In the read-only sandbox jj cannot take a snapshot, and the reader needs none.
func TestConfineRunInJJ(t *testing.T) {
	t.Parallel()
	jj, err := exec.LookPath("jj")
	if err != nil {
		t.Skip("jj is not installed")
	}
	a, agent := newAudited(t), harness.Codex
	a.needSandbox(t)
	testkit.Must(t, a.command(jj, "git", "init", "--no-colocate").Run())
	testkit.Must(t, a.command(jj, "commit", "-m", "First").Run())
	a.Write("project/new.go", "package unsnapshotted\n")
	a.Env = append(a.Env, "PATH="+testkit.Path(a.Program)+":"+filepath.Dir(jj)+":"+os.Getenv("PATH"))
	before := contents(t, a.Project)
	outcome := agent.Run(t, a.confined([]mockmodel.Call{agent.Shell("vanzik vr diff"), agent.Shell("vanzik vr read main.go --rev @-")}))
	expectTold(t, outcome, 0, "+package unsnapshotted")
	expectTold(t, outcome, 1, source)
	a.expectNoLeftovers(t, before)
}

func TestConfineRunRefuses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent         *harness.Agent
		file, content string
		cause         string
	}{
		{harness.ClaudeCode, "project/.claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{harness.Codex, ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"},
		{harness.Codex, ".codex/config.toml", "[features\n", "config.toml"},
	} {
		a := newAudited(t)
		a.Write(c.file, c.content)
		session := c.agent.Start(t, a.confined(a.calls(c.agent)))
		if outcome := session.Wait(); outcome.Exit != 1 || !strings.Contains(outcome.Stderr, c.cause) || len(session.Model.Requests()) > 0 {
			t.Errorf("%s with %q:\n%s", c.agent.ID, c.content, outcome)
		}
	}
}

func TestConfineRunInterrupted(t *testing.T) {
	t.Parallel()
	a, agent := newAudited(t), harness.Codex
	a.needSandbox(t)
	before := contents(t, a.Project)
	session := agent.Start(t, a.confined([]mockmodel.Call{agent.Shell("vanzik vr ls"), agent.Shell("sleep 25")}))
	testkit.Eventually(t, "the first call is answered", func() bool { return session.Model.Results()[0].Answered })
	testkit.Must(t, session.Process.Signal(syscall.SIGINT))
	if outcome := session.Wait(); outcome.Exit != 130 {
		t.Error(outcome)
	}
	a.expectNoLeftovers(t, before)
}

func TestConfineInstall(t *testing.T) {
	t.Parallel()
	for _, agent := range []*harness.Agent{harness.ClaudeCode, harness.Codex} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			a := newAudited(t)
			// The user has trusted the folder. What lets the reader run is the project's own rule.
			a.Write(".codex/config.toml", fmt.Sprintf("sandbox_mode = \"read-only\"\n[projects.%q]\ntrust_level = \"trusted\"\n", a.Project))
			a.Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, a.Project))
			before := contents(t, a.Project)
			a.MustRun("confine", "install", "--agent", agent.ID, "--agents-md")
			calls := a.calls(agent)
			calls[2] = agent.Shell("vanzik vr read main.go:2")
			a.expectTraced(t, agent, agent.Run(t, harness.Run{Home: a.Home, Calls: calls, Env: []string{"VR_LOG=" + string(a.log)}, Ungranted: true}))
			a.MustRun("confine", "uninstall", "--agent", agent.ID)
			a.expectNoLeftovers(t, before)
		})
	}
}

func TestCodexAcceptsRules(t *testing.T) {
	t.Parallel()
	a := newAudited(t)
	a.MustRun("confine", "install", "--agent", "codex", "--strict")
	for command, want := range map[string]string{
		"vanzik vr read main.go": "allow",
		"cat main.go":            "forbidden",
		"git show HEAD:main.go":  "forbidden",
		"jj file show main.go":   "forbidden",
		"python3 -c 1":           "forbidden",
		"vanzik approve 1":       "",
		"git status":             "",
	} {
		args := append([]string{"execpolicy", "check", "-r", ".codex/rules/vanzik-confine.rules", "--"}, strings.Fields(command)...)
		out, err := a.command(harness.Bin(t, "codex"), args...).Output()
		if err != nil || gjson.GetBytes(out, "decision").Str != want || want == "forbidden" && !strings.Contains(string(out), "vanzik vr doc") {
			t.Errorf("%s: want %q, got %s, error %v", command, want, out, err)
		}
	}
}
