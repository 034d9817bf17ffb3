// Package kit holds the parts that plugins are built from.
package kit

import (
	"cmp"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

// Use is one use of a tool, taken out of a payload.
type Use struct {
	agents.Call
	// Input is the tool's arguments.
	Input agents.Fields
	// Text is the input of a tool that takes plain text.
	Text string
	// PlainTilde is true for an agent to which a leading "~" is an ordinary character.
	PlainTilde bool
}

// Tool says what one of an agent's tools does. The zero Tool is not checked.
// A fault in the input is left in [Use.Input].
type Tool struct {
	Checks func(Use) []engine.Request
	Edits  func(Use) []agents.Edit
	Read   func(Use) agents.Read
}

// Decoder is a plugin's reading of payloads: it finds the use, and its tool.
// Embedding one provides Translate and Edits.
type Decoder func(f agents.Fields, h agents.Host) (Use, Tool)

// Translate implements [agents.Agent].
func (d Decoder) Translate(p agents.Payload) (agents.Call, error) {
	f := p.Fields()
	use, tool := d(f, p.Host)
	if tool.Checks != nil {
		use.Checks = tool.Checks(use)
	}
	if f.Err() != nil {
		use.Checks = nil
	}
	return use.Call, f.Err()
}

// Edits implements [agents.Editor].
func (d Decoder) Edits(p agents.Payload) (edits []agents.Edit, err error) {
	f := p.Fields()
	if use, tool := d(f, p.Host); tool.Edits != nil {
		edits = tool.Edits(use)
	}
	return edits, f.Err()
}

// ReadOf returns what a call reads, for the plugins that implement [agents.Reader].
func (d Decoder) ReadOf(p agents.Payload) (read agents.Read, err error) {
	f := p.Fields()
	if use, tool := d(f, p.Host); tool.Read != nil {
		read = tool.Read(use)
	}
	return read, f.Err()
}

// Envelope reads the payload that Claude Code introduced and others copied. It
// returns false for an event other than the named one, which comes before a tool runs.
func Envelope(f agents.Fields, event string) (Use, bool) {
	use := Use{Call: agents.Call{SessionID: f.String("session_id"), CallID: f.String("tool_use_id"), Cwd: f.String("cwd")}}
	use.Tool, use.Input = f.String("tool_name"), f.Object("tool_input")
	if cmp.Or(f.String("hook_event_name"), event) != event {
		return use, false
	}
	f.Required("tool_name")
	return use, true
}

// ModelChecks implements [agents.ModelTools], given the tool that the model named.
func ModelChecks(tool Tool, name string, input []byte, cwd string) ([]engine.Request, bool, error) {
	if tool.Checks == nil {
		return nil, false, nil
	}
	// Input that is no JSON object is free-form text, and has no fields.
	p, err := agents.NewPayload(input, agents.Host{})
	use := Use{Call: agents.Call{Tool: name, Cwd: cwd}, Input: p.Fields()}
	if err != nil {
		use.Text = string(input)
	}
	checks := tool.Checks(use)
	if err := use.Input.Err(); err != nil {
		return nil, true, err
	}
	return checks, true, nil
}

// Shell is a tool that runs the command under key, in the folder under one of
// dirKeys if it has any. The dialect is a value of [engine.MetaShell].
func Shell(dialect, key string, dirKeys ...string) Tool {
	return Tool{Checks: func(u Use) []engine.Request {
		return []engine.Request{u.Shell(dialect, u.Input.Required(key), u.Input.String(dirKeys...))}
	}}
}

// Shell returns the check of a command that runs in dir, or else in the working directory.
func (u Use) Shell(dialect, command, dir string) engine.Request {
	meta := map[string]string{}
	if dialect != "" {
		meta[engine.MetaShell] = dialect
	}
	if dir != "" {
		meta[engine.MetaCwd] = u.Abs(dir)
	}
	return engine.Request{Scope: engine.ScopeShell, Command: command, Meta: meta}
}

// HostShell returns the dialect of an agent that runs PowerShell on Windows.
func HostShell(h agents.Host, cwd string) string {
	if h.OS == "windows" && !strings.HasPrefix(cwd, "/") || hasDrive(cwd) {
		return engine.ShellPowerShell
	}
	return ""
}

// Fetch is a tool that requests the URL under key.
func Fetch(key string) Tool {
	return Tool{Checks: func(u Use) []engine.Request { return Network(u.Input.Required(key)) }}
}

// Network returns the checks of requests to URLs.
func Network(urls ...string) []engine.Request {
	var checks []engine.Request
	for _, url := range urls {
		checks = append(checks, engine.Request{Scope: engine.ScopeNetwork, URL: url})
	}
	return checks
}

// UnknownServer stands for the MCP server when neither the payload nor the
// agent's settings name it.
const UnknownServer = "unknown"

// MCP is a server's tool. Its check carries the arguments, if there are any.
func MCP(server, tool string) Tool {
	return Tool{Checks: func(u Use) []engine.Request {
		check := engine.Request{Scope: engine.ScopeMCPTool, Command: cmp.Or(server, UnknownServer) + ":" + tool}
		if arguments := cmp.Or(u.Text, u.Input.JSON()); arguments != "{}" {
			check.Meta = map[string]string{engine.MetaArguments: arguments}
		}
		return []engine.Request{check}
	}}
}

// SplitMCP is the tool whose name is a server's and its own, joined by sep.
// Either may hold sep too, so the first one is only the likeliest place.
func SplitMCP(name, sep string) Tool {
	if server, tool, ok := strings.Cut(name, sep); ok {
		return MCP(server, tool)
	}
	return MCP("", name)
}
