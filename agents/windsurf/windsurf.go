// Package windsurf is the plugin for Windsurf's Cascade, which Devin has replaced.
package windsurf

import (
	"fmt"
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{ID: "windsurf", Name: "Windsurf", Transport: "windsurf"}
}

func userDir(h agents.Host) string { return filepath.Join(h.Home, ".codeium", "windsurf") }

func (plugin) Variables() []string { return []string{"DEVIN_PROJECT_DIR"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "windsurf") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "hooks.json"), true
	case agents.Project:
		return preferred(filepath.Join(h.Dir, ".devin"), filepath.Join(h.Dir, ".windsurf")), true
	case agents.Managed:
		return preferred(
			kit.System(h, "/etc/devin", "/Library/Application Support/Devin", "C:/ProgramData/Devin"),
			kit.System(h, "/etc/windsurf", "/Library/Application Support/Windsurf", "C:/ProgramData/Windsurf"),
		), true
	}
	return "", false
}

// preferred returns the file in the newer folder if that defines a hook, since
// the older one is then ignored.
func preferred(newer, older string) string {
	if file := filepath.Join(newer, "hooks.json"); kit.HasHooks(file) {
		return file
	}
	return filepath.Join(older, "hooks.json")
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		CommandKeys: []string{"command", "powershell"},
		Events: map[agents.Event][]string{
			agents.BeforeTool:   {"pre_run_command", "pre_read_code", "pre_write_code", "pre_mcp_tool_use"},
			agents.AfterTool:    {"post_run_command", "post_read_code", "post_write_code", "post_mcp_tool_use"},
			agents.PromptSubmit: {"pre_user_prompt"},
			agents.Stop:         {"post_cascade_response"},
		},
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := p.slots(hook)
	// A block is exit status 2, which PowerShell would turn into 1.
	powerShell := kit.Line(h, hook, kit.QuotePowerShell) + kit.When(hook.Command == "", agents.KeepStatus)
	return kit.Entries(slots, err, kit.Object(
		"command", kit.Line(h, hook, kit.QuotePOSIX),
		"powershell", kit.When(h.OS == "windows" && hook.Scope != agents.Project, powerShell),
		"show_output", true,
	))
}

// slots selects tools by event, as Cascade has no matchers.
func (p plugin) slots(hook agents.Hook) ([]kit.Slot, error) {
	if !kit.IsToolEvent(hook.Event) {
		return kit.Slots(p, hook, nil)
	}
	var slots []kit.Slot
	for i, tools := range []agents.Tools{agents.ShellTools, agents.ReadTools, agents.EditTools, agents.MCPTools} {
		if hook.Tools == tools || hook.Tools == agents.AllTools || hook.Tools == agents.CheckedTools {
			slots = append(slots, kit.Slot{Event: p.Layout().Events[hook.Event][i]})
		}
	}
	if slots == nil {
		return nil, fmt.Errorf("%s cannot select %s tools", p.Info().Name, hook.Tools)
	}
	return slots, kit.Validate(hook)
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	shell := kit.SystemShell(h)
	return kit.InShell(shell, handler, shell, "command"), kit.Object(
		"agent_action_name", "pre_run_command", "trajectory_id", kit.CanarySession,
		"tool_info", kit.Object("command_line", command, "cwd", h.Dir),
	)
}
