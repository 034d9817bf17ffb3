package windsurf

import (
	"cmp"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/devin"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

// decode also reads Devin's payloads, since Devin can be connected by this hook.
func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	if !f.Has("agent_action_name") && f.Has("tool_name") {
		return devin.Decode(f, h)
	}
	in := f.Object("tool_info")
	cwd := cmp.Or(in.String("cwd"), h.Dir) // Only a command has a folder. The hook starts in the workspace's root.
	use := kit.Use{Input: in, Call: agents.Call{Tool: f.Required("agent_action_name"), SessionID: f.String("trajectory_id"), Cwd: cwd}}
	switch use.Tool {
	case "pre_run_command":
		use.Tool = "run_command"
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command_line")
	case "pre_read_code":
		use.Tool = "read_code"
		return use, kit.File(engine.ActionRead, "file_path")
	case "pre_write_code":
		use.Tool = "write_code"
		return use, kit.Writes(kit.Replacement, "file_path")
	case "pre_mcp_tool_use":
		use.Tool, use.Input = "mcp_tool_use", in.Object("mcp_tool_arguments")
		return use, kit.MCP(in.String("mcp_server_name"), in.Required("mcp_tool_name"))
	}
	return use, kit.Tool{}
}

func (plugin) Recognises(p agents.Payload) bool { return p.Fields().Has("agent_action_name") }

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.StatusReply(o) }

func (plugin) Successor() agents.Agent { return devin.New() }
