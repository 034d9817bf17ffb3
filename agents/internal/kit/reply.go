package kit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
)

// Object builds a JSON object from keys and values, in their order. It leaves
// out the keys whose value is "", false, 0.0 or nil.
func Object(pairs ...any) json.RawMessage {
	object := []byte("{}")
	for pair := range slices.Chunk(pairs, 2) {
		var b bytes.Buffer
		enc := json.NewEncoder(&b)
		enc.SetEscapeHTML(false)
		// Plugins pass only strings, numbers, flags and objects, and constant keys.
		_ = enc.Encode(pair[1])
		switch value := bytes.TrimSpace(b.Bytes()); string(value) {
		case `""`, "false", "0", "null":
		default:
			object, _ = sjson.SetRawBytes(object, pair[0].(string), value)
		}
	}
	return object
}

// When returns value if the condition holds, and otherwise one that [Object] leaves out.
func When(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

// Print is the reply that prints one JSON object.
func Print(pairs ...any) agents.Reply { return agents.Reply{Stdout: append(Object(pairs...), '\n')} }

// Reason returns why a call is blocked. It is never empty, since Codex runs a
// call that is denied without one.
func Reason(o agents.Outcome) string {
	return cmp.Or(strings.TrimSpace(o.Reason), "Vanzik blocked this call.")
}

// Permission is the object that Claude Code and its imitators expect under "hookSpecificOutput".
func Permission(decision, reason string) json.RawMessage {
	return Object("hookEventName", "PreToolUse", "permissionDecision", decision, "permissionDecisionReason", reason)
}

// Pass is the reply that raises no objection, with any warning on stderr.
func Pass(o agents.Outcome) agents.Reply {
	if o.Warning == "" {
		return agents.Reply{}
	}
	return agents.Reply{Stderr: strings.TrimRight(o.Warning, "\n") + "\n"}
}

// PassWithMessage is [Pass] for an agent that shows a "systemMessage" to the user.
func PassWithMessage(o agents.Outcome) agents.Reply {
	reply := Pass(o)
	if o.Warning != "" {
		reply.Stdout = Print("systemMessage", o.Warning).Stdout
	}
	return reply
}

// PermissionReply is the whole reply of Claude Code and Codex.
func PermissionReply(o agents.Outcome) agents.Reply {
	if o.Block {
		return Print("hookSpecificOutput", Permission("deny", Reason(o)))
	}
	return PassWithMessage(o)
}

// StatusReply is the whole reply of an agent that blocks on exit status 2.
func StatusReply(o agents.Outcome) agents.Reply {
	if o.Block {
		return agents.Reply{Stderr: Reason(o) + "\n", Exit: 2}
	}
	return Pass(o)
}

// Context is the reply of Claude Code and Codex that tells the model something, and decides nothing.
func Context(event, text string) agents.Reply {
	return Print("hookSpecificOutput", Object("hookEventName", event, "additionalContext", text))
}
