package agents

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/settingsedit"
)

// Event is a moment at which agents run hooks, by a name that is no agent's own.
type Event string

// The events that can be written once for several agents.
const (
	BeforeTool   Event = "before-tool"
	AfterTool    Event = "after-tool"
	PromptSubmit Event = "prompt-submit"
	SessionStart Event = "session-start"
	SessionEnd   Event = "session-end"
	Stop         Event = "stop"
)

// Tools selects tool calls by what they do.
type Tools string

// The selections that plugins translate into matchers and events.
const (
	AllTools     Tools = ""
	CheckedTools Tools = "checked" // every tool that the policy applies to
	ShellTools   Tools = "shell"
	ReadTools    Tools = "read"
	EditTools    Tools = "edit"
	MCPTools     Tools = "mcp"
)

// Hook is a hook in no agent's format: one of Vanzik's, or anyone's.
type Hook struct {
	Scope Scope
	Event Event
	Tools Tools
	// Timeout is left to the agent when it is zero.
	Timeout time.Duration

	// Command is someone's command line, which is stored as it is.
	Command string

	// Program and Args make the command line of one of Vanzik's own hooks. The
	// plugin quotes Program for the agent's shell; Args are plain words. A Program
	// that starts with "~/" is in the home folder of whoever runs the hook.
	Program string
	Args    []string
	// FailClosed asks the agent to block a call when the hook crashes or is missing.
	FailClosed bool
	// Replaces is the handler that this hook of Vanzik's has now, if any.
	Replaces []byte

	// Name, Description and Status are shown by the agents that have such fields.
	Name, Description, Status string
}

// Entry is one hook as an agent's settings file holds it.
type Entry struct {
	// Event is the agent's own name for the event: the key under "hooks".
	Event string
	// Matcher belongs to the group around the handler in a grouped layout. In a
	// flat one it is part of Handler, and this field is empty.
	Matcher string
	// Handler is the JSON object that names the command.
	Handler []byte
}

// Layout describes an agent's settings file. Hooks are lists under hooks.<event>,
// or in some files under <event> alone.
type Layout struct {
	// Unwrapped has the base names of the files whose events stand at the top level.
	Unwrapped []string
	// Grouped lists hold {"matcher": …, "hooks": [handler, …]}; the others hold handlers.
	Grouped bool
	// ReadsGroups is true for a flat layout whose agent also runs the handlers in such groups.
	ReadsGroups bool
	// Versioned files need "version": 1.
	Versioned bool
	// Comments is true when the agent accepts them.
	Comments bool
	// KeepPositions is true when the agent remembers hooks by their place in the
	// list, so that removing one must not move those after it.
	KeepPositions bool
	// CommandKeys are the handler's keys that hold a command line, the main one first.
	CommandKeys []string
	// TimeoutKey is the handler's key for its time limit, counted in TimeoutUnit.
	// It is empty when the agent has none.
	TimeoutKey  string
	TimeoutUnit time.Duration
	// SecondsBelow is for an agent that has changed its unit: it takes smaller numbers for seconds.
	SecondsBelow float64
	// TimeoutAlias is another key that the agent accepts for it, if any.
	TimeoutAlias string
	// DefaultTimeout applies to a handler without a time limit.
	DefaultTimeout time.Duration
	// Events gives the agent's own names for each event that it has.
	Events map[Event][]string
	// Known names the agent's events, including those that others lack, apart by spaces.
	Known string
}

// OwnEvents returns every name that the agent has for an event.
func (l Layout) OwnEvents() []string {
	names := strings.Fields(l.Known)
	for _, more := range l.Events {
		names = append(names, more...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// EventsIn returns the path of the object that holds a file's events.
func (l Layout) EventsIn(file string) settingsedit.Path {
	if slices.Contains(l.Unwrapped, filepath.Base(file)) {
		return nil
	}
	return settingsedit.Path{"hooks"}
}

// Timeout returns the time that the agent takes a handler's number for.
func (l Layout) Timeout(number float64) time.Duration {
	if number < l.SecondsBelow {
		return time.Duration(number * float64(time.Second))
	}
	return time.Duration(number * float64(l.TimeoutUnit))
}
