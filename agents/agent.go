// Package agents defines what Vanzik needs to know about a coding agent, and
// holds what the plugins share. Each plugin lives in a folder below this one.
//
// A plugin only describes and translates. It never writes a file or talks to
// the server.
package agents

// Agent is one plugin. Abilities that only some agents have are optional
// interfaces beside this one.
type Agent interface {
	// Info names the agent.
	Info() Info
	// Detect reports whether the agent looks installed.
	Detect(h Host) bool

	// File returns the settings file that takes hooks in a scope, or false when
	// the agent has no such scope.
	File(h Host, scope Scope) (string, bool)
	// Layout says how that file holds hooks.
	Layout() Layout
	// Entries renders a hook in the agent's own format. It fails when the agent
	// has no such event, or cannot select such tools.
	Entries(h Host, hook Hook) ([]Entry, error)
	// Inspect reports what would make the agent ignore a settings file that
	// parses, or part of it.
	Inspect(scope Scope, file string, data []byte) []Problem

	// Canary returns how the agent would start a stored handler, and the payload
	// that it would send for a shell command in h.Dir.
	Canary(h Host, handler []byte, command string) (argv []string, payload []byte)

	// Recognises reports whether a payload is unmistakably this agent's. Some
	// agents also run the hooks that were installed for another.
	Recognises(p Payload) bool
	// Translate turns a payload into checks. A tool that Vanzik does not check
	// gives a call with none.
	Translate(p Payload) (Call, error)
	// Reply words an outcome for the agent that sent p. The payload is empty
	// when it could not be read.
	Reply(p Payload, o Outcome) Reply
}

// Info names an agent.
type Info struct {
	ID        string // in commands and policies, such as "claude-code"
	Name      string // for people, such as "Claude Code"
	Transport string // in the audit log, such as "claude_code"
	// NextStep is what the user must do before a new or changed entry takes
	// effect, if anything.
	NextStep string
	// NeedsTrust is true when a new or changed entry does not run until the
	// user has done NextStep.
	NeedsTrust bool
}

// Scope says whom a settings file applies to.
type Scope string

// The scopes, where an agent has them.
const (
	User    Scope = "user"    // one person, in every project
	Project Scope = "project" // everyone in a project; committed
	Local   Scope = "local"   // one person in a project; not committed
	Managed Scope = "managed" // everyone on the machine
)

// Scopes lists every scope.
func Scopes() []Scope { return []Scope{User, Project, Local, Managed} }

// Host is the machine as a plugin sees it.
type Host struct {
	OS   string // as runtime.GOOS
	Home string
	Dir  string // the project folder, for the project and local scopes
	Root string // a folder that stands for / in the managed scope; usually empty

	Getenv func(name string) string
	// OnPath reports whether a program is on PATH.
	OnPath func(program string) bool
	// Version returns the output of `program --version`, or "".
	Version func(program string) string
}

// Env returns a variable of the host's environment, or "".
func (h Host) Env(name string) string {
	if h.Getenv == nil {
		return ""
	}
	return h.Getenv(name)
}

// Problem is something in a settings file that the agent does not accept.
type Problem struct {
	File         string
	Line, Column int
	Message      string
	Fix          string
	// Fatal is true when the agent is known to ignore the whole file.
	Fatal bool
}
