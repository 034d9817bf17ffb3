package opencode

import (
	_ "embed"
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

//go:embed bridge.js
var bridge string

//go:embed trial.js
var trial string

func (plugin) Bridge(file string) agents.Bridge {
	path := filepath.Join(filepath.Dir(file), "vanzik.js")
	return agents.Bridge{Path: path, Content: bridge, Trials: func(h agents.Host, hookCommand, shellCommand string) []agents.Trial {
		task := kit.Object("path", path, "directory", h.Dir, "session", kit.CanarySession, "only", hookCommand, "command", shellCommand)
		env := "VANZIK_TRIAL=" + string(task)
		return []agents.Trial{
			// OpenCode is built with Bun, and with this variable is plain Bun.
			{Argv: []string{"opencode", "-e", trial}, Env: []string{env, "BUN_BE_BUN=1"}},
			{Argv: []string{"bun", "-e", trial}, Env: []string{env}},
			{Argv: []string{"node", "--no-warnings", "--input-type=module", "-e", trial}, Env: []string{env}},
		}
	}}
}
