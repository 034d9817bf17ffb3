// Package cursor is the plugin for Cursor's editor and command line.
package cursor

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{ID: "cursor", Name: "Cursor", Transport: "cursor"}
}

func (plugin) RunsHooksOf() []string { return []string{"claude-code"} }

func (plugin) Variables() []string { return []string{"CURSOR_PROJECT_DIR"} }

func (plugin) Detect(h agents.Host) bool {
	return kit.Installed(h, filepath.Join(h.Home, ".cursor"), "cursor", "cursor-agent")
}

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(h.Home, ".cursor", "hooks.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".cursor", "hooks.json"), true
	case agents.Managed:
		return filepath.Join(kit.System(h, "/etc/cursor", "/Library/Application Support/Cursor", "C:/ProgramData/Cursor"), "hooks.json"), true
	}
	return "", false
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Versioned:      true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Second,
		DefaultTimeout: time.Minute,
		Known:          events,
		Events: map[agents.Event][]string{
			agents.BeforeTool:   {"preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile"},
			agents.AfterTool:    {"postToolUse", "afterShellExecution", "afterMCPExecution", "afterFileEdit"},
			agents.PromptSubmit: {"beforeSubmitPrompt"},
			agents.SessionStart: {"sessionStart"},
			agents.SessionEnd:   {"sessionEnd"},
			agents.Stop:         {"stop"},
		},
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := p.slots(hook)
	if err != nil {
		return nil, err
	}
	var entries []agents.Entry
	for _, slot := range slots {
		entries = append(entries, agents.Entry{Event: slot.Event, Handler: kit.Object(
			"command", kit.Line(h, hook, kit.OnWindows(h, kit.QuoteUnsure)),
			"timeout", hook.Timeout.Seconds(),
			"matcher", slot.Matcher,
			"failClosed", hook.FailClosed,
		)})
	}
	return entries, nil
}

// slots prefers Cursor's events for one kind of tool, which tell more than the
// general ones: only beforeMCPExecution names the server.
func (p plugin) slots(hook agents.Hook) ([]kit.Slot, error) {
	if !kit.IsToolEvent(hook.Event) || hook.Tools == agents.AllTools {
		return kit.Slots(p, hook, nil)
	}
	shell, mcp := kit.Slot{Event: "beforeShellExecution"}, kit.Slot{Event: "beforeMCPExecution"}
	read, edit := kit.Slot{Event: "beforeReadFile"}, kit.Slot{Event: "preToolUse", Matcher: "Write|Delete"}
	if hook.Event == agents.AfterTool {
		shell, mcp = kit.Slot{Event: "afterShellExecution"}, kit.Slot{Event: "afterMCPExecution"}
		read, edit = kit.Slot{Event: "postToolUse", Matcher: "^Read$"}, kit.Slot{Event: "afterFileEdit"}
	}
	slots, ok := map[agents.Tools][]kit.Slot{
		agents.CheckedTools: {shell, mcp, read, edit},
		agents.ShellTools:   {shell},
		agents.MCPTools:     {mcp},
		agents.ReadTools:    {read},
		agents.EditTools:    {edit},
	}[hook.Tools]
	if !ok {
		return nil, fmt.Errorf("%s cannot select %s tools", p.Info().Name, hook.Tools)
	}
	return slots, kit.Validate(hook)
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	return kit.InShell(kit.SystemShell(h), handler, "command"), kit.Object(
		"conversation_id", kit.CanarySession, "cursor_version", "0", "hook_event_name", "beforeShellExecution",
		"command", command, "cwd", h.Dir,
	)
}
