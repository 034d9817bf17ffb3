package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expansion is one way in which a simple command may expand.
type expansion struct {
	assigns []assignment
	argv    []word
	dir     word
}

type assignment struct {
	name  string
	value value
}

func (w *walker) call(c *syntax.CallExpr) {
	if len(c.Args) > 0 && w.startsPowerShell(c.Args) {
		w.sawCmdlet = true
		w.powerShellScript(w.source(c))
		return
	}
	if len(c.Args) > 0 && w.aliases != nil {
		if name := c.Args[0].Lit(); w.aliases[name] != "" {
			// Only an interactive shell expands aliases, so both readings count.
			text := w.aliases[name]
			w.aliases[name] = ""
			w.maybe(func() { w.script(text + w.source(c)[len(w.source(c.Args[0])):]) })
			w.aliases[name] = text
		}
	}
	w.expandAndRun(c.Assigns, c.Args)
}

func (w *walker) expandAndRun(assigns []*syntax.Assign, args []*syntax.Word) {
	ways := make([]expansion, 0, 1)
	w.eachChoice(func() {
		outer := w.printsOnly
		w.printsOnly = w.out == nil && len(args) > 0 && (args[0].Lit() == "echo" || args[0].Lit() == "printf" && !setsVariable(args))
		way := expansion{argv: w.fields(args), dir: w.dir()}
		w.printsOnly = outer
		w.subshell(func() {
			for _, a := range assigns {
				if a.Name != nil && !a.Naked {
					way.assigns = append(way.assigns, assignment{a.Name.Value, w.assigned(a)})
					w.set(a.Name.Value, way.assigns[len(way.assigns)-1].value)
				}
			}
		})
		ways = append(ways, way)
	})
	if len(ways) == 1 {
		w.perform(&ways[0])
		return
	}
	w.either(len(ways), func(i int) {
		w.set(dirVar, value{ways[i].dir})
		w.perform(&ways[i])
	})
}

func setsVariable(printf []*syntax.Word) bool { return len(printf) > 1 && printf[1].Lit() == "-v" }

func (w *walker) assigned(a *syntax.Assign) value {
	old, known := w.variable(a.Name.Value)
	if !known && a.Append {
		old = value{unknown("${" + a.Name.Value + "}")}
	}
	w.spend(commandCost + wordCost*len(old))
	if a.Array != nil {
		var v value
		if a.Append {
			v = slices.Clone(old)
		}
		for _, element := range a.Array.Elems {
			if element.Index != nil {
				w.scan(element.Index)
			}
			if element.Value != nil {
				v = append(v, w.fields([]*syntax.Word{element.Value})...)
			}
		}
		return v
	}
	v := w.single(a.Value)
	switch {
	case a.Index != nil:
		w.scan(a.Index)
		return value{unknown("${" + a.Name.Value + "}")}
	case a.Append && len(old) > 0 && w.spend(len(old[0].text)):
		v.text, v.glob, v.unknown = old[0].text+v.text, "", v.unknown || old[0].unknown
		v.doubts = (v.doubts | old[0].doubts) &^ inTemp
	}
	return value{v}
}

func (w *walker) perform(way *expansion) {
	before := make([]change, len(way.assigns))
	for i, a := range way.assigns {
		before[i] = change{a.name, w.vars[a.name]}
		w.assign(a.name, a.value)
	}
	if len(way.argv) == 0 {
		return
	}
	w.run(way.argv, true)
	for _, c := range slices.Backward(before) {
		w.setAll(c.name, c.values)
	}
}

// assign sets a variable. One that changes which code other programs run counts
// as a command, so that "ls *" in an allow list does not allow PATH=. ls.
func (w *walker) assign(name string, v value) {
	w.set(name, v)
	counts := slices.Contains(w.watch, name)
	for _, prefix := range [...]string{"PATH=", "BASH_ENV=", "LD_", "DYLD_", "GIT_CONFIG", "GIT_EX", "GIT_SSH", "VR_"} {
		counts = counts || strings.HasPrefix(name+"=", prefix)
	}
	if counts {
		w.Commands = append(w.Commands, Command{Words: []string{name + "=" + strings.Join(texts(v), " ")}, Indirect: w.remote})
	}
}

// declare walks export, local, declare and their kin.
func (w *walker) declare(c *syntax.DeclClause) {
	words := []string{c.Variant.Value}
	for _, a := range c.Args {
		words = append(words, w.source(a))
	}
	command := Command{Words: words, Name: words[0], Args: words[1:], Dir: w.dir().text, Indirect: w.remote}
	w.expandAndRun(c.Assigns, nil)
	for i, a := range c.Args {
		if a.Name != nil || a.Value == nil {
			w.expandAndRun(c.Args[i:i+1], nil)
			continue
		}
		w.eachChoice(func() {
			for _, v := range w.fields([]*syntax.Word{a.Value}) {
				w.assignWord(v)
			}
		})
	}
	w.Commands = append(w.Commands, command)
}

// assignWord performs a word such as NAME=value, and reports whether it is one.
func (w *walker) assignWord(v word) bool {
	name, _, ok := strings.Cut(v.text, "=")
	if !ok || !syntax.ValidName(name) {
		return false
	}
	w.assign(name, value{v.cut(len(name) + 1)})
	return true
}

// programName returns the name that rules and the table know a program by.
func programName(text string) string {
	name := strings.ToLower(text[strings.LastIndexAny(text, `/\`)+1:])
	if dot := len(name) - 4; dot > 0 && slices.Contains([]string{".exe", ".cmd", ".bat"}, name[dot:]) {
		return name[:dot]
	}
	if at := strings.IndexByte(name, '@'); at > 0 {
		return name[:at] // npx tool@1.2
	}
	return name
}

// isAnyProgram reports whether v could name any program. Whatever tests/*.sh or
// ./$NAME.py names, it is a script file.
func isAnyProgram(v word) bool {
	slash := strings.LastIndexByte(v.text, '/')
	base := v.text[slash+1:]
	vague := v.unknown && strings.ContainsAny(base, "$`)}") || v.glob != "" && strings.ContainsAny(base, "*?[")
	isScript := slash >= 0 && slices.Contains([]string{".sh", ".bash", ".bats", ".py", ".js", ".rb", ".pl", ".ps1"}, path.Ext(base))
	return vague && !isScript
}

// grown doubles a full slice. Append grows a long one by a quarter, and copying
// then takes most of the time of a long script.
func grown[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// run records a command and follows what it does. A wrapper finds no functions.
func (w *walker) run(argv []word, functions bool) {
	if len(argv) == 0 || !w.spend(commandCost+wordCost*(len(argv)-1)) {
		return
	}
	first := argv[0]
	inv := invocation{w: w, argv: argv, dir: w.dir()}
	inv.Command = Command{
		Words: texts(argv), Name: programName(first.text), Dir: inv.dir.text, Files: w.redirects,
		PipedFrom: w.in.producers(), Via: w.via, Indirect: w.remote || w.embedded, Captured: w.out != nil, PowerShell: w.powerShell,
	}
	w.redirects = nil
	if isAnyProgram(first) {
		inv.RunsOutputOf = first.origin.producers()
		w.unreadable(inv.Text(), "the program's name is only known at run time")
	}
	f := w.functions[first.text]
	if !functions || w.powerShell {
		f = nil
	}
	// A function that always starts itself beside itself never stops multiplying.
	inv.ForkBomb = f != nil && f.running && w.forks > f.forks && w.branches == f.branches

	index := len(w.Commands)
	w.Commands = append(grown(w.Commands), Command{})
	inv.parse()
	if !inv.spec.dataOnly && slices.ContainsFunc(argv, func(v word) bool { return v.has(dropped) }) {
		w.forgot(inv.Text())
	}
	inv.act()
	if f != nil && !f.running {
		inv.Wrapper = true
		w.callFunction(f, argv[1:])
	}
	w.Commands[index] = inv.Command
}
