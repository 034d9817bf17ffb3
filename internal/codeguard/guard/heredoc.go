package guard

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/agents"
)

const (
	// maxScript bounds what the parser gets, since it recurses.
	maxScript = 1 << 20
	// maxTurns bounds the turns of a script's loops that are followed one by one.
	maxTurns = 32
)

// script finds the files that a shell command writes from heredocs: with cat or
// tee, redirected or piped. It runs nothing.
type script struct {
	dir, home string
	// variables has the home folder, and those that the script sets.
	variables []string
	turns     int

	edits []agents.Edit
	gaps  []string
}

// heredocWrites returns those writes as edits, and a remark for each whose file it
// cannot tell. A script that does not parse has none: it would not run.
func heredocWrites(command, dir, home string) (edits []agents.Edit, gaps []string, err error) {
	if !strings.Contains(command, "<<") {
		return nil, nil, nil
	}
	if len(command) > maxScript {
		return nil, nil, errors.New("the command is longer than 1 MiB")
	}
	s := &script{dir: dir, home: home, variables: []string{"HOME=" + home}}
	s.read(command)
	return s.edits, slices.Compact(s.gaps), nil
}

func (s *script) read(command string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err == nil {
		s.walk(file)
	}
}

// walk follows what one shell runs. Its folder and its variables end with it.
func (s *script) walk(shell syntax.Node) {
	dir, variables := s.dir, s.variables
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != shell {
				s.walk(node)
				return false
			}
		case *syntax.ForClause:
			if list, ok := node.Loop.(*syntax.WordIter); ok {
				for _, item := range s.items(list) {
					s.set(list.Name.Value, item)
					syntax.Walk(&syntax.Block{Stmts: node.Do}, visit)
				}
				return false
			}
		case *syntax.DeclClause:
			s.assign(node.Args)
		case *syntax.BinaryCmd:
			if text, ok := s.heredoc(node.X); ok && node.Op == syntax.Pipe && copiesInput(s.words(node.X)) {
				s.write(node.Y, text)
			}
		case *syntax.Stmt:
			s.statement(node)
		}
		return true
	}
	syntax.Walk(shell, visit)
	s.dir, s.variables = dir, variables
}

func (s *script) statement(stmt *syntax.Stmt) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 {
		s.assign(call.Assigns)
	}
	words := s.words(stmt)
	runsScript := len(words) >= 3 && strings.HasSuffix(words[0], "sh") && strings.HasSuffix(words[1], "c")
	switch {
	case len(words) == 0:
	case words[0] == "cd", words[0] == "pushd", words[0] == "popd":
		s.dir = s.destination(words)
	case runsScript:
		s.read(words[2])
	}
	if text, ok := s.heredoc(stmt); ok {
		s.write(stmt, text)
	}
}

// copiesInput reports whether a command prints its input as it is.
func copiesInput(words []string) bool {
	if len(words) == 0 {
		return false
	}
	program, operands := path.Base(words[0]), strings.Join(words[1:], " ")
	return program == "tee" || program == "cat" && (operands == "" || operands == "-")
}

// write adds the edits of a statement whose input is text.
func (s *script) write(stmt *syntax.Stmt, text string) {
	words := s.words(stmt)
	if !copiesInput(words) {
		return
	}
	if path.Base(words[0]) == "tee" {
		appends := slices.Contains(words, "-a") || slices.Contains(words, "--append")
		for _, name := range words[1:] {
			if !strings.HasPrefix(name, "-") {
				s.add(name, text, appends)
			}
		}
	}
	for _, redirect := range stmt.Redirs {
		writes := redirect.Op == syntax.RdrOut || redirect.Op == syntax.RdrClob || redirect.Op == syntax.AppOut
		if writes && (redirect.N == nil || redirect.N.Value == "1") {
			s.add(s.expand(redirect.Word), text, redirect.Op == syntax.AppOut)
		}
	}
}

func (s *script) add(name, text string, appends bool) {
	if name == "" || strings.HasPrefix(name, "/dev/") {
		return
	}
	target := s.abs(name)
	if isUnknown(target) {
		shown := strings.ReplaceAll(name, unknown, "$")
		s.gaps = append(s.gaps, shown+" was not checked: its path depends on a value that only the shell knows")
		return
	}
	text = strings.ReplaceAll(text, unknown, "")
	s.edits = append(s.edits, agents.Edit{Path: target, Apply: func(old []byte) ([]byte, error) {
		if !appends {
			old = nil
		}
		return slices.Concat(old, []byte(text)), nil
	}})
}

// heredoc returns the text that a statement reads, if it is given one.
func (s *script) heredoc(stmt *syntax.Stmt) (string, bool) {
	for _, redirect := range slices.Backward(stmt.Redirs) {
		switch {
		case redirect.Op == syntax.WordHdoc:
			return s.expand(redirect.Word) + "\n", true
		case redirect.Hdoc == nil:
			continue
		}
		text := redirect.Hdoc.Lit()
		if end := redirect.Word.Lit(); end != "" && !strings.Contains(end, `\`) { // An unquoted end lets the shell expand the text.
			text, _ = expand.Document(s.config(), redirect.Hdoc)
		}
		if redirect.Op == syntax.DashHdoc {
			text = withoutLeadingTabs(text)
		}
		return text, true
	}
	return "", false
}

func withoutLeadingTabs(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}

// words returns the words of a simple command, without sudo.
func (s *script) words(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	var words []string
	for i, word := range call.Args {
		if text := s.expand(word); i > 0 || text != "sudo" {
			words = append(words, text)
		}
	}
	return words
}
