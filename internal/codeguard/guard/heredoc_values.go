package guard

import (
	"io"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/internal/base/repo"
)

// unknown is a private-use character. It starts each word that stands in for a
// value which only the running shell has, so that no path is made from one.
const unknown = "\ue000"

func isUnknown(text string) bool { return strings.Contains(text, unknown) }

func (s *script) set(name, value string) { s.variables = append(s.variables, name+"="+value) }

func (s *script) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		switch {
		case a.Naked: // a name or an option, as in "export -n A"
		case a.Append, a.Array != nil, a.Index != nil:
			s.set(a.Name.Value, unknown+a.Name.Value)
		default:
			s.set(a.Name.Value, s.expand(a.Value))
		}
	}
}

// items returns the values of a loop's variable, or one unknown value unless they are a few plain words.
func (s *script) items(list *syntax.WordIter) []string {
	anyValue := []string{unknown + list.Name.Value}
	s.turns += len(list.Items)
	if len(list.Items) == 0 || s.turns > maxTurns {
		return anyValue
	}
	var items []string
	for _, word := range list.Items {
		item := s.expand(word)
		if strings.ContainsAny(item, "*?[{ \t\n") {
			return anyValue
		}
		items = append(items, item)
	}
	return items
}

// destination returns the folder that cd, pushd or popd goes to.
func (s *script) destination(words []string) string {
	last := words[len(words)-1]
	switch {
	case len(words) == 1 && last == "cd":
		return s.home
	case len(words) == 1, strings.HasPrefix(last, "-"), strings.HasPrefix(last, "+"): // one that it was in before
		return unknown
	}
	return s.abs(last)
}

// abs returns a name's absolute path, or unknown.
func (s *script) abs(name string) string {
	switch {
	case isUnknown(name):
		return unknown
	case filepath.IsAbs(name):
		return name
	case isUnknown(s.dir):
		return unknown
	}
	return filepath.Join(s.dir, name)
}

func (s *script) expand(word *syntax.Word) string {
	text, _ := expand.Literal(s.config(), word) // A word that the shell would refuse names no file.
	return text
}

// config expands the working directory and what the script has set. Any other
// value becomes an unknown word, so that the text around it is still checked.
func (s *script) config() *expand.Config {
	known := expand.ListEnviron(s.variables...)
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			switch value := known.Get(name); {
			case name == "PWD" && !isUnknown(s.dir):
				return s.dir
			case value.IsSet(), name == "IFS":
				return value.String()
			}
			return unknown + name
		}),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
		CmdSubst: func(out io.Writer, command *syntax.CmdSubst) error {
			_, err := io.WriteString(out, s.output(command))
			return err
		},
	}
}

// output returns what a command prints, if it only asks where the shell is.
func (s *script) output(command *syntax.CmdSubst) string {
	const anyOutput = unknown + "output"
	if len(command.Stmts) != 1 || isUnknown(s.dir) {
		return anyOutput
	}
	call, ok := command.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return anyOutput
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	switch strings.Join(words, " ") {
	case "pwd", "pwd -L":
		return s.dir
	case "pwd -P":
		return repo.RealPath(s.dir)
	case "git rev-parse --show-toplevel":
		if top, ok := repo.Top(repo.RealPath(s.dir), s.home); ok {
			return top
		}
	}
	return anyOutput
}
