package confine

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/engine/shell"
)

// shellRules judge what a command line would run.
type shellRules struct {
	strict bool
	// log is the trace's path, if the hook knows it.
	log string
	// dir is where the call starts, if the reader's root depends on that.
	dir string
}

// judge returns why a script is refused, or "".
func (r shellRules) judge(script *shell.Script) string {
	runsReader := slices.ContainsFunc(script.Commands, func(c shell.Command) bool { return isReader(&c) })
	fed := false
	for i := range script.Commands {
		c := &script.Commands[i]
		if runsReader && setsVariable(c, homeVariables.list()...) {
			return notYours
		}
		if why := r.command(c, fed); why != "" {
			return why
		}
		fed = c.Wrapper && (fed || feeders.has(c.Name))
	}
	if len(script.Unreadable) > 0 {
		return "there is no telling what the command would read, as " + script.Unreadable[0].Why
	}
	return ""
}

// command judges one command, which is fed if a feeder runs it.
func (r shellRules) command(c *shell.Command, fed bool) string {
	if slices.ContainsFunc(c.Files, func(f shell.File) bool { return f.Direct && readsContent(f) }) {
		return "an input redirect reads a file without a trace"
	}
	if changesSetup(c) || slices.ContainsFunc(c.Files, r.altersTrace) {
		return notYours
	}
	if isReader(c) && r.leavesRepository(c.Dir) {
		return "only the files of this repository can be read, so run the reader inside it"
	}
	if len(c.Words) == 2 && names("--version --help").has(c.Words[1]) {
		return ""
	}
	// python3.12 is python, but base64 is not base.
	name := c.Name
	if stem := strings.TrimRight(name, "0123456789."); runtimes.has(stem) || copiers.has(stem) {
		name = stem
	}
	namesFile := fed || slices.ContainsFunc(c.Files, readsContent)
	system, isVCS := versionControl(name)
	switch {
	case viewers.has(name),
		filters.has(name) && (namesFile || findsFiles(c)),
		copiers.has(name) && namesFile,
		formatters.has(name) && (fed || len(c.Args) > 0) && (!hasAny(c, formatterFlags) || hasAny(c, "d diff")),
		namesFile && slices.ContainsFunc(c.Args, isOutput):
		return fmt.Sprintf("`%s` reads files without a trace", c.Name)
	case isVCS:
		return system.judge(c)
	case r.strict && (runtimes.has(name) || shells.has(name) && namesFile):
		return fmt.Sprintf("`%s` runs code that could read files without a trace", c.Name)
	}
	return ""
}

func readsContent(f shell.File) bool {
	return f.Action == shell.Read && !f.Listing && !names("/dev/null /dev/stdin /dev/zero /dev/random /dev/urandom").has(f.Path)
}

// isOutput reports whether writing to a file shows the data, as in cp FILE /dev/stdout.
func isOutput(file string) bool {
	file = path.Clean(file)
	return names("/dev/stdout /dev/stderr /dev/tty").has(file) || names("/dev/fd /proc/self/fd").has(path.Dir(file))
}

// plainSed matches the arguments of sed that can neither read a file nor run a command.
var plainSed = sync.OnceValue(func() *regexp.Regexp {
	const address, text = `(?:\d+|\$|/(?:[^/\\]|\\.)*/)`, `(?:[^%[1]s\\]|\\.)*%[1]s`
	commands := []string{"[pdq=]"}
	for _, mark := range []string{"/", `\|`, "#", ",", ":", "@", "!"} {
		commands = append(commands, fmt.Sprintf("s%[1]s"+text+text+`[gpIi\d]*`, mark))
	}
	return regexp.MustCompile(`^(?:-[nErsuze]+|(?:(?:` + address + `(?:,` + address + `)?!?)?(?:` + strings.Join(commands, "|") + `)[; ]*)+)$`)
})

// activeAwk matches the parts of awk that can read a file or run a command. A
// bar only does so after getline or print: elsewhere it is a separator or an "or".
var activeAwk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)getline|system|ARGV|@|print(?:.*[^|])?\|(?:[^|]|$)`)
})

// findsFiles reports whether a filter may read files that it does not name.
func findsFiles(c *shell.Command) bool {
	switch args := c.Words[1:]; {
	case c.Name == "rg":
		return len(c.PipedFrom) == 0 || c.HasFlag("files", false) || slices.Contains(c.PipedFrom, "xargs")
	case strings.HasSuffix(c.Name, "grep"):
		return hasAny(c, "r R d recursive dereference-recursive directories")
	case strings.HasSuffix(c.Name, "sed"):
		return slices.ContainsFunc(args, func(arg string) bool { return !plainSed().MatchString(arg) })
	case strings.HasSuffix(c.Name, "awk"):
		return activeAwk().MatchString(c.Text())
	case c.PowerShell: // Cmdlets take files from their input.
		return true
	}
	return c.HasFlag("files0-from", false)
}

func hasAny(c *shell.Command, flags names) bool {
	return slices.ContainsFunc(flags.list(), func(flag string) bool { return c.HasFlag(flag, false) })
}
