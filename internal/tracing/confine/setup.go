package confine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

const notYours = "the trace, the reader's variables and this hook belong to the person who started you"

// homeVariables tell the reader where the policy is, and perhaps its trace.
const homeVariables names = "HOME USERPROFILE VANZIK_HOME"

func isReader(c *shell.Command) bool {
	return c.Name == "vanzik" && len(c.Args) > 0 && c.Args[0] == "vr"
}

// changesSetup reports whether a command sets or clears the reader's variables, or changes the hook.
func changesSetup(c *shell.Command) bool {
	if c.Name == "vanzik" && len(c.Args) > 0 {
		return names("confine uninstall").has(c.Args[0])
	}
	if c.Name == "env" && (slices.Contains(c.Words, "-i") || slices.Contains(c.Words, "-") || c.HasFlag("ignore-environment", false)) {
		return strings.Contains(c.Text(), "vanzik")
	}
	return setsVariable(c, vr.EnvLog, vr.EnvRoot, vr.EnvAgent, vr.EnvSession)
}

// setsVariable reports whether a command sets or clears one of some variables.
func setsVariable(c *shell.Command, variables ...string) bool {
	// An assignment is a command with no name.
	if c.Name != "" && !names("env unset export declare typeset").has(c.Name) {
		return false
	}
	return slices.ContainsFunc(c.Words, func(word string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "--unset="), "-u"), "=")
		return slices.Contains(variables, name)
	})
}

// leavesRepository reports whether a reader that starts in dir would take
// another folder for its root. Nested repositories count as one.
func (r shellRules) leavesRepository(dir string) bool {
	if r.dir == "" || dir == r.dir {
		return false
	}
	from, fromErr := repo.Find(r.dir)
	to, toErr := repo.Find(dir)
	if fromErr != nil || toErr != nil || !from.Versioned() {
		return false
	}
	inner, outer := paths.Within(to.Root, from.Root), to.Versioned() && paths.Within(from.Root, to.Root)
	return !inner && !outer
}

func (r shellRules) altersTrace(f shell.File) bool {
	if f.Action == shell.Read {
		return false
	}
	if f.Unknown || r.log == "" {
		return f.Unknown && strings.Contains(f.Path, vr.EnvLog)
	}
	store, target := trace.Log(r.log).Store(), filepath.Clean(f.Path)
	if paths.Within(target, store) {
		return true
	}
	for _, path := range []string{r.log, strings.TrimSuffix(store, trace.StoreSuffix), store} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if matched, _ := filepath.Match(target, path); path == target || f.Glob && matched {
				return true
			}
			if !f.Tree || f.Action != shell.Delete { // Only then does a folder take the trace with it.
				break
			}
		}
	}
	return false
}
