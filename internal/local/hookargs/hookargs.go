// Package hookargs is the command line of the hook: the installer writes it, and the hook reads it.
package hookargs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
)

// Mode says what happens to a call when the server gives no verdict.
type Mode string

// The failure modes.
const (
	FailOpen   Mode = "open"   // the call goes through, with a warning
	FailClosed Mode = "closed" // the call is blocked
	FailLocal  Mode = "local"  // the hook decides from the local policy
)

// Modes lists the failure modes, the default first.
func Modes() []Mode { return []Mode{FailOpen, FailLocal, FailClosed} }

// Flag returns the flag that chooses the mode.
func (m Mode) Flag() string { return "--fail-" + string(m) }

// Args returns the arguments of the hook for an agent. [ParseArgs] is its inverse.
func Args(agentID string, mode Mode) []string {
	if mode == FailOpen || mode == "" {
		return []string{"hook", agentID}
	}
	return []string{"hook", agentID, mode.Flag()}
}

// ParseArgs reads the arguments after "hook". On an error it still returns
// whatever it understood, so that a mistake gets the right kind of answer.
func ParseArgs(args []string) (agent agents.Agent, mode Mode, err error) {
	mode = FailOpen
	for _, arg := range args {
		if i := slices.IndexFunc(Modes(), func(m Mode) bool { return m.Flag() == arg }); i >= 0 {
			// The strictest of several wins.
			mode = Modes()[max(i, slices.Index(Modes(), mode))]
		} else if named, ok := registry.Lookup(arg); ok && agent == nil {
			agent = named
		} else if strings.HasPrefix(arg, "-") || agent != nil {
			err = fmt.Errorf("the hook has no argument %q", arg)
		} else {
			err = fmt.Errorf("there is no agent %q", arg)
		}
	}
	if agent == nil && err == nil {
		err = errors.New("the hook needs the name of an agent")
	}
	return agent, mode, err
}

// CutPolicy takes "--policy FILE" out of the arguments, and reports whether it was
// there. A hook that decides alone has no server to fail, so it blocks what it cannot check.
func CutPolicy(args []string) (rest []string, file string, found bool) {
	for i := 0; i < len(args); i++ {
		value, attached := strings.CutPrefix(args[i], "--policy=")
		switch {
		case attached:
			file, found = value, true
		case args[i] != "--policy":
			rest = append(rest, args[i])
		case i+1 < len(args):
			i++
			file, found = args[i], true
		default:
			found = true
		}
	}
	if found {
		rest = append(rest, FailLocal.Flag())
	}
	return rest, file, found
}
