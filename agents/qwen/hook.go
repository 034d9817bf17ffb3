package qwen

import (
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

// decode needs no case for tool_call, through which the model reaches the tools
// that are loaded on demand: hooks are told the tool behind it. Paths arrive
// without the backslashes that Qwen Code drops.
func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, "PreToolUse")
	if !ok {
		return use, kit.Tool{}
	}
	switch use.Tool {
	case "run_shell_command", "monitor":
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command", "directory")
	case "read_file":
		return use, kit.Reads("file_path", "call read_file with offset (the first line, counted from 0) and limit (the number of lines)", lines)
	case "zoom_image", "display_image":
		return use, kit.File(engine.ActionRead, "file_path")
	case "artifact":
		return use, kit.Uploads("file_path")
	case "grep_search":
		return use, kit.Search("glob", "path")
	case "write_file":
		return use, kit.Writes(kit.Content("content"), "file_path")
	case "edit":
		return use, kit.Writes(kit.Replacement, "file_path")
	case "notebook_edit":
		return use, kit.File(engine.ActionWrite, "notebook_path")
	case "web_fetch":
		return use, kit.Fetch("url")
	}
	if name, ok := strings.CutPrefix(use.Tool, "mcp__"); ok {
		return use, kit.SplitMCP(name, "__")
	}
	return use, kit.Tool{}
}

// lines reads an offset that counts from 0.
func lines(in agents.Fields) (first, last int) {
	skipped, limit := max(in.Int("offset"), 0), in.Int("limit")
	if skipped > 0 {
		first = skipped + 1
	}
	if limit > 0 {
		last = skipped + limit
	}
	return first, last
}

func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	return f.String("hook_event_name") == "PreToolUse" && f.Has("timestamp") && f.Has("permission_mode") && f.Has("tool_call_id")
}

func (p plugin) Read(payload agents.Payload) (agents.Read, error) { return p.ReadOf(payload) }

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.PermissionReply(o) }
