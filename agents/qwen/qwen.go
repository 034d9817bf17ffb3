// Package qwen is the plugin for Qwen Code. It has Claude Code's hooks, and
// mostly Gemini CLI's tools and settings.
package qwen

import (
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
		ID: "qwen", Name: "Qwen Code", Transport: "qwen_code",
		NextStep: "restart Qwen Code, or type /hooks in it: a running session does not load the hook by itself",
	}
}

func userDir(h agents.Host) string { return kit.UserDir(h, "QWEN_HOME", ".qwen") }

func (plugin) Variables() []string { return []string{"QWEN_HOME"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "qwen") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "settings.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".qwen", "settings.json"), true
	case agents.Managed:
		if moved := kit.EnvPath(h, "QWEN_CODE_SYSTEM_SETTINGS_PATH"); moved != "" && h.Root == "" {
			return moved, true
		}
		dir := kit.System(h, "/etc/qwen-code", "/Library/Application Support/QwenCode", "C:/ProgramData/qwen-code")
		return filepath.Join(dir, "settings.json"), true
	}
	return "", false
}

// secondsBelow is the number from which a timeout counts in milliseconds. Older
// versions count all in milliseconds, so only such a number suits both.
const secondsBelow = 1000

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Grouped:        true,
		Comments:       true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Millisecond,
		SecondsBelow:   secondsBelow,
		DefaultTimeout: time.Minute,
		Known:          events,
		Events:         kit.ClaudeEvents(),
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "^(run_shell_command|monitor|read_file|zoom_image|display_image|artifact|grep_search|write_file|edit|notebook_edit|web_fetch|mcp__.*)$",
		agents.ShellTools:   "^run_shell_command$",
		agents.ReadTools:    "^read_file$",
		agents.EditTools:    "^(write_file|edit|notebook_edit)$",
		agents.MCPTools:     "^mcp__.*$",
	})
	timeout := kit.Ceil(hook.Timeout, time.Millisecond)
	if timeout > 0 {
		timeout = max(timeout, secondsBelow)
	}
	// On Windows the shell depends on the terminal, unless one is named. A committed entry suits any.
	namesShell := h.OS == "windows" && hook.Command == "" && hook.Scope != agents.Project
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.QuoteUnexpanded(h)),
		"shell", kit.When(namesShell, "powershell"),
		"name", hook.Name,
		"timeout", timeout,
		"statusMessage", hook.Status,
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	argv := kit.InShell(kit.SystemShell(h), handler, "command")
	argv[len(argv)-1] = kit.Expand(h, argv[len(argv)-1])
	return argv, kit.ShellCall(h, "PreToolUse", "run_shell_command", command)
}
