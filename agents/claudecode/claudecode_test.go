package claudecode_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/claudecode"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestConformance(t *testing.T) { agenttest.Run(t, claudecode.New()) }

func TestPromptHooksInAnySpelling(t *testing.T) {
	for head, want := range map[string]int{
		`hooks: {"\x50ermissionRequest": []}`:               1,
		`hooks: {"\U00000050ermissionRequest": []}`:         1,
		`"hoo\u006Bs": {"\u0050ermissionRequest": []}`:      1,
		"hooks:\n  ? \"Permission\\\n    Request\"\n  : []": 1,
		`description: "Lists hooks \u0026 caf\xe9s"`:        0,
	} {
		host := agents.Host{Home: t.TempDir(), Dir: t.TempDir(), Root: t.TempDir()}
		dir := filepath.Join(host.Dir, ".claude", "commands")
		testkit.Must(t, os.MkdirAll(dir, 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "x.md"), []byte("---\n"+head+"\n---\n"), 0o644))
		if got := claudecode.New().(agents.Prompter).PromptHooks(host, host.Dir); len(got) != want {
			t.Errorf("%s: got %+v", head, got)
		}
	}
}
