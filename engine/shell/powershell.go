package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// startsPowerShell spots PowerShell in a script that is said to be POSIX: agents
// do not always tell which shell they use.
func (w *walker) startsPowerShell(args []*syntax.Word) bool {
	name := strings.ToLower(args[0].Lit())
	if strings.Contains(name, "-") {
		spec := findProgram(name)
		return spec != nil && spec.isCmdlet
	}
	recurse := func(v *syntax.Word) bool { return len(v.Parts) == 1 && strings.EqualFold(v.Lit(), "-recurse") }
	if w.sawCmdlet || slices.ContainsFunc(args[1:], recurse) {
		return findProgram(aliasPrefix+name) != nil
	}
	return name == "iwr" || name == "irm"
}

// pwshReader splits PowerShell into commands. It knows quoting, grouping and
// assignment; expressions are only searched for the commands inside them.
type pwshReader struct {
	*walker
	text string
	pos  int
}

var pwshPunctuation = []string{"–", "-", "—", "-", "‘", "'", "’", "'", "“", `"`, "”", `"`, "\u00a0", " "}

func (w *walker) powerShellScript(src string) {
	if !w.spend(reparseCost * len(src)) {
		return
	}
	if strings.ContainsFunc(src, func(r rune) bool { return r > 0x7f }) {
		src = strings.NewReplacer(pwshPunctuation...).Replace(src)
	}
	outer := w.powerShell
	w.powerShell = true
	(&pwshReader{walker: w, text: src}).block(0)
	w.powerShell = outer
}

func (r *pwshReader) more() bool { return r.pos < len(r.text) && !r.stopped }

func (r *pwshReader) take(prefix string) bool {
	ok := strings.HasPrefix(r.text[r.pos:], prefix)
	if ok {
		r.pos += len(prefix)
	}
	return ok
}

// until returns the text up to end, and moves past that.
func (r *pwshReader) until(end string) string {
	text, _, found := strings.Cut(r.text[r.pos:], end)
	r.pos = min(r.pos+len(text)+len(end), len(r.text))
	if !found && end != "\n" {
		r.invalid(end)
	}
	return text
}

func (r *pwshReader) invalid(missing string) {
	r.unreadable(r.text, "it is not valid PowerShell ("+strings.TrimSpace(missing)+" is missing)")
}

// block reads statements up to closer, which is 0 for the end of the script.
func (r *pwshReader) block(closer byte) {
	r.nested(func() {
		in, out := r.in, r.out
		defer func() { r.in, r.out = in, out }()
		for r.more() {
			if c := r.text[r.pos]; c == ')' || c == '}' {
				r.pos++
				if c == closer {
					return
				}
				r.invalid("an opening bracket")
				continue
			}
			r.out = out
			if piped := r.statement(); piped != nil {
				r.in = piped
			} else {
				r.in = in
			}
		}
		if closer != 0 {
			r.invalid(string(closer))
		}
	})
}

// statement reads one command or expression. If a pipe follows, it returns that.
func (r *pwshReader) statement() (piped *stream) {
	var argv []word
	var files []File
	target, expression, called := "", false, false
words:
	for r.more() {
		switch c := r.text[r.pos]; {
		case r.take(" "), r.take("\t"), r.take("\r"), r.take(","), r.take("`\n"), r.take("`\r\n"):
		case r.take("<#"):
			r.until("#>")
		case c == '#':
			r.until("\n")
			if len(argv) > 0 {
				break words
			}
		case r.take("&&"), r.take("||"), c == ')', c == '}':
			break words
		case r.take("\n"), r.take(";"):
			if len(argv) > 0 || c == ';' {
				break words
			}
		case r.take("|"):
			piped = &stream{}
			break words
		case r.take("&"):
			called = true
			if len(argv) > 0 {
				break words
			}
		case c == '>' || strings.IndexByte("123456*", c) >= 0 && strings.HasPrefix(r.text[r.pos+1:], ">"):
			files = append(files, r.redirectTo()...)
		case expression && len(argv) == 1 && (r.take("=") || r.take("+=") || r.take("in ")):
			argv, expression = nil, false
		default:
			start := r.pos
			v := r.word(len(argv) == 0)
			if len(argv) == 0 && !called {
				spelling := strings.ToLower(r.text[start:min(r.pos, start+maxOperand)])
				if spelling == "return" || spelling == "throw" {
					continue
				}
				expression = strings.IndexByte(`$'"([{@-!0123456789`, c) >= 0 || slices.Contains(pwshKeywords, spelling)
				if c == '$' && target == "" && strings.HasPrefix(strings.TrimLeft(r.text[r.pos:], " "), "=") {
					target = pwshName(spelling[1:])
				}
			}
			argv = append(grown(argv), v)
		}
	}
	if piped != nil || target != "" {
		r.out = &stream{}
	}
	output := r.out
	r.redirects = append(r.redirects, files...)
	if expression && len(argv) > 0 {
		r.print(output, r.joinWords(argv, " "))
	} else {
		r.run(argv, false)
	}
	r.addFiles(r.redirects)
	r.redirects = nil
	if target != "" {
		r.set(target, value{r.substitution(output, "$"+target)})
	}
	if piped == nil {
		return nil
	}
	return output
}

var pwshKeywords = []string{"if", "elseif", "else", "for", "foreach", "while", "do", "until", "switch", "try", "catch", "finally", "function", "param"}

// pwshName gives $env:Path and $PATH the one name by which variables are kept.
func pwshName(name string) string {
	return strings.ToUpper(name[strings.LastIndexByte(name, ':')+1:])
}

func (r *pwshReader) redirectTo() []File {
	r.until(">")
	appends := r.take(">")
	if r.take("&1") || r.take("&2") {
		return nil
	}
	for r.take(" ") {
	}
	v := r.word(false)
	f, ok := r.file(r.dir(), v, Write)
	if !ok || strings.EqualFold(v.text, "$null") || strings.EqualFold(v.text, "nul") {
		return nil
	}
	f.Direct = true
	if !appends {
		r.Redirected = append(r.Redirected, r.lossOf(Overwritten, r.dir(), v))
	}
	return []File{f}
}
