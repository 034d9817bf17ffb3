package opencode

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

// ownTools are OpenCode's unchecked tools whose names look like an MCP server's.
const ownTools = "plan_enter plan_exit list_mcp_resources list_mcp_resource_templates read_mcp_resource"

// decode reads the payloads of bridge.js. Version 2 has other names for two
// tools, and "path" in place of "filePath".
func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, "PreToolUse")
	if !ok {
		return use, kit.Tool{}
	}
	use.PlainTilde = true
	path := "filePath"
	if !use.Input.Has(path) && use.Input.Has("path") {
		path = "path"
	}
	switch use.Tool {
	case "bash", "shell":
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command", "workdir")
	case "read":
		return use, kit.Reads(path, "call read with offset (the first line) and limit (the number of lines)", kit.OffsetAndLimit)
	case "grep":
		return use, kit.Search("include", "path")
	case "write":
		return use, kit.Writes(kit.Content("content"), path)
	case "edit":
		return use, kit.Writes(kit.Replacement, path)
	case "apply_patch", "patch":
		return use, kit.Patch("patchText")
	case "webfetch":
		return use, kit.Fetch("url")
	}
	if name, ok := strings.CutPrefix(use.Tool, "mcp__"); ok {
		return use, kit.ServersTool(f.Object("mcp_server").String("name"), name)
	}
	// The bridge does not know a server that was added while OpenCode ran.
	if strings.Contains(use.Tool, "_") && !slices.Contains(strings.Fields(ownTools), use.Tool) {
		return use, kit.SplitMCP(use.Tool, "_")
	}
	return use, kit.Tool{}
}

func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	return f.String("hook_event_name") == "PreToolUse" && strings.HasPrefix(f.String("session_id"), "ses_")
}

func (p plugin) Read(payload agents.Payload) (agents.Read, error) { return p.ReadOf(payload) }

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.PermissionReply(o) }
