package kit

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

// Abs returns name as seen from dir, with ".." folded as text, as the agents
// do. Windows paths get forward slashes, whatever system this runs on. A name
// that starts with "~" is left for the engine to expand.
func Abs(dir, name string) string {
	if isWindows(dir) || isWindows(name) {
		dir, name = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(name, `\`, "/")
		name = strings.TrimPrefix(name, "//?/")
		if !path.IsAbs(name) && !hasDrive(name) && !isHome(name) {
			name = dir + "/" + name
		} else if hasDrive(dir) && path.IsAbs(name) && !strings.HasPrefix(name, "//") {
			name = dir[:2] + name
		}
		switch {
		case hasDrive(name):
			return name[:2] + path.Clean("/"+name[2:])
		case strings.HasPrefix(name, "//"):
			return "/" + path.Clean(name)
		}
	}
	switch {
	case isHome(name) || dir == "" && !path.IsAbs(name):
		return name
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Literal is [Abs] for an agent to which "~" is an ordinary character.
func Literal(dir, name string) string {
	if strings.HasPrefix(name, "~") {
		name = "./" + name
	}
	return Abs(dir, name)
}

func isHome(name string) bool { return name == "~" || strings.HasPrefix(name, "~/") }

func isWindows(name string) bool { return hasDrive(name) || strings.HasPrefix(name, `\\`) }

func hasDrive(name string) bool {
	return len(name) > 2 && isLetter(rune(name[0])) && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// Exists reports whether there is a file or folder at an absolute path.
func Exists(name string) bool {
	if !path.IsAbs(name) && !hasDrive(name) {
		return false
	}
	_, err := os.Stat(name)
	return err == nil
}

// Abs returns the path that the agent makes of a name.
func (u Use) Abs(name string) string {
	if u.PlainTilde {
		return Literal(u.Cwd, name)
	}
	return Abs(u.Cwd, name)
}

// Path returns the file under one of keys.
func (u Use) Path(keys ...string) string { return u.Abs(u.Input.Required(keys...)) }

// Files returns the checks of one action on files.
func Files(action string, paths ...string) []engine.Request {
	var checks []engine.Request
	seen := map[string]bool{}
	for _, name := range paths {
		if !seen[name] {
			seen[name] = true
			checks = append(checks, engine.Request{Scope: engine.ScopeFilesystem, Action: action, Path: name})
		}
	}
	return checks
}

// File is a tool that acts on the file under one of keys.
func File(action string, keys ...string) Tool {
	return Tool{Checks: func(u Use) []engine.Request { return Files(action, u.Path(keys...)) }}
}

// Reads is a tool that shows the file under key to the model. The function
// lines returns the first and last line that it asks for, or zeros.
func Reads(key, howToRange string, lines func(agents.Fields) (first, last int)) Tool {
	tool := File(engine.ActionRead, key)
	tool.Read = func(u Use) agents.Read {
		first, last := lines(u.Input)
		return agents.Read{Path: u.Path(key), Ranged: first != 0 || last != 0, First: max(first, 0), Last: max(last, 0), HowToRange: howToRange}
	}
	return tool
}

// Search is a tool that prints lines of the files in the folders under one of
// dirKeys, or in the working directory, that match the glob under globKey.
func Search(globKey string, dirKeys ...string) Tool {
	return Tool{Checks: func(u Use) []engine.Request {
		dirs := u.Input.Strings(dirKeys...)
		if len(dirs) == 0 {
			dirs = []string{"."}
		}
		var paths []string
		for _, dir := range dirs {
			dir = u.Abs(cmp.Or(dir, "."))
			paths = append(append(paths, dir), Named(dir, u.Input.String(globKey))...)
		}
		return Files(engine.ActionRead, paths...)
	}}
}

// Named returns the paths in dir that a list of globs singles out: a search
// for ".env*" reads .env as surely as one for ".env" does.
func Named(dir, globs string) []string {
	const limit, maxLength = 32, 4096
	var paths []string
	for _, glob := range alternatives(globs[:min(len(globs), maxLength)], limit) {
		for glob := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == ',' || r == ' ' }) {
			folder, name := path.Split(strings.ReplaceAll(glob, "**/", ""))
			stem := Abs(dir, "./"+folder+strings.ReplaceAll(name, "*", ""))
			switch {
			case glob[0] == '!' || len(paths) == limit:
			case !strings.HasPrefix(name, "*") || Exists(stem):
				paths = append(paths, stem)
			case folder != "":
				paths = append(paths, Abs(dir, "./"+folder))
			}
		}
	}
	return paths
}

// alternatives expands the braces of a glob, up to limit results.
func alternatives(glob string, limit int) []string {
	before, rest, _ := strings.Cut(glob, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if !closed {
		return []string{glob}
	}
	var globs []string
	for choice := range strings.SplitSeq(choices, ",") {
		if len(globs) < limit {
			globs = append(globs, alternatives(before+choice+after, limit-len(globs))...)
		}
	}
	return globs
}
