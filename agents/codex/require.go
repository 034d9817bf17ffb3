package codex

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
)

// Requirement outweighs `[features] hooks = false` in any config.toml, which switches off managed hooks too.
func (plugin) Requirement(h agents.Host) (file, table, key string) {
	return filepath.Join(systemDir(h), "requirements.toml"), "features", "hooks"
}
