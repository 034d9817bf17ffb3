package configs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

// TestPackCases runs packs/NAME.cases. Each line is a command, which is data and
// never run; ⏎ stands for a line feed. Its heading is the id of the rule that
// must hold it, or "save" for a pass with a snapshot, or "pass" for a plain one.
func TestPackCases(t *testing.T) {
	for _, pack := range engine.Packs() {
		data, err := os.ReadFile(filepath.Join("packs", pack.Name+".cases"))
		if os.IsNotExist(err) && (pack.Name == "core" || pack.Default == engine.PackAlways) {
			continue // The engine's own tests have these.
		} else if err != nil {
			t.Fatal(err)
		}
		t.Run(pack.Name, func(t *testing.T) { checkPack(t, pack, string(data)) })
	}
}

func checkPack(t *testing.T, pack engine.Pack, cases string) {
	p, err := engine.Load("policy.yaml", fmt.Appendf(nil, "agents: {a: {packs: [default, %s]}}", pack.Name))
	if err != nil {
		t.Fatal(err)
	}
	want, reached := "", map[int]bool{}
	for line := range strings.SplitSeq(cases, "\n") {
		if strings.HasPrefix(line, "[") {
			want = strings.Trim(line, "[]")
			continue
		} else if line == "" {
			continue
		}
		d := p.Decide(engine.Request{
			Scope: engine.ScopeShell, AgentID: "a", Command: strings.ReplaceAll(line, "⏎", "\n"),
			Meta: map[string]string{engine.MetaCwd: "/home/you/project", engine.MetaHome: "/home/you"},
		}, engine.Env{})
		got := d.MatchedRule
		switch {
		case d.Decision == engine.RequireApproval:
			got, reached[d.RuleLine] = got[strings.LastIndexByte(got, ':')+1:], true
		case d.Decision == engine.Allow && d.Snapshot:
			got = "save"
		case d.Decision == engine.Allow:
			got = "pass"
		}
		if got != want {
			t.Errorf("%s: want %s, got %s on %q", line, want, got, d.Matched)
		}
	}
	for _, r := range pack.Rules {
		// The rules of strict for rm -rf and for tools need a disk: the engine tests those.
		if r.Verdict == engine.RequireApproval && r.Scope != engine.ScopeMCPTool && pack.Name != "strict" && !reached[r.Line] {
			t.Errorf("%s:%d: no case reaches %s", r.File, r.Line, r.ID)
		}
	}
}
