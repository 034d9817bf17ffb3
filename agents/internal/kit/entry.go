package kit

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
)

// Slot is a place for a hook: one of the agent's events, and a matcher.
type Slot struct{ Event, Matcher string }

// Matchers holds an agent's matcher for each selection of tools that it can make.
type Matchers map[agents.Tools]string

// Slots returns where a hook goes in an agent that has one name for each event
// and selects tools with a matcher.
func Slots(agent agents.Agent, hook agents.Hook, matchers Matchers) ([]Slot, error) {
	names := agent.Layout().Events[hook.Event]
	matcher, ok := matchers[hook.Tools]
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s has no %s event", agent.Info().Name, hook.Event)
	case hook.Tools == agents.AllTools:
	case !IsToolEvent(hook.Event):
		return nil, fmt.Errorf("the %s event is not about tools", hook.Event)
	case !ok:
		return nil, fmt.Errorf("%s cannot select %s tools", agent.Info().Name, hook.Tools)
	}
	return []Slot{{names[0], matcher}}, Validate(hook)
}

// IsToolEvent reports whether an event comes with a tool call.
func IsToolEvent(e agents.Event) bool { return e == agents.BeforeTool || e == agents.AfterTool }

// Entries puts the same handler in each slot. It passes on the error of finding them.
func Entries(slots []Slot, err error, handler []byte) ([]agents.Entry, error) {
	var entries []agents.Entry
	for _, slot := range slots {
		entries = append(entries, agents.Entry{Event: slot.Event, Matcher: slot.Matcher, Handler: handler})
	}
	return entries, err
}

// Validate refuses a hook that no agent could run.
func Validate(hook agents.Hook) error {
	switch {
	case strings.TrimSpace(hook.Command+hook.Program) == "":
		return errors.New("the hook has no command")
	case hook.Timeout < 0:
		return errors.New("the hook's timeout is negative")
	}
	return nil
}

// Ceil returns a duration in whole units, rounded up.
func Ceil(d, unit time.Duration) int64 { return int64((d + unit - 1) / unit) }

// Line returns a hook's command line: someone's as it is, or ours with its
// program quoted. A bare name, to be found on PATH, needs no quotes.
func Line(h agents.Host, hook agents.Hook, quote func(string) string) string {
	if hook.Command != "" {
		return hook.Command
	}
	program := hook.Program
	if h.OS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/")
	}
	if rest, ok := strings.CutPrefix(program, "~/"); ok {
		// No path holds a NUL, so one keeps the variable's place through the quoting.
		program = strings.Replace(quote("\x00/"+rest), "\x00", "$HOME", 1)
	} else if strings.Contains(program, "/") || !isPlain(program) {
		program = quote(program)
	}
	return strings.Join(slices.Concat([]string{program}, hook.Args), " ")
}

// MayBeMissing reports whether a hook is ours, is committed, and must not lock
// out a teammate who lacks Vanzik.
func MayBeMissing(hook agents.Hook) bool {
	return hook.Command == "" && hook.Scope == agents.Project && !hook.FailClosed
}

func isPlain(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !isLetter(r) && !isDigit(r) && !strings.ContainsRune("/:._-", r)
	})
}

// QuotePOSIX quotes a program for sh and bash.
func QuotePOSIX(program string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(program) + `"`
}

// QuotePowerShell quotes a program for PowerShell, which also ends a string at a curly quote.
func QuotePowerShell(program string) string {
	return `& "` + strings.NewReplacer("`", "``", `"`, "`\"", "$", "`$", "“", "`“", "”", "`”", "„", "`„").Replace(program) + `"`
}

// QuoteUnsure quotes a program for a Windows shell that is probably PowerShell.
// It leaves out the quotes where it can, which suits every shell.
func QuoteUnsure(program string) string {
	if isPlain(program) {
		return program
	}
	return QuotePowerShell(program)
}

// OnWindows returns the quoting of an agent that uses another shell on Windows.
func OnWindows(h agents.Host, quote func(string) string) func(string) string {
	if h.OS == "windows" {
		return quote
	}
	return QuotePOSIX
}

// Installed reports whether an agent's folder exists, or one of its programs is on PATH.
func Installed(h agents.Host, dir string, programs ...string) bool {
	return Exists(dir) || h.OnPath != nil && slices.ContainsFunc(programs, h.OnPath)
}

// UserDir returns the folder that a variable names, or else the one in the home folder.
func UserDir(h agents.Host, variable, name string) string {
	return cmp.Or(EnvPath(h, variable), filepath.Join(h.Home, name))
}

// EnvPath returns the absolute path that a variable names, or "".
func EnvPath(h agents.Host, variable string) string {
	path := h.Env(variable)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(h.Dir, path)
}

// System returns a machine-wide path, below the host's root.
func System(h agents.Host, linux, mac, windows string) string {
	path := linux
	switch h.OS {
	case "darwin":
		path = mac
	case "windows":
		path = windows
		if h.Root != "" {
			path = path[len("C:"):]
		}
	}
	return filepath.Join(h.Root, filepath.FromSlash(path))
}
