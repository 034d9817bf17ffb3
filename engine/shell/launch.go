package shell

import (
	"slices"
	"strings"
)

// launch follows the commands and scripts that the command runs, if it runs any.
func (inv *invocation) launch() (launched bool) {
	w, spec := inv.w, inv.spec
	hasCode := false
	for _, u := range inv.uses {
		switch u.role {
		case roleCommand:
			inv.within(func() { inv.wrap(inv.rest) })
		case roleLine:
			inv.runScript(w.joinWords(inv.rest, " "), nil)
		case roleScript:
			inv.runScript(u.word, nil)
		case roleEncoded:
			w.unreadable(inv.Text(), "the script is encoded")
		case roleSource:
			switch {
			case inv.mode(roleInline):
				inv.runScript(u.word, inv.rest[min(1, len(inv.rest)):])
			case inv.mode(roleStdin):
				continue
			default:
				inv.noteScriptFile(u.word)
				inv.runStream(w.content(u.word), inv.rest)
			}
		case roleProgram:
			hasCode = true
			inv.noteScriptFile(u.word)
			content := w.content(u.word)
			inv.RunsOutputOf = append(inv.RunsOutputOf, content.producers()...)
			inv.readCode(content.word())
			continue
		case roleCode, roleModule:
			hasCode = true
			inv.runsValue(u.word)
			inv.readCode(u.word)
			continue
		default:
			continue
		}
		launched = true
	}
	if inv.tool != nil {
		inv.startTool()
	}
	isShell := spec.has(roleSource) && !spec.here
	startsShell := inv.mode(roleStdin) || spec.has(roleLine) && spec.name != "eval"
	switch {
	case launched || hasCode:
	case spec.has(roleProgram):
		inv.RunsOutputOf = w.in.producers()
		inv.readCode(w.in.word())
	case isShell, startsShell && w.in != nil:
		inv.runStream(w.in, nil)
	case w.written != nil && strings.ContainsAny(inv.Words[0], `/\`):
		// The script may be running a script that it has just written.
		content := w.content(inv.argv[0])
		shebang, _, _ := strings.Cut(string(content.text[:min(len(content.text), 80)]), "\n")
		namesShell := strings.HasPrefix(shebang, "#!") && strings.Contains(shebang, "sh")
		if namesShell || strings.HasSuffix(inv.Name, ".sh") {
			inv.runStream(content, inv.argv[1:])
		}
	}
	return launched && inv.Wrapper
}

// noteScriptFile fills in ScriptFile. A file that is named like a known program is not that program.
func (inv *invocation) noteScriptFile(file word) {
	name := programName(file.text)
	if findProgram(name) != nil || !inv.w.spend(wordCost*len(inv.rest)) {
		return
	}
	script := invocation{w: inv.w, argv: append([]word{file}, inv.rest...), dir: inv.dir}
	script.Command = Command{Words: texts(script.argv), Name: name, Dir: inv.dir.text, Via: inv.Via, Captured: inv.Captured, Indirect: true}
	script.parse()
	inv.ScriptFile = &script.Command
}

// startTool follows a guess at the tool that the command starts.
func (inv *invocation) startTool() {
	w, first := inv.w, len(inv.w.Commands)
	inv.within(func() { w.nested(func() { w.run(inv.tool, false) }) })
	if len(w.Commands) > first {
		w.Commands[first].Indirect = true
	}
}

func (w *walker) joinWords(words []word, between string) word {
	b := builder{w: w, whole: true}
	for i, v := range words {
		if i > 0 {
			b.write(between, false)
		}
		b.add(v, inQuotes)
	}
	return b.current()
}

// within runs fn where the command's children run.
func (inv *invocation) within(fn func()) {
	w := inv.w
	inv.Wrapper = true
	if inv.spec.here {
		fn()
		return
	}
	parent := w.process
	w.errexit = false
	w.inSubmodules = w.inSubmodules || inv.spec.name == "git submodule foreach"
	if inv.spec.remote {
		w.remote, w.via = true, append(slices.Clip(w.via), inv.Name)
	}
	w.subshell(func() {
		if inv.dir.text != inv.Dir {
			w.set(dirVar, value{inv.dir})
		}
		fn()
	})
	w.process = parent
}

// wrap runs a wrapped command, after any NAME=value words.
func (inv *invocation) wrap(argv []word) {
	w := inv.w
	for len(argv) > 0 && (argv[0].text == "-" || argv[0].text == "--" || w.assignWord(argv[0])) {
		argv = argv[1:]
	}
	if inv.spec.name == "rtk" {
		argv = behindRTK(argv)
	}
	first := len(w.Commands)
	w.nested(func() {
		switch {
		case len(argv) == 0:
		case inv.spec.name == "xargs":
			inv.xargs(argv)
		case inv.spec.name == "fd":
			inv.fdExec(argv)
		case inv.spec.guess && (argv[0].glob != "" || argv[0].unknown || argv[0].text == "."):
			// As in go run . or go run *.go, the operand names no program.
		default:
			w.run(argv, false)
		}
	})
	if inv.spec.guess && len(w.Commands) > first {
		w.Commands[first].Indirect = true
	}
}

// runsValue notes where code comes from. Output that is only put into it, as in
// "print('$TOKEN')", is data.
func (inv *invocation) runsValue(code word) {
	if code.startsUnknown() {
		inv.RunsOutputOf = append(inv.RunsOutputOf, code.origin.producers()...)
	}
}

func (inv *invocation) runScript(v word, args []word) {
	w := inv.w
	if v.text == "-" && inv.spec.inPwsh {
		inv.runStream(w.in, args)
		return
	}
	inv.runsValue(v)
	if v.unknown && !inv.spec.here {
		args = append(slices.Clip(args), unknown("$@")) // A $1 in it may be the outer shell's.
	}
	inv.within(func() {
		if !inv.spec.here || len(args) > 0 {
			w.set("@", args)
		}
		if inv.spec.inPwsh {
			w.powerShellScript(v.text)
		} else {
			w.script(v.text)
		}
	})
}

// runStream follows a script that is read from a pipe or a file. What a file on
// the disk holds is out of sight, as any program's own code is.
func (inv *invocation) runStream(s *stream, args []word) {
	w := inv.w
	switch {
	case s == nil:
		w.unreadable(inv.Text(), "the shell would take its commands from the terminal")
		return
	case s.opaque && !s.stored:
		w.unreadable(inv.Text(), "the script is the output of another command")
	}
	if s.dropped {
		w.forgot(inv.Text())
	}
	inv.RunsOutputOf = append(inv.RunsOutputOf, s.from...)
	if len(s.text) > 0 {
		in := w.in
		if s == in {
			w.in = &stream{}
		}
		inv.runScript(word{text: string(s.text)}, args)
		w.in = in
	}
}
