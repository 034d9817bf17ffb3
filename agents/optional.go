package agents

import (
	"errors"

	"github.com/vanzik/vanzik/engine"
)

// Guest is an agent that also runs the hooks installed for others.
type Guest interface {
	// RunsHooksOf returns those agents' ids.
	RunsHooksOf() []string
}

// Succeeded is an agent that another has replaced. Its hook, in the other's
// settings, counts as the other's own.
type Succeeded interface {
	// Successor returns that agent, a [Guest] that is audited under its own id.
	Successor() Agent
}

// Editor is an agent whose payloads show what a call would do to files.
type Editor interface {
	// Edits returns the call's changes in order; several may concern one file.
	// A call that changes no file has none.
	Edits(p Payload) ([]Edit, error)
}

// Edit is one change to one file. Its paths are absolute when the payload
// names a working directory.
type Edit struct {
	Path string
	// From is the file that the old contents come from when that is not Path,
	// and which then disappears.
	From string
	// Delete is true when Path disappears. Apply is then nil.
	Delete bool
	// Apply returns the new contents, given the old: nil for a new file.
	Apply func(old []byte) ([]byte, error)
}

// ErrNoMatch is the error of [Edit.Apply] when the file lacks the text that
// the edit replaces.
var ErrNoMatch = errors.New("the file does not hold the text that the edit replaces")

// GuardReplier is an agent that the code guard answers in a form of its own.
type GuardReplier interface {
	// GuardReply stands in for [Agent.Reply].
	GuardReply(p Payload, o Outcome) Reply
}

// Reader is an agent whose payloads show which lines of a file a call reads.
type Reader interface {
	// Read returns what the call reads. Its Path is empty for any other call.
	Read(p Payload) (Read, error)
}

// Read is a call that shows a file to the model.
type Read struct {
	Path string
	// Ranged is true when the call asks for a part of the file.
	Ranged bool
	// First and Last are that part's lines, from 1. Zero means the file's own start or end.
	First, Last int
	// HowToRange tells the model how to ask this tool for a part, such as
	// "call Read with offset (the first line) and limit (the number of lines)".
	HowToRange string
}

// ModelTools is an agent whose tools are known as its model calls them, which
// is not always as its hooks see them.
type ModelTools interface {
	// ModelChecks returns the checks for one tool call in a model's reply. The
	// input is the call's JSON arguments, or its text for a free-form tool; cwd
	// may be empty. It returns false for a tool that this agent does not check.
	ModelChecks(tool string, input []byte, cwd string) ([]engine.Request, bool, error)
}

// Asker is an agent that can put a question to the user in its own prompt.
type Asker interface {
	// Ask returns the reply that makes the agent ask before it runs the call.
	// It returns false when the session might run the call without asking.
	Ask(p Payload, reason string) (Reply, bool)
}

// Scattered is an agent that loads hooks from more than one file in a scope.
type Scattered interface {
	// OtherFiles returns the files besides [Agent.File] that hold hooks under
	// hooks.<event>, or could. A name that ends in .toml is TOML.
	OtherFiles(h Host, scope Scope) []string
}

// VariableReader is an agent whose plugin reads environment variables, to find
// its user's settings or to understand a payload.
type VariableReader interface {
	// Variables names them. A hook that runs inside the server sees no others,
	// so that the agent's API keys stay in the agent's own process.
	Variables() []string
}

// Cautioner is an agent in which a hook that is set up rightly may still not run.
type Cautioner interface {
	// Caveat returns what the user should know of a new hook in a scope, or "".
	Caveat(scope Scope) string
}

// Requirer is an agent whose users can switch managed hooks off, unless a
// machine-wide TOML file requires them.
type Requirer interface {
	// Requirement returns that file, and the table and key in it that must be true.
	Requirement(Host) (file, table, key string)
}
