// Package copilot is the plugin for GitHub Copilot CLI, and for VS Code, which
// reads the same files.
package copilot

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{ID: "copilot", Name: "Copilot CLI", Transport: "copilot_cli"}
}

func (plugin) RunsHooksOf() []string { return []string{"claude-code"} }

func userDir(h agents.Host) string { return kit.UserDir(h, "COPILOT_HOME", ".copilot") }

func policyDir(h agents.Host) string {
	return kit.System(h, "/etc/github-copilot/policy.d", "/etc/github-copilot/policy.d", "C:/ProgramData/GitHub/Copilot/policy.d")
}

func (plugin) Variables() []string { return []string{"COPILOT_HOME"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "copilot") }

// File returns a file of our own: Copilot loads every one in the folder.
func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "hooks", "vanzik.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".github", "hooks", "vanzik.json"), true
	case agents.Managed:
		return filepath.Join(policyDir(h), "vanzik.json"), true
	}
	return "", false
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		ReadsGroups:    true,
		Versioned:      true,
		CommandKeys:    []string{"bash", "powershell", "command"},
		TimeoutKey:     "timeoutSec",
		TimeoutUnit:    time.Second,
		TimeoutAlias:   "timeout",
		DefaultTimeout: 30 * time.Second,
		Known:          "errorOccurred notification permissionRequest postToolUseFailure preCompact subagentStart subagentStop",
		Events: map[agents.Event][]string{
			agents.BeforeTool:   {"preToolUse", "PreToolUse"},
			agents.AfterTool:    {"postToolUse", "PostToolUse"},
			agents.PromptSubmit: {"userPromptSubmitted", "UserPromptSubmit"},
			agents.SessionStart: {"sessionStart", "SessionStart"},
			agents.SessionEnd:   {"sessionEnd", "SessionEnd"},
			agents.Stop:         {"agentStop", "Stop"},
		},
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "",
		agents.ShellTools:   "bash|powershell",
		agents.ReadTools:    "view",
		agents.EditTools:    "create|edit|apply_patch|str_replace_editor",
		agents.MCPTools:     ".+-.+", // only these have a hyphen, after their server's name
	})
	if err != nil {
		return nil, err
	}
	// Any failure of a hook blocks the call, so there is no field that asks for it.
	return []agents.Entry{{Event: slots[0].Event, Handler: kit.Object(
		"type", "command",
		"bash", kit.Line(h, hook, kit.QuotePOSIX)+kit.When(kit.MayBeMissing(hook), " || exit 0"),
		"powershell", kit.Line(h, hook, kit.OnWindows(h, kit.QuotePowerShell)),
		"timeoutSec", kit.Ceil(hook.Timeout, time.Second),
		"matcher", slots[0].Matcher,
	)}}, nil
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	shell := kit.SystemShell(h)
	return kit.Direct(handler, "exec", kit.InShell(shell, handler, shell, "command")), kit.Object(
		"sessionId", kit.CanarySession, "cwd", h.Dir, "toolName", "bash", "toolArgs", kit.Object("command", command),
	)
}

func (p plugin) OtherFiles(h agents.Host, scope agents.Scope) []string {
	main, _ := p.File(h, scope)
	files := slices.DeleteFunc(kit.JSONFiles(filepath.Dir(main)), func(file string) bool { return file == main })
	switch scope {
	case agents.User:
		return append(files, filepath.Join(userDir(h), "settings.json"))
	case agents.Project:
		return append(files, filepath.Join(h.Dir, ".github", "copilot", "settings.json"))
	}
	return files
}
