package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

// decode reads both payloads: the spelling of the event in the settings picks
// one. Each tool has a name in either, but the same arguments.
func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use := kit.Use{Call: agents.Call{SessionID: f.String("sessionId", "session_id"), CallID: f.String("tool_use_id"), Cwd: f.String("cwd")}}
	if !strings.EqualFold(cmp.Or(f.String("hook_event_name", "hookEventName"), "PreToolUse"), "PreToolUse") || f.Has("toolResult") {
		return use, kit.Tool{}
	}
	use.Tool, use.Input = f.Required("toolName", "tool_name"), f.Object("toolArgs", "tool_input")
	if f.IsString("toolArgs", "tool_input") {
		use.Text = f.String("toolArgs", "tool_input")
	}
	return use, tool(use, h)
}

func tool(use kit.Use, h agents.Host) kit.Tool {
	switch use.Tool {
	case "powershell":
		return shell(engine.ShellPowerShell)
	case "bash":
		return shell("")
	case "Bash", "run_in_terminal", "runTerminalCommand":
		return shell(kit.HostShell(h, use.Cwd))
	case "view", "Read":
		return view()
	case "grep", "rg", "Grep":
		return kit.Search("glob", "paths", "path")
	case "create", "Write", "create_file":
		return kit.Writes(kit.Content("file_text", "content"), "path", "file_path", "filePath")
	case "apply_patch":
		return kit.Patch("input", "patch")
	case "edit", "Edit", "str_replace_editor", "replace_string_in_file":
		return editor(use.Input)
	case "web_fetch", "WebFetch":
		return kit.Fetch("url")
	}
	if own := vsCodeTool(use, h); own.Checks != nil {
		return own
	}
	if name, ok := strings.CutPrefix(use.Tool, "mcp_"); ok && use.CallID != "" {
		return kit.SplitMCP(name, "_") // only VS Code names them so, and only it sends a call id
	}
	if strings.Contains(use.Tool, "-") {
		return mcp(use, h)
	}
	return kit.Tool{}
}

func shell(dialect string) kit.Tool {
	return kit.Tool{Checks: func(u kit.Use) []engine.Request {
		if u.Text == "" || u.Input.Has("command") {
			u.Text = u.Input.Required("command")
		}
		return []engine.Request{u.Shell(dialect, u.Text, "")}
	}}
}

func view() kit.Tool {
	return kit.Reads("path", "call view with view_range: [first line, last line]", func(in agents.Fields) (int, int) {
		lines := append(in.Ints("view_range"), 0, 0)
		return lines[0], lines[1]
	})
}

// editor tells apart the tools that hooks know as Edit.
func editor(in agents.Fields) kit.Tool {
	keys := []string{"path", "file_path", "filePath"}
	switch {
	case !in.Has(keys...):
		return kit.Patch("input", "patch")
	case in.String("command") == "view":
		return view()
	case in.Has("file_text"):
		return kit.Writes(kit.Content("file_text"), keys...)
	}
	return kit.Writes(kit.Replacement, keys...)
}

// mcp splits <server>-<tool>. Both may hold hyphens, so it goes by the servers that are configured.
func mcp(use kit.Use, h agents.Host) kit.Tool {
	const builtIn = "github-mcp-server"
	files := []string{filepath.Join(userDir(h), "mcp-config.json")}
	for _, dir := range upToRepo(use.Cwd) {
		files = append(files, filepath.Join(dir, ".mcp.json"), filepath.Join(dir, ".github", "mcp.json"))
	}
	server := cmp.Or(kit.FindServer(func(name string, _ gjson.Result) bool { return strings.HasPrefix(use.Tool, name+"-") }, files...), builtIn)
	if name, ok := strings.CutPrefix(use.Tool, server+"-"); ok {
		return kit.MCP(server, name)
	}
	// A tool that joins its words with "_" has no hyphens of its own.
	if at := strings.LastIndex(use.Tool, "-"); strings.Contains(use.Tool[at:], "_") {
		return kit.MCP(use.Tool[:at], use.Tool[at+1:])
	}
	return kit.SplitMCP(use.Tool, "-")
}

// upToRepo returns dir and the folders above it, as far as the root of its git
// repository. Outside one it returns dir alone.
func upToRepo(dir string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	var dirs []string
	for at := filepath.Clean(dir); ; at = filepath.Dir(at) {
		dirs = append(dirs, at)
		if kit.Exists(filepath.Join(at, ".git")) {
			return dirs
		}
		if at == filepath.Dir(at) {
			return dirs[:1]
		}
	}
}

// Recognises goes by the payload alone, since COPILOT_CLI can be inherited.
func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	return f.Has("toolName", "hookEventName") ||
		f.String("hook_event_name") == "PreToolUse" && f.Has("timestamp") && !f.Has("permission_mode")
}

func (p plugin) Read(payload agents.Payload) (agents.Read, error) { return p.ReadOf(payload) }

// Reply denies in two shapes at once: the command line needs the flat one, and VS Code the nested one.
func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply {
	if reason := kit.Reason(o); o.Block {
		return kit.Print("permissionDecision", "deny", "permissionDecisionReason", reason, "hookSpecificOutput", kit.Permission("deny", reason))
	}
	return kit.Pass(o)
}

// Announce is for the command line alone: VS Code reads the whole output as one object.
func (plugin) Announce(p agents.Payload, message string) []byte {
	if !p.Fields().Has("toolName") {
		return nil
	}
	return kit.Print("type", "progress", "message", message).Stdout
}

func (plugin) PassWithNote(_ agents.Payload, note string) agents.Reply {
	return kit.Print("additionalContext", note, "hookSpecificOutput", kit.Object("hookEventName", "PreToolUse", "additionalContext", note))
}
