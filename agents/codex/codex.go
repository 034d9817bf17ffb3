// Package codex is the plugin for Codex CLI.
package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const defaultTimeout = 10 * time.Minute

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{
		ID: "codex", Name: "Codex", Transport: "codex_cli",
		NextStep:   "type /hooks in Codex and trust the hook",
		NeedsTrust: true,
	}
}

func userDir(h agents.Host) string { return kit.UserDir(h, "CODEX_HOME", ".codex") }

func systemDir(h agents.Host) string {
	return kit.System(h, "/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex")
}

func (plugin) Variables() []string { return []string{"CODEX_HOME"} }

func (plugin) Detect(h agents.Host) bool { return kit.Installed(h, userDir(h), "codex") }

func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "hooks.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".codex", "hooks.json"), true
	case agents.Managed:
		return filepath.Join(systemDir(h), "hooks.json"), true
	}
	return "", false
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Grouped:        true,
		KeepPositions:  true,
		CommandKeys:    []string{"command", "commandWindows"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Second,
		DefaultTimeout: defaultTimeout,
		Known:          events,
		Events:         kit.ClaudeEvents(),
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	// No tool of Codex reads text files: that goes through the shell.
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "Bash|apply_patch|mcp__.*|view_image",
		agents.ShellTools:   "Bash",
		agents.ReadTools:    "view_image",
		agents.EditTools:    "apply_patch",
		agents.MCPTools:     "mcp__.*",
	})
	// Hooks run in the session's shell, which on Windows is usually PowerShell.
	// A fractional timeout makes Codex drop the file.
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.OnWindows(h, kit.QuoteUnsure)),
		"timeout", kit.Ceil(hook.Timeout, time.Second),
		"statusMessage", hook.Status,
		"onFailure", kit.When(hook.FailClosed && blocksOnFailure(h, hook), "block"),
	))
}

// blocksOnFailure reports whether a fail-closed entry gets the key onFailure. An
// older Codex leaves it out of the trust hash, so an upgrade would void the trust.
//
// A committed entry must not change with each teammate's version, nor any entry
// where there is no Codex to ask, as in CI: those stay as they are.
func blocksOnFailure(h agents.Host, hook agents.Hook) bool {
	before := gjson.ParseBytes(hook.Replaces)
	settled := strings.HasSuffix(before.Get("command").Str, " "+strings.Join(hook.Args, " "))
	if !settled || hook.Scope != agents.Project {
		if version := installedVersion(h); version != nil {
			return hasOnFailure(version)
		}
	}
	return before.Get("onFailure").Str == "block"
}

func hasOnFailure(version []int) bool { return slices.Compare(version, []int{0, 177, 3}) >= 0 }

// installedVersion reads an answer such as "codex-cli 0.177.3". It is nil when there is none.
func installedVersion(h agents.Host) []int {
	if h.Version == nil {
		return nil
	}
	for word := range strings.FieldsSeq(h.Version("codex")) {
		v := make([]int, 3)
		if _, err := fmt.Sscanf(strings.TrimPrefix(word, "v"), "%d.%d.%d", &v[0], &v[1], &v[2]); err == nil {
			return v
		}
	}
	return nil
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	return kit.InShell(kit.SystemShell(h), handler, "command"), kit.ShellCall(h, "PreToolUse", "Bash", command, "permission_mode", "default")
}

func (p plugin) OtherFiles(h agents.Host, scope agents.Scope) []string {
	main, _ := p.File(h, scope)
	dir := filepath.Dir(main)
	files := []string{filepath.Join(dir, "config.toml")}
	if scope == agents.Managed {
		files = append(files, filepath.Join(dir, "requirements.toml"), filepath.Join(dir, "managed_config.toml"))
	}
	return files
}

// Requirement outweighs `[features] hooks = false` in any config.toml, which switches off managed hooks too.
func (plugin) Requirement(h agents.Host) (file, table, key string) {
	return filepath.Join(systemDir(h), "requirements.toml"), "features", "hooks"
}
