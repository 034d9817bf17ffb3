package shell

import (
	"slices"
	"strings"
)

// readCode turns the usual calls with literal arguments, in Python or JavaScript,
// into pieces. It reads tokens, and knows nothing of what would really run.
func (inv *invocation) readCode(code word) {
	language := inv.spec.name
	if language != "python" && language != "node" || !inv.w.spend(len(code.text)) {
		return
	}
	r := codeReader{inv: inv, dir: inv.dir, code: code, python: language == "python", effects: map[[2]string]callEffect{}}
	r.tokens = codeTokens(code.text, r.python)
	for i, t := range r.tokens {
		switch {
		case t.isString || inv.w.stopped:
		case r.is(i+1, "=") && !r.is(i+2, "=") && !r.is(i-1, "."):
			r.assign(t.text, i+2)
		case r.is(i+1, "(") && t.text == "Path":
			r.method(i)
		case r.is(i+1, ".") && r.paths[t.text].text != "":
			r.method(i)
		case r.is(i+1, "("):
			r.function(i)
		}
	}
}

type codeReader struct {
	inv     *invocation
	dir     word // where the last chdir leads, if it has run
	code    word
	python  bool
	tokens  []codeToken
	paths   map[string]word // the variables that hold a literal
	effects map[[2]string]callEffect
}

// is reports whether token i is that name or mark.
func (r *codeReader) is(i int, text string) bool {
	return 0 <= i && i < len(r.tokens) && !r.tokens[i].isString && r.tokens[i].text == text
}

func (r *codeReader) effect(receiver, name string) callEffect {
	if receiver != "os" && receiver != "db" && receiver != "" {
		receiver = "other"
	}
	key := [2]string{receiver, name}
	if _, known := r.effects[key]; !known {
		r.effects[key] = effectOf(receiver, name, r.code.text)
	}
	return r.effects[key]
}

func (r *codeReader) assign(name string, at int) {
	v, end, ok := r.literal(at, 0)
	delete(r.paths, name)
	if ok && (end == len(r.tokens) || r.is(end, "\n") || r.is(end, ";")) {
		if r.paths == nil {
			r.paths = map[string]word{}
		}
		r.paths[name] = v
	}
}

// arguments reads the literals that a call's arguments start with; a list gives
// its items. It reports whether there was a list.
func (r *codeReader) arguments(i int) (args []word, listed bool) {
	for {
		if r.is(i, "[") {
			i, listed = i+1, true
		}
		v, end, ok := r.literal(i, 0)
		ends := r.is(end, ",") || r.is(end, ")") || r.is(end, "]")
		if !ok || !ends {
			return args, listed
		}
		args = append(args, v)
		if !r.is(end, ",") {
			return args, listed
		}
		i = end + 1
	}
}

// optionAt returns the index of the token after "name:" or "name=" among the arguments at i, or -1.
func (r *codeReader) optionAt(i int, name string) int {
	for open, end := 1, min(i+32, len(r.tokens)-2); i < end && open > 0; i++ {
		switch {
		case r.is(i, name):
			return i + 2
		case r.is(i, "("):
			open++
		case r.is(i, ")"):
			open--
		}
	}
	return -1
}

func (r *codeReader) option(i int, name string) string {
	if at := r.optionAt(i, name); at >= 0 {
		return r.tokens[at].text
	}
	return ""
}

// function follows name(ARGUMENTS), where the name is token i.
func (r *codeReader) function(i int) {
	receiver := ""
	if i >= 2 && r.is(i-1, ".") {
		receiver = r.tokens[i-2].text
	}
	// The method of a Path takes its content or mode first, and not its name.
	ofPath := r.python && receiver != "" && !slices.Contains([]string{"os", "io", "codecs", "gzip", "shutil"}, receiver)
	effect := r.effect(receiver, r.tokens[i].text)
	if effect == 0 || ofPath && effect != runsCommand && effect != runsSQL {
		return
	}
	switch args, listed := r.arguments(i + 2); {
	case effect == changesDir:
		r.dir = r.inv.w.enter(r.dir, r.value(i+2))
	case len(args) > 0:
		r.perform(effect, args, listed, i+2)
	case effect == deletesTree:
		r.embed(func() { r.inv.w.run([]word{{text: "rm"}, {text: "-r"}, computed}, false) })
	case effect == deletesFile:
		r.embed(func() { r.inv.w.run([]word{{text: "rm"}, computed}, false) })
	}
}

// method follows Path(NAME).method(ARGUMENTS), where the path starts at token i.
func (r *codeReader) method(i int) {
	v, end, ok := r.literal(i, 0)
	if !ok || !r.python || !r.is(end, ".") || !r.is(end+2, "(") {
		return
	}
	if effect := r.effect("path", r.tokens[end+1].text); effect != runsCommand && effect != runsSQL {
		args, _ := r.arguments(end + 3)
		r.perform(effect, append([]word{v}, args...), false, end+3)
	}
}

// perform records one call, whose arguments start at token at. Nothing shows whether
// a change of folder is reached, so the call counts both with it and without.
func (r *codeReader) perform(effect callEffect, args []word, listed bool, at int) {
	start, dir := r.inv.dir, r.dir
	if cwd := r.optionAt(at, "cwd"); cwd >= 0 && effect == runsCommand {
		dir = r.inv.w.enter(dir, r.value(cwd))
	}
	r.performHere(effect, args, listed, at)
	if dir.text != start.text && effect != runsSQL {
		r.inv.dir = dir
		r.performHere(effect, args, listed, at)
		r.inv.dir = start
	}
}

func (r *codeReader) performHere(effect callEffect, args []word, listed bool, at int) {
	inv, target := r.inv, args[0]
	if effect == opensFile {
		mode := r.option(at, "mode")
		if len(args) > 1 {
			mode = args[1].text
		}
		effect = effectOfMode(mode)
	}
	if effect == deletesFile && r.option(at, "recursive") == "true" {
		effect = deletesTree
	}
	switch effect {
	case runsCommand:
		if listed {
			r.embed(func() { inv.w.run(args, false) })
		} else {
			r.embed(func() { inv.w.script(target.text) })
		}
	case deletesTree, deletesFile:
		argv := []word{{text: "rm"}}
		if effect == deletesTree && r.option(at, "force") == "true" {
			argv = append(argv, word{text: "-rf"})
		} else if effect == deletesTree {
			argv = append(argv, word{text: "-r"})
		}
		r.embed(func() { inv.w.run(append(argv, word{text: "--"}, target), false) })
	case copiesFile, movesFile:
		program := word{text: "cp"}
		if effect == movesFile {
			program.text = "mv"
		}
		if len(args) > 1 {
			r.embed(func() { inv.w.run([]word{program, {text: "--"}, target, args[1]}, false) })
		}
	case readsFile:
		inv.addFile(target, Read)
	case writesFile:
		inv.addFile(target, Write)
		inv.addLoss(Overwritten, target).Routine = true
	case appendsToFile:
		inv.addFile(target, Write)
	case runsSQL:
		if inv.w.spend(len(r.code.text)/64) && !strings.Contains(r.code.text, ":memory:") {
			inv.addSQL(target.text)
		}
	}
}

func effectOfMode(mode string) callEffect {
	switch {
	case strings.Contains(mode, "w"):
		return writesFile
	case strings.ContainsAny(mode, "ax+"):
		return appendsToFile
	}
	return readsFile
}

// embed runs fn for a command that was found in the code.
func (r *codeReader) embed(fn func()) {
	w := r.inv.w
	embedded, in := w.embedded, w.in
	w.embedded, w.in = true, &stream{}
	r.inv.within(func() { w.nested(fn) })
	w.embedded, w.in = embedded, in
}
