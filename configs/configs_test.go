package configs_test

import (
	"bytes"
	"testing"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
)

func TestBlocksAreShortAndUseThePacks(t *testing.T) {
	model, _ := configs.Block(configs.StarterAgent)
	if !bytes.HasSuffix(configs.Starter(), model) {
		t.Error("starter.yaml does not end with claude-code.yaml")
	}
	lines := bytes.Count(configs.Starter(), []byte("\n"))
	for _, id := range configs.Agents() {
		block, _ := configs.Block(id)
		lines += bytes.Count(block, []byte("\n"))
		p, err := engine.Load(id, block)
		if err != nil || !p.HasAgent(id) {
			t.Fatalf("%s.yaml is not a block for that agent: %v", id, err)
		}
		for command, want := range map[string]engine.Verdict{
			"make": engine.Allow, "git push -f": engine.RequireApproval, "echo > .codex/hooks.json": engine.RequireApproval,
		} {
			if got := p.Decide(engine.Request{Scope: engine.ScopeShell, AgentID: id, Command: command}, engine.Env{}); got.Decision != want {
				t.Errorf("%s: %s: got %s, want %s", id, command, got.MatchedRule, want)
			}
		}
	}
	if lines >= 200 {
		t.Errorf("with every block, the policy has %d lines", lines)
	}
}

func TestPacksLoad(t *testing.T) {
	for _, pack := range engine.Packs() {
		for _, r := range pack.Rules {
			if r.Verdict != engine.Allow && r.Message == "" {
				t.Errorf("%s:%d: %s has no message", r.File, r.Line, r.ID)
			}
		}
	}
}

func TestEveryRefusalHasAMessage(t *testing.T) {
	p, err := engine.Load("starter.yaml", configs.Starter())
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range append(p.Rules(""), p.Rules("claude-code")...) {
		if r.Verdict != engine.Allow && r.Message == "" {
			t.Errorf("line %d: %s has no message", r.Line, r.ID)
		}
	}
}

func TestUnknownBlock(t *testing.T) {
	for _, id := range []string{"", "starter", "nobody", "../configs/codex"} {
		if _, ok := configs.Block(id); ok {
			t.Errorf("there is a block for %q", id)
		}
	}
}
