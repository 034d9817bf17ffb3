package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) list(stmts []*syntax.Stmt) {
	w.nested(func() {
		for _, s := range stmts {
			before := w.dirChanges
			w.stmt(s)
			if w.dirChanges != before && !w.errexit && !leavesOnFailure(s) {
				w.doubtFolders()
			}
		}
	})
}

// doubtFolders notes that the script goes on whether or not its last cd worked.
func (w *walker) doubtFolders() {
	folders := slices.Clone(w.vars[dirVar])
	for i, v := range folders {
		if v[0].text != w.start[0].text {
			folders[i] = withDoubt(folders[i:i+1], mayNotBeEntered)[0]
		}
	}
	w.setAll(dirVar, folders)
}

// leavesOnFailure spots "cd x || exit".
func leavesOnFailure(s *syntax.Stmt) bool {
	c, ok := s.Cmd.(*syntax.BinaryCmd)
	if !ok || c.Op != syntax.OrStmt {
		return false
	}
	last := c.Y
	if block, ok := last.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		last = block.Stmts[len(block.Stmts)-1]
	}
	call, ok := last.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains([]string{"exit", "return", "continue", "break"}, call.Args[0].Lit())
}

func (w *walker) stmt(s *syntax.Stmt) {
	if s == nil || !w.spend(wordCost) {
		return
	}
	if s.Background || s.Coprocess || s.Disown {
		w.fork(func() { w.redirected(s) })
	} else {
		w.redirected(s)
	}
}

// fork runs fn in a subshell that runs beside its parent.
func (w *walker) fork(fn func()) {
	w.forks++
	w.subshell(fn)
	w.forks--
}

func (w *walker) redirected(s *syntax.Stmt) {
	if len(s.Redirs) == 0 {
		w.command(s.Cmd)
		return
	}
	w.Pipelines = append(w.Pipelines, w.source(s))
	in, out := w.in, w.out
	files := w.redirect(s.Redirs)
	call, simple := s.Cmd.(*syntax.CallExpr)
	if simple {
		w.redirects, files = files, nil
	}
	before := len(w.Commands)
	w.command(s.Cmd)
	if simple && len(call.Args) > 0 && len(w.Commands) > before && discardsOutput(s.Redirs) {
		// Only the command itself is silenced: one that it runs may write to stderr.
		last := &w.Commands[len(w.Commands)-1]
		last.Captured = last.Captured || last.Name == programName(call.Args[0].Lit())
	}
	w.addFiles(append(files, w.redirects...))
	w.in, w.out, w.redirects = in, out, nil
}

// addFiles records redirects that belong to no simple command.
func (w *walker) addFiles(files []File) {
	if len(files) > 0 {
		w.Commands = append(w.Commands, Command{Dir: w.dir().text, Files: files})
	}
}

func (w *walker) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.call(c)
	case *syntax.BinaryCmd:
		if isPipe(c) {
			w.pipeline(c)
		} else {
			w.chain(c)
		}
	case *syntax.Block:
		w.list(c.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { w.list(c.Stmts) })
	case *syntax.IfClause:
		var bodies [][]*syntax.Stmt
		w.list(c.Cond)
		for ; c != nil; c = c.Else {
			if bodies != nil {
				w.maybe(func() { w.list(c.Cond) })
			}
			bodies = append(bodies, c.Then)
			if c.Else == nil && len(c.Cond) > 0 {
				bodies = append(bodies, nil)
			}
		}
		w.either(len(bodies), func(i int) { w.list(bodies[i]) })
	case *syntax.CaseClause:
		w.scan(c.Word)
		w.either(len(c.Items)+1, func(i int) {
			if i < len(c.Items) {
				for _, pattern := range c.Items[i].Patterns {
					w.scan(pattern)
				}
				w.list(c.Items[i].Stmts)
			}
		})
	case *syntax.WhileClause:
		w.repeat(func() {
			w.list(c.Cond)
			w.list(c.Do)
		})
	case *syntax.ForClause:
		w.forLoop(c)
	case *syntax.FuncDecl:
		w.define(c)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.TimeClause:
		w.nested(func() { w.stmt(c.Stmt) })
	default:
		w.scan(c)
	}
}

// scan walks the commands inside a node whose own value does not matter.
func (w *walker) scan(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			w.capture(n.Stmts)
		case *syntax.ProcSubst:
			w.capture(n.Stmts)
		case *syntax.Stmt:
			w.maybe(func() { w.list([]*syntax.Stmt{n}) })
		default:
			return w.spend(1)
		}
		return false
	})
}

// capture walks the commands of a substitution and returns their output.
func (w *walker) capture(stmts []*syntax.Stmt) *stream {
	output, out, redirects, printsOnly := &stream{}, w.out, w.redirects, w.printsOnly
	w.out, w.redirects, w.printsOnly = output, nil, false
	w.subshell(func() { w.list(stmts) })
	w.out, w.redirects, w.printsOnly = out, redirects, printsOnly
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		output.opaque = true // $(<file)
	}
	return output
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// flatten returns the links of a pipeline or an and-or list, which the parser
// nests to the left, and the operator before each.
func flatten(c *syntax.BinaryCmd) (links []*syntax.Stmt, ops []syntax.BinCmdOperator) {
	for {
		links, ops = append(links, c.Y), append(ops, c.Op)
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || len(c.X.Redirs) > 0 {
			break
		}
		c = left
	}
	links, ops = append(links, c.X), append(ops, syntax.AndStmt)
	slices.Reverse(links)
	slices.Reverse(ops)
	return links, ops
}

func (w *walker) pipeline(c *syntax.BinaryCmd) {
	w.Pipelines = append(w.Pipelines, w.source(c))
	stages, _ := flatten(c)
	in, out := w.in, w.out
	for i, stage := range stages {
		w.out = out
		if i < len(stages)-1 {
			w.out = &stream{}
		}
		w.fork(func() { w.stmt(stage) })
		w.in = w.out
	}
	w.in = in
}

// chain walks a && b || c. Of a run of &&, either the rest runs or none of it
// does; but a cd or an assignment is taken to succeed.
func (w *walker) chain(c *syntax.BinaryCmd) {
	links, ops := flatten(c)
	i := 0
	for sure := true; sure && i < len(links) && ops[i] == syntax.AndStmt; i++ {
		w.stmt(links[i])
		call, ok := links[i].Cmd.(*syntax.CallExpr)
		sure = ok && (len(call.Args) == 0 || call.Args[0].Lit() == "cd")
	}
	for i < len(links) {
		w.maybe(func() {
			w.stmt(links[i])
			for i++; i < len(links) && ops[i] == syntax.AndStmt; i++ {
				w.stmt(links[i])
			}
		})
	}
}

// repeat walks the body of a loop: again if it changed a variable, since the
// next round sees that. Only outer loops get a second round.
func (w *walker) repeat(body func()) {
	mark := len(w.trail)
	w.maybe(body)
	if len(w.trail) == mark || w.branches >= 4 {
		return
	}
	// A loop that shifts its way through the arguments goes on until they run out.
	for arguments := -1; arguments < len(w.vars["@"]) && !w.stopped; {
		arguments = len(w.vars["@"])
		w.maybe(body)
	}
}

func (w *walker) forLoop(c *syntax.ForClause) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		w.scan(c.Loop)
		w.repeat(func() { w.list(c.Do) })
		return
	}
	var items []word
	lists := 0
	w.eachChoice(func() {
		lists++
		if loop.InPos.IsValid() || loop.Items != nil {
			items = append(items, w.fields(loop.Items)...)
		} else {
			args, _ := w.lookup("@")
			items = append(items, args...)
		}
	})
	if len(items) == 0 {
		items = []word{unknown("$" + loop.Name.Value)}
	}
	// A round that surely runs to its end adds no possibilities to the variables.
	source := w.source(c)
	w.spend(len(source) / wordCost)
	mayLeave := slices.ContainsFunc([]string{"break", "continue", "return"}, func(name string) bool { return strings.Contains(source, name) })
	for _, item := range items {
		round := func() {
			w.set(loop.Name.Value, value{item})
			w.list(c.Do)
		}
		if mayLeave || lists > 1 || item.unknown || item.glob != "" {
			w.maybe(round)
		} else {
			round()
		}
	}
}
