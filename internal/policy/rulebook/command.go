package rulebook

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/base/hint"
)

// commandRule reads a command as the matchers of a denial or a hold, which also
// meet its other spellings: more flags, more operands, another order.
func commandRule(it *item, target, home string) error {
	target = strings.TrimSuffix(strings.TrimSpace(target), " *")
	if statements := shell.Statements(target); isSQL(target) && len(statements) == 1 {
		it.SQL = statementSpellings(statements[0])
		return nil
	}
	script := shell.Analyze(target, shell.Options{})
	commands := script.Commands
	wraps := len(commands) > 0 && commands[0].Wrapper
	unreadable := len(script.Unreadable) > 0 && !wraps
	several := len(commands) > 1 && !wraps && !commands[1].Indirect
	switch {
	case feedsProgram(target):
		it.PipedFrom, it.Command = programNames(commands[0].Name), withSynonyms(programNames(commands[1].Name), []string{"sh|bash|dash|zsh"})
		return nil
	case setsVariable(target):
		return hint.Wrap(errors.New("a denial or a hold cannot depend on a variable"), "leave it out, and the rule applies whatever its value")
	case len(script.Pipelines) > 0 || len(commands) == 0 || unreadable:
		// A pipeline, or a glob over the program's name, is matched as text.
		it.Pattern = target
		if !strings.HasSuffix(target, "*") {
			it.Pattern += " *"
		}
		return nil
	case several || commands[0].Name == "":
		return hint.Wrap(errors.New("this is not one command"), "add a rule for each command by itself")
	}
	c := &commands[0]
	it.Command = programNames(c.Name)
	givesSQL := func(i int) bool {
		return len(c.SQL) == 1 && i < len(c.Words) && slices.Equal(shell.Statements(c.Words[i]), c.SQL)
	}
	// The values of flags, and the words of a wrapped command, are no operands.
	var others []string
	operands := c.Args
	for i, word := range c.Words[1:] {
		// After a long flag, a plain word may be its value, which can also be attached with =.
		mayBeValue := strings.HasPrefix(c.Words[i], "--") && !strings.Contains(c.Words[i], "=") && len(it.Args) >= c.Leading && !isFile(c, word)
		name, value, hasValue := strings.Cut(word, "=")
		flags := flagsIn(c, name)
		isOperand := len(operands) > 0 && word == operands[0]
		switch {
		case givesSQL(i + 1):
			// The statement counts in any letter case, and by any flag, heredoc or pipe.
			it.SQL = statementSpellings(c.SQL[0])
			continue
		case flags != nil && givesSQL(i+2):
			continue
		case isOperand && (mayBeValue || setsVariable(word)): // As with make, it may stand anywhere.
			others, operands = append(others, word), operands[1:]
		case isOperand:
			it.Args, operands = append(it.Args, spellings(c, word, home)), operands[1:]
		case flags == nil && word != "--":
			others = append(others, strings.TrimPrefix(word, "~"))
		case flags != nil && hasValue:
			others = append(others, value)
		}
		it.Flags = append(it.Flags, flags...)
	}
	if others != nil {
		it.Pattern = "*" + strings.Join(others, "*") + "*"
	}
	widen(it)
	return nil
}

// feedsProgram reports whether a target is only two programs and a pipe, as "curl | sh" is.
func feedsProgram(target string) bool {
	return regexp.MustCompile(`^\w[\w.-]* *\| *\w[\w.-]*$`).MatchString(target)
}

func setsVariable(target string) bool {
	return regexp.MustCompile(`^[A-Za-z_]\w*=`).MatchString(target)
}

// isSQL reports whether a target is a statement, which no command would ever match.
func isSQL(target string) bool {
	first, _, _ := strings.Cut(target, " ")
	verbs := []string{"DROP", "TRUNCATE", "DELETE", "ALTER", "UPDATE", "INSERT", "CREATE", "GRANT", "REVOKE"}
	// In lower case, most of these could be programs.
	starts := func(words string) bool { return strings.HasPrefix(strings.ToUpper(target), words) }
	return slices.Contains(verbs, first) || slices.ContainsFunc([]string{"DROP ", "DELETE FROM", "ALTER TABLE", "TRUNCATE TABLE"}, starts)
}

// flagsIn returns the flags that a word gives to c.
func flagsIn(c *shell.Command, word string) []string {
	name := strings.TrimLeft(word, "-")
	if name == word || name == "" {
		return nil
	}
	var names []string
	if !strings.HasPrefix(word, "--") && (len(name) <= 3 || !c.HasFlag(name, false)) {
		names = slices.DeleteFunc(strings.Split(name, ""), func(letter string) bool { return !c.HasFlag(letter, false) })
	}
	if len(names) == 0 && c.HasFlag(name, false) {
		names = []string{name}
	}
	if len(names) == 0 {
		return nil
	}
	return names
}

func isFile(c *shell.Command, operand string) bool {
	return slices.ContainsFunc(c.Files, func(f shell.File) bool { return path.Clean(f.Path) == path.Clean(operand) })
}

// spellings returns an operand with the other ways to write it, if it is a path.
func spellings(c *shell.Command, operand, home string) string {
	// In a rule, | stands between alternatives.
	word := strings.ReplaceAll(operand, "|", "?")
	clean := path.Clean(word)
	if !isFile(c, operand) {
		return strings.Replace(word, "~/", "*/", 1)
	}
	var names []string
	switch {
	case clean == "/":
		return clean
	case clean == "~":
		names = []string{"~", home}
	case strings.HasPrefix(clean, "~/"):
		names = []string{"*" + clean[1:]}
	case path.IsAbs(clean) || clean == "." || clean == "..":
		names = []string{clean}
	default:
		names = []string{clean, "*/" + clean}
	}
	for _, name := range names {
		names = append(names, name+"/")
	}
	return strings.Join(names, "|")
}
