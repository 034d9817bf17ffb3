// Package claudecode is the plugin for Claude Code.
package claudecode

import (
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const defaultTimeout = 10 * time.Minute

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{ID: "claude-code", Name: "Claude Code", Transport: "claude_code"}
}

func userDir(h agents.Host) string { return kit.UserDir(h, "CLAUDE_CONFIG_DIR", ".claude") }

func (plugin) Variables() []string { return []string{"CLAUDE_CONFIG_DIR"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "claude") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "settings.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".claude", "settings.json"), true
	case agents.Local:
		return filepath.Join(h.Dir, ".claude", "settings.local.json"), true
	case agents.Managed:
		dir := kit.System(h, "/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
		return filepath.Join(dir, "managed-settings.json"), true
	}
	return "", false
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Grouped:        true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Second,
		DefaultTimeout: defaultTimeout,
		Known:          events,
		Events:         kit.ClaudeEvents(),
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	ownNames, inBackground := prompterEvents(hook.Event)
	if ownNames != nil {
		hook.Event = agents.BeforeTool // They take the same matchers.
	}
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|WebFetch|mcp__.*|Grep|Monitor",
		agents.ShellTools:   "Bash|PowerShell",
		agents.ReadTools:    "Read",
		agents.EditTools:    "Write|Edit|MultiEdit|NotebookEdit",
		agents.MCPTools:     "mcp__.*",
	})
	if ownNames != nil && err == nil {
		matcher := slots[0].Matcher
		slots = nil
		for _, event := range ownNames {
			slots = append(slots, kit.Slot{Event: event, Matcher: matcher})
		}
	}
	// On Windows, Claude Code runs hooks in Git Bash.
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.QuotePOSIX),
		"timeout", hook.Timeout.Seconds(),
		"onFailure", kit.When(hook.FailClosed, "block"),
		"async", inBackground,
		"statusMessage", hook.Status,
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	argv := kit.Direct(handler, "command", kit.InShell("sh", handler, "command"))
	return argv, kit.ShellCall(h, "PreToolUse", "Bash", command, "permission_mode", "default")
}

func (p plugin) OtherFiles(h agents.Host, scope agents.Scope) []string {
	if scope != agents.Managed {
		return nil
	}
	main, _ := p.File(h, scope)
	return kit.JSONFiles(filepath.Join(filepath.Dir(main), "managed-settings.d"))
}
