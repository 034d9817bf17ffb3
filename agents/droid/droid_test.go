package droid_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/agenttest"
	"github.com/vanzik/vanzik/agents/droid"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestConformance(t *testing.T) { agenttest.Run(t, droid.New()) }

func TestCommentsHideNoHooks(t *testing.T) {
	const hooks = `"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]}`
	for text, want := range map[string]string{
		"// mine\n{" + hooks + "}":      "settings.json",
		"{ // 5\" wide\n" + hooks + "}": "settings.json",
		"{ /* " + hooks + " */ }":       "hooks.json",
	} {
		host := agents.Host{Home: t.TempDir()}
		dir := filepath.Join(host.Home, ".factory")
		testkit.Must(t, os.Mkdir(dir, 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "settings.json"), []byte(text), 0o644))
		if file, _ := droid.New().File(host, agents.User); filepath.Base(file) != want {
			t.Errorf("%q: got %s, want %s", text, file, want)
		}
	}
}
