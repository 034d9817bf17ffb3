package devin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

// projectVariable stands in for the working directory, which the payload lacks.
const projectVariable = "DEVIN_PROJECT_DIR"

// Recognises looks for Claude Code's payload without the fields that Claude
// Code always sends. The variable alone proves nothing, as it can be inherited.
func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	if f.String("hook_event_name") != "PreToolUse" || f.Has("transcript_path", "permission_mode", "timestamp") {
		return false
	}
	name := f.String("tool_name")
	if slices.Contains([]string{"exec", "read", "edit", "write", "grep", "glob", "webfetch"}, name) {
		return true
	}
	// Claude Code's own tools start with a capital.
	return name >= "a" && !f.Has("cwd") && (f.Has("prompt_id") || p.Host.Env(projectVariable) != "")
}

// Decode reads Devin's payloads, also for Windsurf's plugin.
func Decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, "PreToolUse")
	if !ok {
		return use, kit.Tool{}
	}
	use.Cwd = cmp.Or(use.Cwd, h.Env(projectVariable))
	switch use.Tool {
	case "exec":
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command", "workdir")
	case "read":
		return use, kit.File(engine.ActionRead, "file_path", "path")
	case "grep":
		return use, kit.Search("glob", "path")
	case "write":
		return use, kit.Writes(kit.Content("content"), "file_path", "path")
	case "edit":
		return use, kit.Writes(kit.Replacement, "file_path", "path")
	case "webfetch":
		return use, kit.Fetch("url")
	}
	if name, ok := strings.CutPrefix(use.Tool, "mcp__"); ok {
		return use, kit.SplitMCP(name, "__")
	}
	return use, kit.Tool{}
}

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.StatusReply(o) }
