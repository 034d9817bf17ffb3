// Package devin is the plugin for Devin's command line and for Devin Desktop,
// which was Windsurf. It follows the vendor's documentation; neither was run.
package devin

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{Decode} }

func (plugin) Info() agents.Info { return agents.Info{ID: "devin", Name: "Devin", Transport: "devin"} }

// RunsHooksOf includes Windsurf, by whose hook people connected Devin by hand.
func (plugin) RunsHooksOf() []string { return []string{"claude-code", "windsurf"} }

func (plugin) Variables() []string { return []string{projectVariable, "APPDATA"} }

func userDir(h agents.Host) string {
	if h.OS == "windows" {
		return filepath.Join(cmp.Or(kit.EnvPath(h, "APPDATA"), filepath.Join(h.Home, "AppData", "Roaming")), "devin")
	}
	return filepath.Join(h.Home, ".config", "devin")
}

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "devin") }

const projectFile = "hooks.v1.json"

func (p plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	if scope == agents.Project {
		return filepath.Join(h.Dir, ".devin", projectFile), true
	}
	return p.SettingsFile(h, scope)
}

func (p plugin) OtherFiles(h agents.Host, scope agents.Scope) []string {
	if scope != agents.Project {
		return nil
	}
	settings, _ := p.SettingsFile(h, scope)
	return []string{settings}
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Unwrapped:   []string{projectFile},
		Grouped:     true,
		Comments:    true,
		CommandKeys: []string{"command"},
		TimeoutKey:  "timeout",
		TimeoutUnit: time.Second,
		// No default is documented. This one makes doctor ask for a timeout.
		DefaultTimeout: time.Minute,
		Known:          "PermissionRequest PostCompaction",
		Events:         kit.ClaudeEvents(),
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "",
		agents.ShellTools:   "^exec$",
		agents.ReadTools:    "^read$",
		agents.EditTools:    "^(write|edit)$",
		agents.MCPTools:     "^mcp__.*$",
	})
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.QuotePOSIX),
		"timeout", kit.Ceil(hook.Timeout, time.Second),
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	return kit.InShell("sh", handler, "command"), kit.ShellCall(h, "PreToolUse", "exec", command)
}
