package guard

import (
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/agents"
)

// maxScript bounds what the parser gets, since it recurses.
const maxScript = 1 << 20

// script finds the files that a shell command writes from heredocs: with cat or
// tee, redirected or piped. It runs nothing.
type script struct {
	dir string
	// variables has the home folder, and those that the script sets.
	variables []string
	edits     []agents.Edit
}

// heredocWrites returns those writes as edits. A script that does not parse has none: it would not run.
func heredocWrites(command, dir, home string) ([]agents.Edit, error) {
	if !strings.Contains(command, "<<") {
		return nil, nil
	}
	if len(command) > maxScript {
		return nil, errors.New("the command is longer than 1 MiB")
	}
	s := &script{dir: dir, variables: []string{"HOME=" + home}}
	s.read(command)
	return s.edits, nil
}

func (s *script) read(command string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err == nil {
		s.walk(file)
	}
}

// walk follows what one shell runs. Its folder and its variables end with it.
func (s *script) walk(shell syntax.Node) {
	dir, variables := s.dir, s.variables
	syntax.Walk(shell, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != shell {
				s.walk(node)
				return false
			}
		case *syntax.BinaryCmd:
			if text, ok := s.heredoc(node.X); ok && node.Op == syntax.Pipe && copiesInput(s.words(node.X)) {
				s.write(node.Y, text)
			}
		case *syntax.Stmt:
			s.statement(node)
		}
		return true
	})
	s.dir, s.variables = dir, variables
}

func (s *script) statement(stmt *syntax.Stmt) {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 0 {
		for _, assign := range call.Assigns {
			s.variables = append(s.variables, assign.Name.Value+"="+s.expand(assign.Value))
		}
	}
	words := s.words(stmt)
	runsScript := len(words) >= 3 && strings.HasSuffix(words[0], "sh") && strings.HasSuffix(words[1], "c")
	switch {
	case len(words) == 2 && words[0] == "cd":
		s.dir = s.abs(words[1])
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
	s.edits = append(s.edits, agents.Edit{Path: s.abs(name), Apply: func(old []byte) ([]byte, error) {
		if !appends {
			old = nil
		}
		return slices.Concat(old, []byte(text)), nil
	}})
}

func (s *script) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.dir, name)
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

func (s *script) expand(word *syntax.Word) string {
	text, _ := expand.Literal(s.config(), word) // A word that the shell would refuse names no file.
	return text
}

// config expands what the script has set. Other variables and the output of
// commands become a plain word, so that the rest of the text is still checked.
func (s *script) config() *expand.Config {
	known := expand.ListEnviron(s.variables...)
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if value := known.Get(name); value.IsSet() || name == "IFS" {
				return value.String()
			}
			return name
		}),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
		CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(out, "output")
			return err
		},
	}
}
