// Package opencode is the plugin for OpenCode.
//
// OpenCode runs no commands as hooks, but it loads JavaScript. So the hooks go
// into plugins/vanzik.json, in Claude Code's layout, and bridge.js runs them.
package opencode

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{
		ID: "opencode", Name: "OpenCode", Transport: "opencode",
		NextStep: "restart OpenCode: it loads plugins only when it starts",
	}
}

// userDir is in ~/.config on every system.
func userDir(h agents.Host) string {
	return filepath.Join(kit.UserDir(h, "XDG_CONFIG_HOME", ".config"), "opencode")
}

func (plugin) Variables() []string { return []string{"XDG_CONFIG_HOME"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "opencode") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "plugins", "vanzik.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".opencode", "plugins", "vanzik.json"), true
	}
	return "", false
}

// Layout is Claude Code's, as far as bridge.js implements it.
func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Grouped:        true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Second,
		DefaultTimeout: time.Minute,
		Events: map[agents.Event][]string{
			agents.BeforeTool: {"PreToolUse"},
			agents.AfterTool:  {"PostToolUse"},
		},
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	// Version 2 calls bash "shell", and apply_patch "patch".
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "",
		agents.ShellTools:   "^(bash|shell)$",
		agents.ReadTools:    "^read$",
		agents.EditTools:    "^(write|edit|apply_patch|patch)$",
		agents.MCPTools:     "^mcp__.*$",
	})
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.OnWindows(h, kit.QuotePowerShell)),
		"timeout", hook.Timeout.Seconds(),
		"onFailure", kit.When(hook.FailClosed, "block"),
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	shell := cmp.Or(kit.When(h.OS == "windows", "powershell"), "sh")
	return kit.InShell(shell, handler, "command"), kit.ShellCall(h, "PreToolUse", "bash", command)
}
