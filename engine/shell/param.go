package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// underHome gives the usual value of the system's variables for folders in the home.
func underHome(name string) (string, bool) {
	switch name {
	case "HOME", "USERPROFILE":
		return "", true
	case "XDG_CONFIG_HOME":
		return "/.config", true
	case "APPDATA":
		return "/AppData/Roaming", true
	case "GNUPGHOME":
		return "/.gnupg", true
	}
	return "", false
}

// usualFolder reads a path that starts at $TOOL_HOME or $TOOL_CONFIG_DIR as one
// in ~/.tool, which is where programs keep their settings by convention.
func (w *walker) usualFolder(v word) word {
	if !v.startsUnknown() {
		return v
	}
	spelling, _, _ := strings.Cut(strings.ReplaceAll(v.text, `\`, "/"), "/")
	name := strings.ToLower(strings.Trim(spelling, "${}"))
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "env:"), "?")
	tool, kind, _ := strings.Cut(strings.TrimSuffix(name, ":"), "_")
	if !syntax.ValidName(tool) || kind != "home" && kind != "config_dir" {
		return v
	}
	folder := word{text: w.home + "/." + tool}
	v = v.cut(len(spelling))
	if v.glob != "" {
		v.glob = folder.pattern() + v.glob
	}
	v.text = folder.text + v.text
	return v
}

// variable returns the value of $name, if it can be known.
func (w *walker) variable(name string) (value, bool) {
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		args, ok := w.lookup("@")
		if n <= len(args) {
			return args[n-1 : n], true
		}
		// An unknown argument may stand for several.
		return nil, ok && (len(args) == 0 || !args[len(args)-1].unknown)
	}
	if name == "*" {
		name = "@"
	}
	if v, ok := w.lookup(name); ok {
		return v, true
	}
	if rest, ok := underHome(name); ok {
		return value{{text: w.home + rest, unknown: rest != ""}}, true
	}
	switch name {
	case "PWD":
		dir := w.dir()
		dir.text = cmp.Or(dir.text, ".")
		return value{dir}, true
	case "SHELL", "BASH":
		return value{unknown("/bin/sh")}, true
	case "TMPDIR", "TEMP":
		return value{{text: "/tmp", unknown: true, doubts: inTemp}}, true
	case "IFS":
		return value{{text: " \t\n"}}, true
	case "WINDIR", "SYSTEMROOT":
		return value{unknown("C:/Windows")}, true
	}
	return nil, false
}

// param expands $name and ${name...}.
func (b *builder) param(p *syntax.ParamExp, q quoting) {
	w := b.w
	v, all, known := w.elements(p)
	plain := !p.Excl && !p.Length && p.Slice == nil && p.Repl == nil && p.Modifiers == nil && p.Flags == nil
	empty := len(v) == 0 || len(v) == 1 && v[0].text == ""
	operand := func() {
		if p.Exp.Word != nil {
			w.nested(func() { b.operand(p.Exp.Word, q) })
		}
		b.started = b.started || q != bare
		b.field.unknown = b.field.unknown || !known
	}
	if plain && p.Exp != nil {
		switch op := p.Exp.Op; op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if !known && w.printsOnly && p.Param != nil && strings.LastIndexAny(w.source(p), "$`") == 0 {
				b.add(unknown("${"+p.Param.Value+"}"), inQuotes) // What matters is that the variable may be shown.
				return
			}
			// Nothing is known of the environment, so the default is the best guess.
			emptyCounts := op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnsetOrNull
			if !known || len(v) == 0 || empty && emptyCounts {
				operand()
				return
			}
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			if !known || !empty || op == syntax.AlternateUnset {
				operand()
				return
			}
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		default:
			plain = false
		}
	}
	if !p.Short {
		w.scan(p)
	}
	if known && !plain {
		if slices.ContainsFunc(v, isBeyondOperators) {
			b.field.doubts |= dropped
		}
		v, known = w.operate(p, v, all)
	}
	if !known {
		b.add(unknown(w.source(p)), inQuotes)
		return
	}
	starred := p.Param.Value == "*" || indexOf(p) == "*"
	joined := b.whole || q == inHeredoc || q == inQuotes && starred
	for i, element := range v {
		if i > 0 && joined {
			b.write(" ", false)
		} else if i > 0 {
			b.flush()
		}
		b.add(element, q)
	}
	b.started = b.started || q != bare && !all
}

// operand expands the word in ${name:-word}, which is split like a value.
func (b *builder) operand(v *syntax.Word, q quoting) {
	if text, ok := plainText(v); ok && v.Lit() != "" {
		b.add(word{text: text}, q)
	} else {
		b.parts(v.Parts, q)
	}
}

func indexOf(p *syntax.ParamExp) string {
	if index, ok := p.Index.(*syntax.Word); ok {
		return index.Lit()
	}
	return ""
}

// elements returns the words that a parameter stands for, before any operator,
// and whether it asks for all of an array.
func (w *walker) elements(p *syntax.ParamExp) (v value, all, known bool) {
	if p.Param == nil {
		return nil, false, false
	}
	v, known = w.variable(p.Param.Value)
	index := indexOf(p)
	if p.Param.Value == "@" || p.Param.Value == "*" || index == "@" || index == "*" {
		return v, true, known
	}
	n, err := strconv.Atoi(index)
	if p.Index != nil && (err != nil || n < 0 || n >= len(v)) {
		return nil, false, false
	}
	return v[n:min(n+1, len(v))], false, known
}

// maxOperand is the longest value that operators such as ${name%.*} are applied to.
const maxOperand = 1024

func isBeyondOperators(v word) bool { return v.has(dropped) || len(v.text) > maxOperand }

// operate applies an operator, if its variable and its own words are all known.
func (w *walker) operate(p *syntax.ParamExp, v value, all bool) (value, bool) {
	if all && p.Slice != nil && p.Slice.Length == nil && p.Param.Value == "@" {
		if offset, ok := p.Slice.Offset.(*syntax.Word); ok {
			n, err := strconv.Atoi(offset.Lit())
			return v[min(max(n-1, 0), len(v)):], err == nil
		}
	}
	if all || p.Index != nil || len(v) != 1 || len(w.source(p)) > maxOperand || !w.spend(maxOperand) {
		return nil, false
	}
	known := true
	for node := range syntax.Preorder(p) {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ExtGlob:
			return nil, false
		case *syntax.ParamExp:
			known = known && node == syntax.Node(p)
		}
	}
	if !known {
		return nil, false
	}
	env := expand.FuncEnviron(func(name string) string {
		v, ok := w.variable(name)
		if !ok || len(v) != 1 || v[0].unknown || v[0].glob != "" || len(v[0].text) > maxOperand {
			known = false
			return ""
		}
		return v[0].text
	})
	text, err := expand.Literal(&expand.Config{Env: env}, &syntax.Word{Parts: []syntax.WordPart{p}})
	return value{{text: text}}, known && err == nil
}
