package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Loops, braces and variables multiply the work, so it has a budget that grows
// with the script's length. A byte of an expanded word costs 1, and the other
// costs are in rough proportion to the time that it takes to judge each thing.
const (
	baseBudget    = 6 << 20
	budgetPerByte = 20
	maxBudget     = 26 << 20
	wordCost      = 16
	commandCost   = 96
	fileCost      = 320
	folderCost    = 32 // of each slash in a path
	reparseCost   = 6  // of a byte of a script inside a script
)

// walker follows a script as a shell would run it, down every branch.
type walker struct {
	Script
	state
	process
	home  string
	top   string // of the repository around the first working directory
	watch []string
	src   string // the script being walked, which may be a nested one

	in, out   *stream            // of the current command; nil for the terminal
	written   map[string]*stream // what the script has put in files
	redirects []File             // waiting for the command that they belong to
	functions map[string]*function
	aliases   map[string]string
	searches  map[string]*search // what each stand-in for find's results stands for
	shown     []string           // programs whose output reaches the terminal by way of another

	powerShell bool
	sawCmdlet  bool // a script said to be POSIX has turned out to be PowerShell
	printsOnly bool // the words that are being expanded go to the terminal, and nowhere else
	dirChanges int  // how many times a cd has been walked
	forks      int  // pipes and & around the current command

	depth, budget int
	stopped       bool
}

// process is what a command passes on to those that it starts.
type process struct {
	via          []string // the programs that lead to the other machine
	remote       bool     // the commands run on another machine
	embedded     bool     // the commands were found in another language's code
	inSubmodules bool     // the commands run in each submodule
	errexit      bool     // set -e is in force
}

// Analyze returns what the script src may do. It runs nothing and reads no file.
func Analyze(src string, opts Options) (script *Script) {
	w := &walker{home: opts.Home, top: opts.Top, watch: opts.Watch, budget: min(baseBudget+budgetPerByte*min(len(src), MaxSize), maxBudget)}
	if w.home == "" {
		w.home = "~"
	}
	w.start[0] = word{text: opts.Dir}
	w.src = src
	// A hook that crashes lets the call through, so a fault here must not.
	defer func() {
		if fault := recover(); fault != nil {
			w.Unreadable = append(w.Unreadable, Unreadable{Text: src, Why: fmt.Sprint("the analysis failed: ", fault)})
			script = &w.Script
		}
	}()
	switch {
	case len(src) > MaxSize:
		w.stop(fmt.Sprintf("it is longer than %d MiB", MaxSize>>20))
	case opts.PowerShell:
		w.powerShellScript(src)
	default:
		w.script(src)
	}
	// A function that is never called here may be by the shell's next command.
	for more := w.functions != nil; more; {
		more = false
		for _, name := range slices.Sorted(maps.Keys(w.functions)) {
			if f := w.functions[name]; !f.called {
				more = true
				w.callFunction(f, []word{unknown("$1")})
			}
		}
	}
	if w.shown != nil {
		for i := range w.Commands {
			c := &w.Commands[i]
			c.Captured = c.Captured && !slices.Contains(w.shown, c.Name)
		}
	}
	return &w.Script
}

func (w *walker) unreadable(text, why string) {
	if !w.remote && !w.embedded {
		w.report(Unreadable{Text: text, Why: why})
	}
}

// forgot reports a use of values that a limit has dropped. The walk goes on.
func (w *walker) forgot(text string) {
	w.report(Unreadable{Text: text, Why: "a variable in it has too many values, or too long a one", Budget: true})
}

func (w *walker) report(u Unreadable) {
	repeated := len(w.Unreadable) > 0 && w.Unreadable[len(w.Unreadable)-1] == u
	if !w.stopped && !repeated {
		w.Unreadable = append(w.Unreadable, u)
	}
}

// stop gives up on the rest of the script.
func (w *walker) stop(why string) {
	w.report(Unreadable{Text: w.src, Why: why, Budget: true})
	w.stopped = true
}

// spend reports whether the budget allows going on.
func (w *walker) spend(cost int) bool {
	w.budget -= cost
	if w.budget < 0 {
		w.stop("it has too many commands, files or words")
	}
	return !w.stopped
}

// nested runs fn one level deeper, if that is allowed.
func (w *walker) nested(fn func()) {
	if w.depth > MaxDepth {
		w.stop(fmt.Sprintf("it is nested more than %d levels deep", MaxDepth))
	}
	if !w.stopped {
		w.depth++
		fn()
		w.depth--
	}
}

var bashParsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// script walks the text of a POSIX script.
func (w *walker) script(src string) {
	if w.depth > 0 && !w.spend(reparseCost*len(src)) {
		return
	}
	parser := bashParsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(src), "")
	bashParsers.Put(parser)
	if err != nil {
		// Agents on macOS run their commands in zsh.
		if zsh, zshErr := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(src), ""); zshErr == nil {
			file = zsh
		} else if strings.Contains(err.Error(), "nesting is deeper") {
			defer w.stop("it is nested too deeply to be parsed")
		} else {
			w.unreadable(src, "it is not valid shell ("+err.Error()+")")
		}
	}
	outer, powerShell := w.src, w.powerShell
	w.src, w.powerShell = src, false
	// A shell runs the lines before a syntax error.
	if file != nil {
		w.list(file.Stmts)
	}
	w.src, w.powerShell = outer, powerShell
}

// source returns the text of a node of the current script.
func (w *walker) source(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.src))
	return w.src[min(int(n.Pos().Offset()), end):end]
}
