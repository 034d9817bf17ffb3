package install

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/server/api"
)

// Kind is one of Vanzik's own hooks. A settings file holds at most one of each.
type Kind string

// The kinds. A hook of no kind is someone else's.
const (
	Firewall    Kind = "firewall"
	CodeGuard   Kind = "code-guard"
	ReadOutline Kind = "read-outline"
	Confine     Kind = "confine"
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{Firewall, CodeGuard, ReadOutline, Confine} }

// FirewallTimeout outlasts the wait for an approval, because agents let a call
// through when its hook runs out of time.
const FirewallTimeout = api.ApprovalTTL + 30*time.Second

// FirewallHook returns the hook that checks an agent's calls against the policy.
func FirewallHook(agentID string, mode hookargs.Mode) agents.Hook {
	return agents.Hook{
		Event: agents.BeforeTool, Tools: agents.CheckedTools, Timeout: FirewallTimeout,
		Args: hookargs.Args(agentID, mode), FailClosed: mode == hookargs.FailClosed,
		Name: "vanzik", Description: "Checks tool calls against your Vanzik policy", Status: "Checking with Vanzik",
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

// kindOf returns the kind of hook that Vanzik is with these arguments, or "".
func kindOf(agentID string, args []string) Kind {
	if len(args) > 0 && args[0] == "hook" {
		if agent, _, err := hookargs.ParseArgs(args[1:]); err == nil && agent.Info().ID == agentID {
			return Firewall
		}
	}
	for kind, line := range commandLines() {
		if line.MatchString(strings.Join(args, " ")) {
			return kind
		}
	}
	return ""
}

// commandLines has the arguments of the other kinds. Any longer line is the user's.
var commandLines = sync.OnceValue(func() map[Kind]*regexp.Regexp {
	return map[Kind]*regexp.Regexp{
		CodeGuard:   regexp.MustCompile(`^guard hook( --hook-format[ =][\w-]+)?$`),
		ReadOutline: regexp.MustCompile(`^read-outline( --(hook-format|min-lines)[ =][\w-]+)*$`),
		Confine:     regexp.MustCompile(`^confine hook( --strict)? [a-z][\w-]*( --strict)?$`),
	}
})

// isVanzik reports whether program is named vanzik, or is one of the known paths.
func isVanzik(program string, known []string) bool {
	slashed := func(p string) string { return strings.ReplaceAll(p, `\`, "/") }
	name := path.Base(slashed(program))
	return name == "vanzik" || strings.EqualFold(name, "vanzik.exe") ||
		slices.ContainsFunc(known, func(p string) bool { return p != "" && slashed(p) == slashed(program) })
}
