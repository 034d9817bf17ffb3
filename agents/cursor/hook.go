package cursor

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	// The hook of a user's file starts in ~/.cursor, so its own folder says nothing.
	roots := append(f.Strings("workspace_roots"), h.Env("CURSOR_PROJECT_DIR"))
	use := kit.Use{Input: f, Call: agents.Call{
		SessionID: f.String("conversation_id", "session_id"),
		CallID:    f.String("tool_use_id"),
		Cwd:       within(within("", roots[0]), f.String("cwd")),
	}}
	switch f.String("hook_event_name") {
	case "beforeShellExecution":
		use.Tool = "Shell"
	case "beforeReadFile", "beforeTabFileRead":
		use.Tool = "Read"
	case "beforeMCPExecution":
		// Here "command" is the server's launch line, and not a shell call.
		name := f.Required("tool_name")
		use.Tool, use.Input = "MCP:"+name, f.Object("tool_input")
		return use, kit.MCP(mcpServer(f, h, roots), name)
	case "preToolUse", "PreToolUse", "":
		use.Tool, use.Input = f.Required("tool_name"), f.Object("tool_input")
	}
	if use.Tool == "Shell" {
		if f.Has("tool_input") {
			use.Cwd = within(use.Cwd, cmp.Or(use.Input.String("cwd"), use.Input.String("working_directory")))
		}
		use.Workspace = rootOf(roots, use.Cwd)
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command")
	}
	if f.IsString("tool_input") {
		use.Text = f.String("tool_input")
	}
	for _, key := range []string{"file_path", "path"} {
		if !use.Input.IsString(key) {
			continue
		}
		// A relative path must go on starting where Cursor starts it.
		if named := use.Input.String(key); use.Abs(named) == kit.Abs("", named) && f.String("cwd") == "" {
			use.Cwd = rootOf(roots, named)
		}
	}
	return use, tool(use)
}

// rootOf returns the root of a workspace that a path lies in, or else its first.
func rootOf(roots []string, path string) string {
	for _, root := range roots {
		if root = within("", root); root != "" && strings.HasPrefix(within("", path)+"/", strings.TrimSuffix(root, "/")+"/") {
			return root
		}
	}
	return within("", roots[0])
}

func tool(use kit.Use) kit.Tool {
	switch use.Tool {
	case "Read":
		return kit.File(engine.ActionRead, "file_path", "path")
	case "Grep":
		return kit.Search("glob", "file_path", "path")
	case "Write", "StrReplace", "Edit":
		if use.Input.Has("old_string", "edits") {
			return kit.Writes(kit.Replacement, "file_path", "path")
		}
		return kit.Writes(kit.Content("content", "contents"), "file_path", "path")
	case "ApplyPatch":
		if use.Input.Has("file_path", "path") {
			return kit.File(engine.ActionWrite, "file_path", "path")
		}
		return kit.Patch("patch", "input", "command")
	case "Delete":
		tool := kit.File(engine.ActionDelete, "file_path", "path")
		tool.Edits = func(u kit.Use) []agents.Edit { return []agents.Edit{{Path: u.Path("file_path", "path"), Delete: true}} }
		return tool
	case "WebFetch":
		return kit.Fetch("url")
	}
	if name, ok := strings.CutPrefix(use.Tool, "MCP:"); ok {
		return kit.MCP("", name)
	}
	return kit.Tool{}
}

// within returns the folder dir as seen from base, or base when dir is empty.
func within(base, dir string) string {
	if dir == "" {
		return base
	}
	if len(dir) > 2 && dir[0] == '/' && dir[2] == ':' {
		dir = dir[1:] + "/" // as in /c:/Users
	}
	return kit.Abs(base, dir)
}

// mcpServer returns the server's name. Older builds send only its launch line or address.
func mcpServer(f agents.Fields, h agents.Host, roots []string) string {
	if name := f.String("mcp_server_name"); name != "" {
		return name
	}
	var files []string
	for _, root := range append(roots, h.Home) {
		if root != "" {
			files = append(files, filepath.Join(within("", root), ".cursor", "mcp.json"))
		}
	}
	given := f.String("url", "mcp_server_url", "command")
	return kit.FindServer(func(name string, server gjson.Result) bool {
		words := append([]string{server.Get("command").Str}, kit.Texts(server.Get("args"))...)
		return given != "" && (given == strings.Join(words, " ") || given == name || given == server.Get("url").Str)
	}, files...)
}

func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	return f.Has("cursor_version", "workspace_roots") || f.String("hook_event_name") == "preToolUse" || f.String("tool_name") == "Shell"
}

// Reply always prints an object: Cursor can take silence for a failure. Its
// "allow" does not skip Cursor's own prompt.
func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply {
	if o.Block {
		return kit.Print("permission", "deny", "user_message", kit.Reason(o), "agent_message", kit.Reason(o))
	}
	reply := kit.Print("permission", "allow")
	reply.Stderr = kit.Pass(o).Stderr
	return reply
}

func (p plugin) GuardReply(payload agents.Payload, o agents.Outcome) agents.Reply {
	if reason := kit.Reason(o); o.Block {
		return kit.Print("permission", "deny", "reason", reason, "user_message", reason, "agent_message", reason)
	}
	return p.Reply(payload, o)
}
