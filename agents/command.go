package agents

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Command returns the program and arguments of a handler, from a line that
// [ParseCommand] accepts or from the form that lists "args" and uses no shell.
// Where it has a line for each system, all must say the same but for the
// program's folder.
func (l Layout) Command(handler []byte) (program string, args []string, ok bool) {
	f := Payload{JSON: handler}.Fields()
	for _, key := range append([]string{"exec"}, l.CommandKeys...) {
		line := f.String(key)
		if line == "" {
			continue
		}
		p, a, parsed := line, f.Strings("args"), true
		listsArgs := key == "exec" || key == "command" && f.Has("args")
		if !listsArgs {
			p, a, parsed = ParseCommand(line)
		}
		switch {
		case !parsed:
			return "", nil, false
		case !ok:
			program, args, ok = p, a, true
		case !slices.Equal(a, args) || baseName(p) != baseName(program):
			return "", nil, false
		}
	}
	return program, args, ok
}

func baseName(program string) string {
	return strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe")
}

// KeepStatus ends a PowerShell line so that it exits as its program did.
const KeepStatus = "; exit $LASTEXITCODE"

// ParseCommand takes a hook's command line apart. It undoes the quoting of
// every plugin, and the spellings that people use by hand.
//
// The line must be one simple command of literal words. It may start with
// PowerShell's "& ", and end in " || exit 0" or " || exit 1", or after "& " in
// [KeepStatus]. Only the program may name variables: a leading
// $HOME comes back as "~", and others as ${NAME}.
func ParseCommand(line string) (program string, args []string, ok bool) {
	line = strings.TrimSpace(line)
	if end := exitEnding().FindStringIndex(line); end != nil {
		line = line[:end[0]]
	}
	if rest, found := strings.CutPrefix(line, "& "); found {
		program, line = cutPowerShellWord(strings.TrimSpace(strings.TrimSuffix(rest, KeepStatus)))
		if below, inHome := strings.CutPrefix(program, "$HOME/"); inHome {
			program = "~/" + below
		}
	} else if m := windowsProgram().FindStringSubmatch(line); m != nil {
		program, line = m[1]+m[2], line[len(m[0]):]
	}
	words, ok := simpleCommand(line)
	if program == "" && len(words) > 0 {
		program, _ = literal(words[0], true)
		words = words[1:]
	}
	if !ok || program == "" {
		return "", nil, false
	}
	for _, word := range words {
		arg, ok := literal(word, false)
		if !ok {
			return "", nil, false
		}
		args = append(args, arg)
	}
	return program, args, true
}

var exitEnding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*\|\|\s*exit [01]$`) })

// windowsProgram matches a first word whose backslashes separate folders.
var windowsProgram = sync.OnceValue(func() *regexp.Regexp {
	const start = `(?:[A-Za-z]:|\.{1,2}|~|%\w+%|\\)\\`
	return regexp.MustCompile(`^(?:"(` + start + `[^"$` + "`" + `]*)"|(` + start + `[^\s"'$;&|<>()` + "`" + `]*))(?:\s|$)`)
})

// simpleCommand returns the words of a line that is no more than words.
func simpleCommand(line string) ([]*syntax.Word, bool) {
	// A line this long is no hook of ours, and could exhaust the parser's stack.
	if len(line) > 16<<10 {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) > 1 || len(file.Last) > 0 {
		return nil, false
	}
	if len(file.Stmts) == 0 {
		return nil, true
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Negated || stmt.Semicolon.IsValid() || len(stmt.Redirs)+len(stmt.Comments)+len(call.Assigns) > 0 {
		return nil, false
	}
	return call.Args, true
}

// literal returns a word without its quoting.
func literal(word *syntax.Word, variables bool) (string, bool) {
	var b strings.Builder
	var add func(parts []syntax.WordPart, quoted bool) bool
	add = func(parts []syntax.WordPart, quoted bool) bool {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				b.WriteString(unescape(part.Value, quoted))
			case *syntax.SglQuoted:
				if part.Dollar {
					return false
				}
				b.WriteString(part.Value)
			case *syntax.DblQuoted:
				if !add(part.Parts, true) {
					return false
				}
			case *syntax.ParamExp:
				if !variables || !isPlainVariable(part) {
					return false
				}
				if b.Len() == 0 && part.Param.Value == "HOME" {
					b.WriteString("~")
				} else {
					b.WriteString("${" + part.Param.Value + "}")
				}
			default:
				return false
			}
		}
		return true
	}
	if !add(word.Parts, false) {
		return "", false
	}
	return b.String(), true
}

func isPlainVariable(p *syntax.ParamExp) bool {
	return p.Param != nil && (p.Short || int(p.End().Offset()-p.Pos().Offset()) == len("${}")+len(p.Param.Value))
}

func unescape(s string, quoted bool) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("\\\"$`", s[i+1]) >= 0) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// cutPowerShellWord splits off the first word. Both results are empty when
// that word is not literal.
func cutPowerShellWord(line string) (word, rest string) {
	m := powerShellWord().FindStringSubmatch(line)
	if m == nil {
		return "", ""
	}
	double := powerShellEscape().ReplaceAllString(m[1], "$1$2")
	return double + strings.ReplaceAll(m[2], "''", "'") + m[3], line[len(m[0]):]
}

var (
	powerShellWord = sync.OnceValue(func() *regexp.Regexp {
		const double = "\"((?:`.|\\$\\('\\$'\\)|\\$[\\w{]|[^\"`$])*)\""
		return regexp.MustCompile(`(?s)^(?:` + double + `|'((?:''|[^'])*)'|([^\s"';&|<>()]+))(?:\s|$)`)
	})
	powerShellEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)`(.)|\\$\\('(\\$)'\\)") })
)
