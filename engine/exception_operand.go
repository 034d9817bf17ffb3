package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// amongFiles reports whether one of allowed covers f, wherever f's links and wildcards lead.
func (j *judge) amongFiles(f shell.File, allowed []shell.File, roots []string) bool {
	if f.Unknown {
		return false
	}
	written := j.at.abs(f.Path)
	names := []string{written}
	if f.Glob {
		names = append(names, j.observed().matches(written)...)
	}
	return slices.ContainsFunc(allowed, func(own shell.File) bool {
		if own.Unknown || own.Action != f.Action {
			return false
		}
		want := j.anchored(j.at.clean(own.Path), roots[len(roots)-1])
		for i, name := range names {
			glob := f.Glob && i == 0
			name = j.at.abs(name)
			if !coversPath(own, want, j.followed(name), glob) || !coversPath(own, want, j.followed(path.Clean(name)), glob) {
				return false
			}
		}
		return true
	})
}

// coversPath compares a path with want, the place of own. To delete a folder is
// also to delete what is in it.
func coversPath(own shell.File, want, got string, gotGlob bool) bool {
	wanted, names := strings.Split(want, "/"), strings.Split(got, "/")
	deletesTree := own.Tree && own.Action == shell.Delete
	if len(names) < len(wanted) || len(names) > len(wanted) && !deletesTree {
		return false
	}
	for i, name := range wanted {
		switch {
		case gotGlob && hasWildcard(names[i]):
			if name != names[i] || !own.Glob && !strings.Contains(name, "[") {
				return false
			}
		case name == names[i]:
		case !own.Glob || !globMatch(name, names[i]):
			return false
		}
	}
	return true
}

// onlyDeletes reports whether every word after the program is a flag or a path
// to delete. Their order and number then do not matter, as long as each is covered.
func onlyDeletes(c *shell.Command) bool {
	operands := 0
	for _, f := range c.Files {
		if f.Direct {
			continue
		}
		if f.Action != shell.Delete {
			return false
		}
		operands++
	}
	plain := 0
	for _, word := range c.Words[1:] {
		if !strings.HasPrefix(word, "-") {
			plain++
		}
	}
	return operands > 0 && operands == plain
}

// flagSet gives the spellings of a delete's flags one form: -rf, -f -R and --recursive --force.
func flagSet(c *shell.Command) []string {
	var flags []string
	for _, word := range c.Words[1:] {
		switch {
		case word == "--" || !strings.HasPrefix(word, "-"):
		case word == "--recursive" || word == "--force":
			flags = append(flags, word[2:3])
		case c.PowerShell || strings.HasPrefix(word, "--"):
			flags = append(flags, strings.ToLower(word))
		default:
			flags = append(flags, strings.Split(strings.ReplaceAll(word[1:], "R", "r"), "")...)
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}
