package claudecode

import (
	"bytes"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const promptEvent = "PermissionRequest"

// prompterEvents returns Claude Code's names for the events of an [agents.Prompter], or nil for any other.
func prompterEvents(event agents.Event) (names []string, inBackground bool) {
	switch event {
	case agents.PromptShown:
		return []string{promptEvent}, false
	case agents.CallEnded:
		return []string{"PostToolUse", "PostToolUseFailure"}, true
	}
	return nil, false
}

// Attended holds only at a terminal. An editor or a program that embeds Claude Code answers its prompts in its own way.
func (plugin) Attended(p agents.Payload) bool {
	return p.Host.Env("CLAUDE_CODE_SESSION_ATTENDED") == "1" && p.Host.Env("CLAUDE_CODE_ENTRYPOINT") == "cli"
}

// PromptsAtOnce is false for a subagent. The prompt of one in the background
// waits for the hooks, and the payload does not say where it runs.
func (plugin) PromptsAtOnce(p agents.Payload) bool { return !p.Fields().Has("agent_id") }

// Identify goes by the call's input as well, since the prompt's payload has no id.
func (plugin) Identify(p agents.Payload) agents.CallIdentity {
	f := p.Fields()
	session := f.String("session_id") + "\x00" + f.String("agent_id")
	input := gjson.GetBytes(f.Raw("tool_input"), `@pretty:{"sortKeys":true}`).Raw
	identity := agents.CallIdentity{
		ID:      f.String("tool_use_id"),
		Session: session,
		Content: strings.Join([]string{f.String("prompt_id"), f.String("tool_name"), input}, "\x00"),
	}
	if f.Err() != nil {
		return agents.CallIdentity{}
	}
	return identity
}

func (plugin) AnswerPrompt(o agents.Outcome) agents.Reply {
	decision := kit.Object("behavior", "allow")
	if o.Block {
		decision = kit.Object("behavior", "deny", "message", kit.Reason(o))
	}
	return kit.Print("hookSpecificOutput", kit.Object("hookEventName", promptEvent, "decision", decision))
}

func (plugin) PassWithNote(_ agents.Payload, note string) agents.Reply {
	return kit.Context("PreToolUse", note)
}

func (plugin) NoteAfterCall(p agents.Payload, note string) agents.Reply {
	return kit.Context(p.Fields().String("hook_event_name"), note)
}

// Watch follows the transcript. No hook runs between the user's answer and the
// call's end, but Claude Code writes the answer down at once.
func (plugin) Watch(p agents.Payload, callID string) func() agents.Progress {
	transcript := newTail(p.Fields().String("transcript_path"))
	return func() agents.Progress {
		for line := range bytes.Lines(transcript.newLines()) {
			row := gjson.ParseBytes(line)
			switch kind := row.Get("type").Str; {
			case kind == "call-started" && row.Get("toolUseId").Str == callID:
				return agents.Started
			case kind == "declined-call" && row.Get("call.id").Str == callID:
				return agents.Declined
			}
		}
		return agents.Undecided
	}
}

// tail reads the lines that are added to a file.
type tail struct {
	path   string
	offset int64
}

func newTail(path string) *tail {
	const lookBack = 1 << 20 // A quick user answers before the hook has started.
	t := &tail{path: path}
	if info, err := os.Stat(path); err == nil {
		t.offset = max(0, info.Size()-lookBack)
	}
	return t
}

// newLines leaves a line that is half written for the next time.
func (t *tail) newLines() []byte {
	info, err := os.Stat(t.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() <= t.offset {
		return nil
	}
	file, err := os.Open(t.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, t.offset, info.Size()-t.offset)) // What was read counts.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	t.offset += int64(len(data))
	return data
}
