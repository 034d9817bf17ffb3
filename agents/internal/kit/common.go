package kit

import (
	"net/url"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

// This file has what several agents spell alike.

// ServersTool is the MCP tool that is named server__tool. The server is given
// where the payload has it: in the name its punctuation has become "_", and
// either part may hold "__".
func ServersTool(server, name string) Tool {
	if server == "" {
		return SplitMCP(name, "__")
	}
	if own, ok := strings.CutPrefix(name, strings.Map(underscore, server)+"__"); ok {
		return MCP(server, own)
	}
	if _, own, ok := strings.Cut(name, "__"); ok {
		return MCP(server, own)
	}
	return MCP(server, name)
}

func underscore(r rune) rune {
	if isLetter(r) || isDigit(r) || r == '-' {
		return r
	}
	return '_'
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// OffsetAndLimit returns the lines that a read asks for by its first line, from 1, and their number.
func OffsetAndLimit(in agents.Fields) (first, last int) {
	first = in.Int("offset")
	if limit := in.Int("limit"); limit > 0 {
		last = max(first, 1) + limit - 1
	}
	return first, last
}

// Uploads is a tool that sends away the files under any of keys, if there are
// any. Each key holds a path or a list of them.
func Uploads(keys ...string) Tool {
	return Tool{Checks: func(u Use) []engine.Request {
		var paths []string
		for _, key := range keys {
			for _, name := range u.Input.Strings(key) {
				paths = append(paths, u.Abs(name))
			}
		}
		return Files(engine.ActionRead, paths...)
	}}
}

// FileURL returns the path that a file: URL names.
func FileURL(text string) (path string, ok bool) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return "", false
	}
	if hasDrive(parsed.Path[1:]) {
		return parsed.Path[1:], true
	}
	return parsed.Path, true
}

// ClaudeEvents returns Claude Code's names for the common events, which other agents have taken over.
func ClaudeEvents() map[agents.Event][]string {
	return map[agents.Event][]string{
		agents.BeforeTool:   {"PreToolUse"},
		agents.AfterTool:    {"PostToolUse"},
		agents.PromptSubmit: {"UserPromptSubmit"},
		agents.SessionStart: {"SessionStart"},
		agents.SessionEnd:   {"SessionEnd"},
		agents.Stop:         {"Stop"},
	}
}

// AsSubagent gives a subagent's call a session of its own, below the one that the payload names.
func AsSubagent(f agents.Fields, use Use) Use {
	id := f.String("agent_id")
	if id != "" && id != use.SessionID {
		use.SessionID, use.ParentSessionID, use.Subagent = id, use.SessionID, f.String("agent_type")
	}
	return use
}
