package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// lookedUp stands for the folder in which a program was found on the PATH.
const lookedUp = "$PATH/"

// freshTemp stands for what mktemp has just made. No variable is spelt like this.
const freshTemp = "/tmp/${mktemp()}"

// builtin follows the commands that the table cannot describe: those that change
// the shell's state, print what can be known, or have a grammar of their own. It
// reports whether it has accounted for the command's output.
func (inv *invocation) builtin() bool {
	w, args := inv.w, inv.argv[1:]
	switch inv.spec.name {
	case "cd", "set-location", "push-location":
		inv.changeDir()
	case "popd", "pop-location":
		if stack, _ := w.lookup("DIRSTACK"); len(stack) > 0 {
			w.set(dirVar, stack[:1])
			w.set("DIRSTACK", stack[1:])
		}
	case "set":
		if len(inv.operands) > 0 || slices.Contains(inv.Words, "--") {
			w.set("@", inv.operands)
		}
		if inv.HasFlag("e", false) || inv.HasFlag("o=errexit", false) {
			w.errexit = strings.HasPrefix(inv.Words[1], "-")
		}
	case "shift":
		inv.shift()
	case "read":
		inv.readVariables()
	case "unset":
		for _, name := range inv.Args {
			if syntax.ValidName(name) {
				w.set(name, nil)
			}
		}
	case "alias":
		for _, arg := range inv.Args {
			if w.aliases == nil {
				w.aliases = map[string]string{}
			}
			name, text, _ := strings.Cut(arg, "=")
			w.aliases[name] = text
		}
	case "true":
	case "echo", "write-output":
		inv.echo(args)
	case "printf":
		inv.printf(args)
	case "pwd":
		dir, _ := w.variable("PWD")
		inv.println(dir...)
	case "mktemp":
		inv.println(unknown(freshTemp))
	case "which", "command":
		if inv.spec.name == "command" && !inv.mode(roleInert) {
			return false
		}
		for _, name := range inv.Args {
			inv.println(unknown(lookedUp + name))
		}
	case "realpath":
		for _, v := range inv.operands {
			inv.println(w.locate(v))
		}
	case "join-path":
		inv.println(w.joinWords(inv.operands, "/"))
	case "pgrep":
		inv.println(unknown("${pid:" + strings.Join(strings.Fields(strings.Join(inv.Args, " ")), ",") + "}"))
	case "ls", "get-childitem", "get-item":
		return inv.listNames()
	case "head", "sort", "uniq", "grep":
		return inv.filterNames()
	case "cat", "tee":
		inv.passOn()
	case "find":
		inv.find()
	case "apply_patch":
		inv.applyPatch()
		return false
	default:
		return inv.printTop()
	}
	return true
}

// printTop follows git rev-parse --show-toplevel, in the folder for which its answer is known.
func (inv *invocation) printTop() bool {
	w := inv.w
	asks := inv.Name == "git" && slices.Equal(inv.Words[1:], []string{"rev-parse", "--show-toplevel"})
	if !asks || w.top == "" || w.remote || w.inSubmodules || inv.GitElsewhere || inv.Dir != w.start[0].text {
		return false
	}
	inv.println(word{text: w.top})
	return true
}

func (inv *invocation) println(lines ...word) {
	for _, v := range lines {
		inv.w.print(inv.w.out, v)
		inv.w.print(inv.w.out, word{text: "\n"})
	}
}

// shift drops arguments from each list that the script may have.
func (inv *invocation) shift() {
	n, _ := strconv.Atoi(strings.Join(inv.Args, ""))
	n = max(n, 1)
	lists := slices.Clone(inv.w.vars["@"])
	for i, params := range lists {
		if n <= len(params) && !params[0].unknown {
			lists[i] = params[n:]
		}
	}
	if lists != nil {
		inv.w.setAll("@", lists)
	}
}

func (inv *invocation) changeDir() {
	w := inv.w
	old, to := w.dir(), word{text: w.home}
	for _, u := range inv.uses {
		if u.role == roleDir {
			to = inv.dir
		}
		if u.text == "-" {
			to = unknown("$OLDPWD")
			if w.vars["OLDPWD"] != nil {
				previous, _ := w.lookup("OLDPWD")
				to = w.joinWords(previous, " ")
			}
		}
	}
	if strings.HasPrefix(inv.Name, "push") {
		stack, _ := w.lookup("DIRSTACK")
		w.spend(len(stack))
		w.set("DIRSTACK", append(value{old}, stack...))
	}
	// The shell folds ".." as text here. "~/.." has no folded form.
	if !strings.HasPrefix(to.text, "~") {
		to.text = path.Clean(to.text)
	}
	w.dirChanges++
	w.set("OLDPWD", value{old})
	w.set(dirVar, value{to})
}

// readVariables follows read, mapfile and getopts.
func (inv *invocation) readVariables() {
	w := inv.w
	names := slices.DeleteFunc(append(slices.Clone(inv.Args), "REPLY"), func(name string) bool { return !syntax.ValidName(name) })
	for _, name := range names {
		w.set(name, value{{text: "$" + name, unknown: true, origin: w.in}})
	}
	if inv.Name != "read" || len(names) != 2 || inv.HasFlag("a", false) || !w.in.exact() || !w.spend(len(w.in.text)) {
		return
	}
	var lines []value
	for line := range strings.Lines(string(w.in.text)) {
		if len(lines) == maxChoices/2 {
			lines = append(lines, value{{text: "$" + names[0], unknown: true, doubts: dropped}})
			break
		}
		lines = append(lines, value{w.in.item(strings.TrimSpace(line))})
	}
	w.setAll(names[0], lines)
}

// item returns one line or field of a stream as a word.
func (s *stream) item(text string) word {
	if !s.vague {
		return word{text: text}
	}
	v := wildWord(text)
	v.unknown, v.origin = true, s
	if s.dropped {
		v.doubts = dropped
	}
	return v
}

func (inv *invocation) echo(args []word) {
	if inv.w.out == nil {
		return
	}
	newline := true
	for len(args) > 0 && len(args[0].text) > 1 && args[0].text[0] == '-' && strings.Trim(args[0].text[1:], "neE") == "" {
		newline = newline && !strings.Contains(args[0].text, "n")
		args = args[1:]
	}
	v := inv.w.joinWords(args, " ")
	if inv.HasFlag("e", false) {
		v.text, _, _ = expand.Format(&expand.Config{}, "%b", []string{v.text})
	}
	v.unknown = v.unknown || v.glob != ""
	if newline {
		v.text += "\n"
	}
	inv.w.print(inv.w.out, v)
}

func (inv *invocation) printf(args []word) {
	w, out := inv.w, inv.w.out
	if len(args) > 1 && args[0].text == "-v" && syntax.ValidName(args[1].text) {
		name := args[1].text
		out, args = &stream{}, args[2:]
		defer func() { w.set(name, value{w.substitution(out, "$"+name)}) }()
	}
	if len(args) > 0 && args[0].text == "--" {
		args = args[1:]
	}
	if out == nil || len(args) == 0 {
		return
	}
	all, format, rest := w.joinWords(args, " "), args[0].text, texts(args[1:])
	// A width such as %999999999s would cost what it says.
	if strings.Contains(format, "*") || hasLongNumber(format) {
		out.opaque = true
		return
	}
	for w.spend(len(format)) {
		text, used, err := expand.Format(&expand.Config{}, format, rest)
		all.text, out.opaque = text, out.opaque || err != nil
		w.print(out, all)
		rest = rest[min(used, len(rest)):]
		if used == 0 || len(rest) == 0 {
			break
		}
	}
}

func hasLongNumber(format string) bool {
	for _, verb := range strings.Split(format, "%")[1:] {
		verb = strings.TrimLeft(verb, "-+ #0")
		if len(verb)-len(strings.TrimLeft(verb, "0123456789.")) > 2 {
			return true
		}
	}
	return false
}

// passOn follows cat and tee, which print what they are given.
func (inv *invocation) passOn() {
	w := inv.w
	if w.out == nil {
		return
	}
	if inv.spec.name == "tee" || len(inv.operands) == 0 {
		w.pour(w.out, w.in)
		return
	}
	for _, v := range inv.operands {
		w.pour(w.out, w.content(v))
	}
}
