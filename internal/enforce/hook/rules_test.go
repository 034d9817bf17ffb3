package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/testkit"
)

const projectRules = `version: 1
policy:
  rules:
    - scope: shell
      deny:
        - {id: deploy, command: deploy, message: Deploys go through CI}
        - {command: git, args: [push], branch: main}
      require_approval: [{command: make, args: [release]}]
    - scope: filesystem
      deny: [{action: write, unless: {paths: ["<project>/**", "/tmp/**"]}}]
`

func TestASavedChangeHoldsForTheNextCall(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	server := h.StartServer()
	wantSilence(t, claude(h, bash(h, "deploy")).Wait())
	h.Write("project/.vanzik.yaml", projectRules)
	wantBlock(t, claude(h, bash(h, "deploy")).Wait(), "Deploys go through CI")
	h.MustRun("rule", "allow", "shell", "sudo ls", "--here")
	wantSilence(t, claude(h, bash(h, "sudo ls")).Wait())
	h.MustRun("pause", "10m")
	wantSilence(t, claude(h, bash(h, "make release")).Wait())
	h.MustRun("resume")

	log := h.MustRun("audit", "--json").Stdout
	for _, want := range []string{
		fmt.Sprintf(`"layer":"project","rule_file":%q,"rule_line":6`, filepath.Join(h.Project, ".vanzik.yaml")),
		`"matched_rule":"allow:shell:sudo-ls"`, `"matched_rule":"allow:shell:paused"`,
	} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %s:\n%s", want, log)
		}
	}

	// A broken file loosens nothing, with the server or without it.
	h.Write("project/.vanzik.yaml", "policy: [")
	wantBlock(t, claude(h, bash(h, "deploy")).Wait(), "deny:shell:deploy")
	server.Stop()
	wantBlock(t, claude(h, bash(h, "deploy"), "--fail-local").Wait(), "deny:shell:deploy")
}

func TestAProjectsRulesFollowItsAgent(t *testing.T) {
	t.Parallel()
	bothPaths(t, func(t *testing.T, h *testkit.Home, _ testkit.Server) {
		h.Write("project/.vanzik.yaml", projectRules)
		for _, agent := range []string{"gemini-cli", "cursor", "windsurf"} {
			h.MustRun("policy", "add", agent)
		}
		h.MustRun("rule", "deny", "filesystem", "secret.txt", "--here")
		other := filepath.Dir(h.Write("other/a", ""))
		secret := filepath.Join(h.Project, "secret.txt")
		gemini := `{"hook_event_name": "BeforeTool", "cwd": %q, "tool_name": "run_shell_command", "tool_input": {"command": %q, "dir_path": "../other"}}`
		cursor := `{"hook_event_name": "preToolUse", "workspace_roots": [%q, %q], "tool_name": "Shell", "tool_input": {"command": "deploy", "cwd": %q}}`
		for _, c := range []struct{ agent, payload, rule string }{
			{"gemini-cli", fmt.Sprintf(gemini, h.Project, "deploy"), "deny:shell:deploy"},
			{"gemini-cli", fmt.Sprintf(gemini, h.Project, "cat ../project/secret.txt"), "deny:filesystem:secret-txt"},
			{"gemini-cli", fmt.Sprintf(gemini, h.Project, "cat a"), ""},
			{"cursor", fmt.Sprintf(cursor, h.Project, other, h.Dir), "deny:shell:deploy"},
			{"cursor", fmt.Sprintf(cursor, h.Project, other, other), ""},
			{"cursor", fmt.Sprintf(`{"hook_event_name": "beforeReadFile", "workspace_roots": [%q, %q], "file_path": %q}`, other, h.Project, secret), "deny:filesystem:secret-txt"},
			{"windsurf", fmt.Sprintf(`{"agent_action_name": "pre_read_code", "tool_info": {"file_path": %q}}`, secret), "deny:filesystem:secret-txt"},
		} {
			r := h.Start(c.payload, "hook", c.agent).Wait()
			said := r.Stdout + r.Stderr
			if !strings.Contains(said, c.rule) || c.rule == "" && strings.Contains(said, "deny") {
				t.Errorf("%s: want the rule %q, got %+v", c.payload, c.rule, r)
			}
		}
	})
}

func TestSuggestEndsAnInterruption(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	for _, call := range [][2]string{{"sudo make && ls", "approve"}, {"sudo make", "approve"}, {"sudo ls", "approve"}, {"sudo ls; pwd", "approve"}, {"sudo ls; id", "deny"}} {
		waiting := claude(h, bash(h, call[0]))
		h.MustRun(call[1], h.Pending(1)[0])
		waiting.Wait()
	}
	got := h.MustRun("rule", "suggest").Stdout
	if !strings.Contains(got, "Approved 2 times") || !strings.Contains(got, "vanzik rule allow shell 'sudo make' --here") || strings.Contains(got, "sudo ls") {
		t.Fatalf("got\n%s", got)
	}
	h.MustRun("rule", "allow", "shell", "sudo make", "--here")
	if got := h.MustRun("rule", "suggest", "--json").Stdout; got != "[]\n" {
		t.Errorf("still suggested: %s", got)
	}
}

func TestDecidingAlone(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	policy := h.Write("ci.yaml", string(configs.Starter()))
	h.Write("project/.vanzik.yaml", projectRules)
	wantSilence(t, claude(h, bash(h, "make test"), "--policy", policy).Wait())
	wantBlock(t, claude(h, bash(h, "deploy"), "--policy="+policy).Wait(), "deny:shell:deploy")
	wantBlock(t, claude(h, bash(h, "git push -f origin topic"), "--policy", policy).Wait(), "nobody can give that here")
	wantBlock(t, claude(h, bash(h, "ls"), "--policy", "missing.yaml").Wait(), "missing.yaml")
	wantBlock(t, claude(h, bash(h, "ls"), "--policy").Wait(), "needs a file")

	if log := h.MustRun("audit", "--decision", "deny").Stdout; strings.Count(log, "\n") != 2 || !strings.Contains(log, "deny:shell:deploy") {
		t.Errorf("without a server, the log is\n%s", log)
	}
	if log := h.MustRun("audit", "export").Stdout; strings.Count(log, `"agent_id":"claude-code","session_id"`) < 3 {
		t.Errorf("the export is\n%s", log)
	}
	h.StartServer()
	wantSilence(t, claude(h, bash(h, "make lint"), "--policy", policy).Wait())
	if log := h.MustRun("audit").Stdout; strings.Count(log, "decided offline") != 4 {
		t.Errorf("with a server, the log is\n%s", log)
	}
}

// BenchmarkHookWithRules times one allowed call in a repository without rules,
// and in one with rules and ten trusted exceptions.
func BenchmarkHookWithRules(b *testing.B) {
	h := installed(b)
	h.StartServer()
	manifest := []byte(projectRules + "  exceptions:\n")
	for i := range 10 {
		manifest = fmt.Appendf(manifest, "    - {scope: shell, allow: rm -rf out%d}\n", i)
	}
	h.Write("project/.vanzik.yaml", string(manifest))
	h.MustRun("trust", "--yes")
	bare := filepath.Join(h.Dir, "bare")
	for _, dir := range []string{h.Project, bare} {
		testkit.Must(b, os.MkdirAll(filepath.Join(dir, ".git"), 0o755))
	}
	with := timed(h, bash(h, "git status --short"))
	without := timed(h, strings.ReplaceAll(bash(h, "git status --short"), h.Project, bare))
	with.Name, without.Name = "with-rules", "without"
	h.AgainstEmptyProgram(b, with, without)
}

func TestATeamsLimitDoesNotLapseWithoutAServer(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer().Stop()
	team := `rules: [{scope: shell, allow: [{pattern: "*"}], rate_limit: {max_requests: 2, window: 1h}}]`
	h.Write(".vanzik/team-policy.json", fmt.Sprintf(`{"version": "1", "text": %q}`, team))
	wantBlock(t, claude(h, bash(h, allowed), "--fail-local").Wait(), "a limit that the team shares", "deny:team:unreachable")
}
