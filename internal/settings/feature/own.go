package feature

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/server/api"
)

// OwnHook describes one of Vanzik's own hooks.
type OwnHook struct {
	// Hook returns it with its default arguments. It is nil for one that only its own command can write.
	Hook func(agentID string, mode hookargs.Mode) agents.Hook
	// Runs reports whether Vanzik, started with these arguments, is this hook.
	Runs func(agentID string, args []string) bool
	// Mode reads the failure mode from those arguments. It is nil for a hook that has none.
	Mode func(args []string) hookargs.Mode
	// Strength ranks those arguments: with a higher number, less gets through. It is nil where all are alike.
	Strength func(args []string) int
	// Install returns the command that adds it by hand, without a scope.
	Install func(agentID string) string

	// Without says what is lost without a hook that comes with another.
	Without string

	// ByDefault is true when a manifest wants it unless it says otherwise.
	ByDefault bool
	// Protects is true when calls go unchecked without it.
	Protects bool
	// NeedsScanner is true when it runs vanzik-scan.
	NeedsScanner bool
	// Needs is the least timeout that will do, and NeedsFor what takes that long.
	Needs    time.Duration
	NeedsFor string
}

// checkTime is how long a hook that waits for nobody may need on a busy machine.
const checkTime = 5 * time.Second

// FirewallTimeout outlasts the wait for an approval, because agents let a call
// through when its hook runs out of time.
const FirewallTimeout = api.ApprovalTTL + 30*time.Second

func firewall() *OwnHook {
	return &OwnHook{
		Hook: FirewallHook,
		Runs: func(agentID string, args []string) bool {
			if len(args) == 0 || args[0] != "hook" {
				return false
			}
			agent, _, err := hookargs.ParseArgs(args[1:])
			if err != nil {
				return false
			}
			if old, ok := agent.(agents.Succeeded); ok && old.Successor().Info().ID == agentID {
				return true
			}
			return agent.Info().ID == agentID
		},
		Mode: func(args []string) hookargs.Mode {
			_, mode, _ := hookargs.ParseArgs(args[1:])
			return mode
		},
		Strength:  func(args []string) int { return slices.Index(hookargs.Modes(), ModeOf(Firewall, args)) },
		Install:   func(agentID string) string { return "vanzik connect " + agentID },
		ByDefault: true, Protects: true,
		Needs: api.ApprovalTTL + checkTime, NeedsFor: fmt.Sprintf("the %.0f minutes that a held call waits", api.ApprovalTTL.Minutes()),
	}
}

// FirewallHook returns the hook that checks an agent's calls against the policy.
func FirewallHook(agentID string, mode hookargs.Mode) agents.Hook {
	return agents.Hook{
		Event: agents.BeforeTool, Tools: agents.CheckedTools, Timeout: FirewallTimeout,
		Args: hookargs.Args(agentID, mode), FailClosed: mode == hookargs.FailClosed,
		Name: "vanzik", Description: "Checks tool calls against your Vanzik policy",
		Status: "Checking with Vanzik; if this waits, answer in `vanzik dashboard` or `vanzik approvals --watch`",
	}
}

func codeGuard() *OwnHook {
	return &OwnHook{
		Hook:     func(agentID string, _ hookargs.Mode) agents.Hook { return CodeGuardHook(agentID) },
		Runs:     codeGuardLine,
		Install:  func(agentID string) string { return "vanzik guard install --agent " + agentID },
		Protects: true, NeedsScanner: true, Needs: checkTime, NeedsFor: "a check",
	}
}

// CodeGuardHook returns the hook that checks an agent's edits for vulnerabilities.
func CodeGuardHook(agentID string) agents.Hook {
	return agents.Hook{
		Event: agents.BeforeTool, Tools: agents.EditTools, Timeout: 30 * time.Second,
		Args: []string{"guard", "hook", "--hook-format", agentID},
		Name: "vanzik-guard", Description: "Checks edits for vulnerabilities", Status: "Checking the edit with Vanzik",
	}
}

func readOutline() *OwnHook {
	return &OwnHook{
		Hook:         func(agentID string, _ hookargs.Mode) agents.Hook { return ReadOutlineHook(agentID, 0) },
		Runs:         readOutlineLine,
		Install:      func(agentID string) string { return "vanzik guard install --read-outline --agent " + agentID },
		NeedsScanner: true, Needs: checkTime, NeedsFor: "a check",
	}
}

// ReadOutlineHook returns the hook that answers reads of long files with their
// outlines. A minLines of 0 leaves the command's default.
func ReadOutlineHook(agentID string, minLines int) agents.Hook {
	args := []string{"read-outline", "--hook-format", agentID}
	if minLines > 0 {
		args = append(args, "--min-lines", strconv.Itoa(minLines))
	}
	return agents.Hook{
		Event: agents.BeforeTool, Tools: agents.ReadTools, Timeout: 30 * time.Second, Args: args,
		Name: "vanzik-outline", Description: "Answers reads of long files with an outline",
	}
}

func confine() *OwnHook {
	return &OwnHook{
		Runs:     confineLine,
		Strength: func(args []string) int { return strings.Count(strings.Join(args, " "), "--strict") },
		Install:  func(agentID string) string { return "vanzik confine install --agent " + agentID },
		Protects: true,
	}
}

// Any longer line than these is the user's.
var (
	codeGuardLine   = commandLine(`^guard hook( --hook-format[ =][\w-]+)?$`)
	readOutlineLine = commandLine(`^read-outline( --(hook-format|min-lines)[ =][\w-]+)*$`)
	confineLine     = commandLine(`^confine hook( --strict)? [a-z][\w-]*( --strict)?$`)
)

func commandLine(text string) func(string, []string) bool {
	line := pattern(text)
	return func(_ string, args []string) bool { return line().MatchString(strings.Join(args, " ")) }
}

// Recognise returns the kind of hook that Vanzik is with these arguments, or "".
func Recognise(agentID string, args []string) Kind {
	for _, f := range table() {
		if f.Own != nil && f.Own.Runs(agentID, args) {
			return f.Kind
		}
	}
	return ""
}

// ModeOf returns the failure mode of one of Vanzik's hooks, or "" if its kind has none.
func ModeOf(kind Kind, args []string) hookargs.Mode {
	if own := Of(kind).Own; own != nil && own.Mode != nil {
		return own.Mode(args)
	}
	return ""
}

// HookOf returns the hook of Vanzik's that is started with args. It returns
// false for a kind that only its own command knows how to write.
func HookOf(agentID string, kind Kind, args []string) (agents.Hook, bool) {
	own := Of(kind).Own
	if own == nil || own.Hook == nil {
		return agents.Hook{}, false
	}
	h := own.Hook(agentID, ModeOf(kind, args))
	// A failure mode is all that the arguments of such a hook say, and it has one spelling.
	if own.Mode == nil {
		h.Args = args
	}
	return h, true
}
