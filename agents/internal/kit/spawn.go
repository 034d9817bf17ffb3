package kit

import (
	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// CanarySession is the session id of a canary call in the audit log.
const CanarySession = "vanzik-canary"

// InShell returns the arguments that run the first of a handler's command lines in a shell.
func InShell(shell string, handler []byte, keys ...string) []string {
	var line string
	for _, key := range keys {
		if line = gjson.GetBytes(handler, key).String(); line != "" {
			break
		}
	}
	if shell == "powershell" {
		return []string{shell, "-NoProfile", "-NonInteractive", "-Command", line}
	}
	return []string{shell, "-c", line}
}

// Direct returns the arguments of a handler that lists "args" beside the program
// under key, and so uses no shell. For any other it returns otherwise.
func Direct(handler []byte, key string, otherwise []string) []string {
	program, args := gjson.GetBytes(handler, key).Str, gjson.GetBytes(handler, "args")
	if program == "" || !args.IsArray() {
		return otherwise
	}
	return append([]string{program}, Texts(args)...)
}

// SystemShell returns PowerShell on Windows, and otherwise bash.
func SystemShell(h agents.Host) string {
	if h.OS == "windows" {
		return "powershell"
	}
	return "bash"
}

// ShellCall returns a shell call in the payload format that several agents share.
func ShellCall(h agents.Host, event, tool, command string, more ...any) []byte {
	return Object(append([]any{
		"session_id", CanarySession, "cwd", h.Dir, "hook_event_name", event,
		"tool_name", tool, "tool_input", Object("command", command),
	}, more...)...)
}
