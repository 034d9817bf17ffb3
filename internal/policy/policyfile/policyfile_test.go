package policyfile

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

func verdict(p *engine.Policy, agent, command string) engine.Verdict {
	return p.Decide(engine.Request{Scope: engine.ScopeShell, AgentID: agent, Command: command}, engine.Env{}).Decision
}

func TestLoad(t *testing.T) {
	dir := state.Dir(t.TempDir())
	p, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range configs.Agents() {
		if got := verdict(p, id, "git push -f"); got != engine.RequireApproval {
			t.Errorf("without a policy, %s gets %s", id, got)
		}
	}
	if err := os.WriteFile(dir.Policy(), []byte("name: x\nrulez: []\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), "policy.yaml:2") {
		t.Errorf("a broken policy gives %v", err)
	}
}

func TestAddBlock(t *testing.T) {
	const own = "version: \"1\"\nrules:\n    - scope: shell\n      allow: [{pattern: ls}]"
	for name, policy := range map[string]string{
		"starter":          string(configs.Starter()),
		"no final newline": own,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(own+"\n", "\n", "\r\n"),
		"empty agents":     "agents:\n" + own + "\n",
		"agents first":     "agents:\n    mine:\n        override: []\n\n# Base\n" + own + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := AddBlock("p.yaml", []byte(policy), "codex")
			if err != nil {
				t.Fatal(err)
			}
			rest := got
			for _, b := range []byte(policy) {
				var kept bool
				if _, rest, kept = bytes.Cut(rest, []byte{b}); !kept {
					t.Fatalf("more than an insertion:\n%s", got)
				}
			}
			if crlf := bytes.Count(got, []byte("\r\n")); crlf > 0 && crlf != bytes.Count(got, []byte("\n")) {
				t.Error("mixed line endings")
			}
			p, err := engine.Load("p.yaml", got)
			if err != nil {
				t.Fatal(err)
			}
			if verdict(p, "codex", "make") != engine.Allow || verdict(p, "other", "make") != engine.Deny {
				t.Errorf("the block is not codex's alone:\n%s", got)
			}
			if again, err := AddBlock("p.yaml", got, "codex"); err != nil || !bytes.Equal(again, got) {
				t.Errorf("adding it again changed the policy, or failed: %v", err)
			}
		})
	}
}

func TestAddBlockRefuses(t *testing.T) {
	for _, policy := range []string{"agents: {mine: {}}\n", "{name: x}", "rulez: []\n", "rules: [\n"} {
		_, err := AddBlock("p.yaml", []byte(policy), "codex")
		if e, ok := errors.AsType[*BlockError](err); !ok || !bytes.Contains(e.Block, []byte("codex:")) {
			t.Errorf("%q: got %v, want a BlockError with the block", policy, err)
		}
	}
}
