// Package geminicli is the plugin for Gemini CLI.
package geminicli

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
		ID: "gemini-cli", Name: "Gemini CLI", Transport: "gemini_cli",
		NextStep: "restart Gemini CLI: a running session does not load the hook, and can overwrite it",
	}
}

func userDir(h agents.Host) string {
	return filepath.Join(cmp.Or(kit.EnvPath(h, "GEMINI_CLI_HOME"), h.Home), ".gemini")
}

func (plugin) Variables() []string { return []string{"GEMINI_CLI_HOME"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "gemini") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "settings.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".gemini", "settings.json"), true
	case agents.Managed:
		if moved := kit.EnvPath(h, "GEMINI_CLI_SYSTEM_SETTINGS_PATH"); moved != "" && h.Root == "" {
			return moved, true
		}
		dir := kit.System(h, "/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli")
		return filepath.Join(dir, "settings.json"), true
	}
	return "", false
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Grouped:        true,
		Comments:       true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Millisecond,
		DefaultTimeout: time.Minute,
		Known:          events,
		Events: map[agents.Event][]string{
			agents.BeforeTool:   {"BeforeTool"},
			agents.AfterTool:    {"AfterTool"},
			agents.PromptSubmit: {"BeforeAgent"},
			agents.SessionStart: {"SessionStart"},
			agents.SessionEnd:   {"SessionEnd"},
			agents.Stop:         {"AfterAgent"},
		},
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "^(run_shell_command|write_file|replace|read_file|read_many_files|web_fetch|mcp_.*|grep_search|search_file_content)$",
		agents.ShellTools:   "^run_shell_command$",
		agents.ReadTools:    "^(read_file|read_many_files)$",
		agents.EditTools:    "^(write_file|replace)$",
		agents.MCPTools:     "^mcp_.*$",
	})
	// A missing program exits 127, which blocks the call; status 1 is only a warning.
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.QuoteUnexpanded(h))+kit.When(kit.MayBeMissing(hook), " || exit 1"),
		"name", hook.Name,
		"timeout", kit.Ceil(hook.Timeout, time.Millisecond),
		"description", hook.Description,
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	argv := kit.InShell(kit.SystemShell(h), handler, "command")
	argv[len(argv)-1] = kit.Expand(h, argv[len(argv)-1])
	argv[len(argv)-1] += kit.When(h.OS == "windows", "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }")
	return argv, kit.ShellCall(h, "BeforeTool", "run_shell_command", command)
}
