package agents

import (
	"strings"

	"github.com/vanzik/vanzik/settingsedit"
)

// Bridged is an agent that runs no commands as hooks, but loads code. Its hooks
// are kept in a file of Vanzik's own, and a generated script beside that runs them.
type Bridged interface {
	// Bridge returns the script for a file from [Agent.File]. The installer keeps
	// it there for as long as that file holds a hook.
	Bridge(file string) Bridge
}

// Bridge is the script of a [Bridged] agent.
type Bridge struct {
	Path    string
	Content string
	// Trials returns the ways to load the script as the agent does, the most
	// faithful first. Each passes it a shell call in h.Dir, for the one hook that
	// runs hookCommand. It prints [BridgeTried] first, and then what the hook said.
	Trials func(h Host, hookCommand, shellCommand string) []Trial
}

// BridgeTried is the line by which a [Trial] shows that its runtime can load scripts.
const BridgeTried = "tried\n"

// Trial is a command that loads a [Bridge].
type Trial struct {
	Argv []string
	// Env has more variables, as NAME=value.
	Env []string
}

// Is reports whether a file's contents are the script, whatever line endings git gave it.
func (b Bridge) Is(data []byte) bool {
	return strings.ReplaceAll(string(settingsedit.TrimBOM(data)), "\r\n", "\n") == b.Content
}
