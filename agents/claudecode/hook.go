package claudecode

import (
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

func decode(f agents.Fields, _ agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, "PreToolUse")
	if !ok {
		return use, kit.Tool{}
	}
	return kit.AsSubagent(f, use), tool(use.Tool, f.Object("mcp_server").String("name"))
}

func tool(name, mcpServer string) kit.Tool {
	switch name {
	case "Bash":
		return kit.Shell("", "command")
	case "PowerShell":
		return kit.Shell(engine.ShellPowerShell, "command")
	case "Monitor":
		return kit.Tool{Checks: monitor}
	case "Read":
		return kit.Reads("file_path", "call Read with offset (the first line) and limit (the number of lines)", kit.OffsetAndLimit)
	case "Grep":
		return kit.Search("glob", "path")
	case "Write":
		return kit.Writes(kit.Content("content"), "file_path")
	case "Edit", "MultiEdit":
		return kit.Writes(kit.Replacement, "file_path")
	case "NotebookEdit":
		return kit.File(engine.ActionWrite, "notebook_path", "file_path")
	case "WebFetch":
		return kit.Fetch("url")
	case "Artifact":
		return kit.Uploads("file_path", "file_paths")
	case "Projects":
		return kit.Uploads("local_path")
	}
	name, isMCP := strings.CutPrefix(name, "mcp__")
	if !isMCP {
		return kit.Tool{}
	}
	return kit.ServersTool(mcpServer, name)
}

// monitor checks the tool that watches a command's output or a WebSocket.
func monitor(u kit.Use) []engine.Request {
	url := u.Input.Object("ws").String("url")
	if url == "" {
		return []engine.Request{u.Shell("", u.Input.Required("command"), "")}
	}
	checks := kit.Network(url)
	if command := u.Input.String("command"); command != "" {
		checks = append(checks, u.Shell("", command, ""))
	}
	return checks
}

func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	return f.String("hook_event_name") == "PreToolUse" && f.Has("permission_mode") && f.String("transcript_path") != "" && !f.Has("turn_id")
}

func (p plugin) Read(payload agents.Payload) (agents.Read, error) { return p.ReadOf(payload) }

func (plugin) ModelChecks(name string, input []byte, cwd string) ([]engine.Request, bool, error) {
	return kit.ModelChecks(tool(name, ""), name, input, cwd)
}

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.PermissionReply(o) }

func (plugin) GuardReply(_ agents.Payload, o agents.Outcome) agents.Reply {
	if o.Block {
		return kit.Print("decision", "block", "reason", kit.Reason(o))
	}
	return kit.PassWithMessage(o)
}

// Ask is offered in the modes in which "ask" was seen to stop the call: with a
// prompt at a terminal, and with a refusal when there is none.
func (plugin) Ask(p agents.Payload, reason string) (agents.Reply, bool) {
	f := p.Fields()
	switch f.String("permission_mode") {
	case "default", "acceptEdits", "auto", "dontAsk", "bypassPermissions":
		return kit.Print("hookSpecificOutput", kit.Permission("ask", reason)), f.Err() == nil
	}
	return agents.Reply{}, false
}
