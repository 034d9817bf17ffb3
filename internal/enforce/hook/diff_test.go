package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

func TestDiffOf(t *testing.T) {
	const key = "-----BEGIN PRIVATE KEY-----\nMIIaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\nMIIbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\n-----END PRIVATE KEY-----\n"
	for name, c := range map[string]struct{ old, next, want string }{
		"new":         {"", "a\n", "--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+a\n"},
		"changed":     {"a\nb\n", "a\nc\n", " a\n-b\n+c\n"},
		"same":        {"a\n", "a\n", "stays the same"},
		"secret":      {"TOKEN=hunter2222\n", "TOKEN=hunter3333\n", "Only secrets change"},
		"after a key": {key + "a\n", key + "b\n", "+b\n"},
		"binary":      {"a\x00", "b", "not text"},
		"large":       {"a", strings.Repeat("b", maxDiffedFile+1), "over 256 KiB"},
	} {
		dir := t.TempDir()
		if c.old != "" {
			if err := os.WriteFile(filepath.Join(dir, "f"), []byte(c.old), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write := func(file, text string) agents.Edit {
			return agents.Edit{Path: filepath.Join(dir, file), Apply: func([]byte) ([]byte, error) { return []byte(text), nil }}
		}
		got := diffOf(engine.Request{Path: "f", Meta: map[string]string{engine.MetaCwd: dir}}, []agents.Edit{write("other", "unheld"), write("f", c.next)})
		if !strings.Contains(got, c.want) || strings.Contains(got, "MII") || strings.Contains(got, "unheld") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
