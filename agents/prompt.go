package agents

// The events that only a [Prompter] has. They serve Vanzik's own hooks.
const (
	// PromptShown comes while the agent asks its user about a call.
	PromptShown Event = "prompt-shown"
	// CallEnded comes after a call has run, well or badly. The agent does not wait for its hooks.
	CallEnded Event = "call-ended"
)

// Prompter is an [Asker] whose prompt a hook can answer while it is on screen,
// so that a question can stand in two places at once.
type Prompter interface {
	Asker
	// Attended reports whether a person would see the prompt.
	Attended(p Payload) bool
	// PromptsAtOnce reports whether the prompt is on screen while the hooks of [PromptShown] run, and not only after them.
	PromptsAtOnce(p Payload) bool
	// PromptHooks returns every hook that could answer the prompt of an agent that
	// was started in h.Dir, in the repository at top. One that cannot be read has no Handler.
	PromptHooks(h Host, top string) []Placed
	// Identify returns what names a call in the payloads of all its events.
	Identify(p Payload) CallIdentity
	// AnswerPrompt returns the reply to [PromptShown] that closes the prompt.
	AnswerPrompt(o Outcome) Reply
	// Watch is given the payload of [PromptShown], and the call's id. The function
	// that it returns tells what has become of the call so far, as far as the agent shows it.
	Watch(p Payload, callID string) func() Progress
	// NoteAfterCall returns the reply to [CallEnded] that tells the model a note.
	NoteAfterCall(p Payload, note string) Reply
}

// Progress is what has become of a call that the agent asked about.
type Progress int

// The values of [Progress].
const (
	Undecided Progress = iota
	Started            // the user said yes
	Declined           // the user said no
)

// CallIdentity names a tool call.
type CallIdentity struct {
	// Session is the same in all the events of one agent or subagent.
	Session string
	// ID is the same before the call and at [CallEnded]. It is empty if the payload has none.
	ID string
	// Content is the same before the call and at [PromptShown], unless another hook has changed the call.
	Content string
}

// NoteTaker is an agent that can pass words on to its model with a call that goes ahead.
type NoteTaker interface {
	// PassWithNote returns the reply that raises no objection, and tells the model the note.
	PassWithNote(p Payload, note string) Reply
}

// Announcer is an agent that shows what a hook prints while the hook still runs.
type Announcer interface {
	// Announce returns the output that shows a message, or nil if this sender would choke on it.
	Announce(p Payload, message string) []byte
}
