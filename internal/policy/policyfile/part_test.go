package policyfile_test

import (
	"os"
	"testing"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/testkit"
)

const policyWithAliases = `version: "1"
rules:
  - &files
    scope: filesystem
    deny: [{paths: [2026-01-01, 1.10, "**/*.pem"]}]
    allow: &all [{paths: ["/**"]}]
  - {scope: shell, allow: [{pattern: "*"}]}
agents:
  cursor: &block
    override:
      - <<: *files
        require_approval: [{paths: ["**/.env"]}]
        allow: *all
  codex: *block
`

func TestFileRulesJudgeAsTheWholePolicy(t *testing.T) {
	dir := state.Dir(t.TempDir())
	for _, c := range []struct{ policy, agent string }{
		{string(configs.Starter()), "claude-code"},
		{policyWithAliases, "codex"},
		{"rules: [{scope: filesystem, allow: [{paths: ['./*.go']}]}]", ""},
	} {
		testkit.Must(t, os.WriteFile(dir.Policy(), []byte(c.policy), 0o600))
		whole, err := policyfile.Load(dir)
		testkit.Must(t, err)
		for _, kept := range []bool{false, true} {
			p, id, err := policyfile.FileRules(dir, []string{"codex", "claude-code"})
			if err != nil || id != c.agent {
				t.Fatalf("agent %q, want %q; error %v", id, c.agent, err)
			}
			if shell := p.Decide(engine.Request{Scope: engine.ScopeShell, Command: "ls"}, engine.Env{}); kept && shell.Decision == engine.Allow {
				t.Errorf("%q: the second call parsed the whole policy", id)
			}
			expectSameVerdicts(t, p, whole, id)
		}
	}
}

func TestFileRulesOfTheStarter(t *testing.T) {
	dir := state.Dir(t.TempDir())
	whole, err := policyfile.Load(dir)
	testkit.Must(t, err)
	for _, agent := range registry.IDs() {
		p, id, err := policyfile.FileRules(dir, []string{agent})
		testkit.Must(t, err)
		expectSameVerdicts(t, p, whole, id)
	}
}

func expectSameVerdicts(t *testing.T, part, whole *engine.Policy, agentID string) {
	t.Helper()
	for _, path := range []string{"a.go", ".env", ".env.example", "k.pem", "2026-01-01", "1.10", "~/.ssh/id", "workspace/x"} {
		req := engine.Request{Scope: engine.ScopeFilesystem, Action: engine.ActionRead, Path: path, AgentID: agentID, Meta: map[string]string{engine.MetaCwd: "/repo"}}
		if got, want := part.Decide(req, engine.Env{}), whole.Decide(req, engine.Env{}); got != want {
			t.Errorf("%q, %s: got %+v, want %+v", agentID, path, got, want)
		}
	}
}

func TestPartForCommandsIsKeptAndFollowsThePolicy(t *testing.T) {
	dir := state.Dir(t.TempDir())
	decide := func(command string) engine.Verdict {
		p, id, err := policyfile.Part(dir, []string{"cursor", "claude-code"}, engine.ScopeShell)
		if err != nil {
			t.Fatal(err)
		}
		return p.Decide(engine.Request{Scope: engine.ScopeShell, Command: command, AgentID: id}, engine.Env{Home: "/home/you"}).Decision
	}
	if err := dir.Write("policy.yaml", configs.Starter()); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		for command, want := range map[string]engine.Verdict{
			"make": engine.Allow, "git push -f": engine.RequireApproval, "cat ~/.ssh/id": engine.Deny, "curl metadata.google.internal": engine.Deny,
		} {
			if got := decide(command); got != want {
				t.Errorf("%s: got %s, want %s", command, got, want)
			}
		}
	}
	if err := dir.Write("policy.yaml", []byte("rules: [{scope: shell, allow: [{pattern: ls}]}]")); err != nil || decide("make") != engine.Deny {
		t.Errorf("the old policy still applies (%v)", err)
	}
}
