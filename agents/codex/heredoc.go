package codex

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine/patch"
)

func isApplyPatch(program string) bool {
	return path.Base(program) == "apply_patch" || path.Base(program) == "applypatch"
}

// heredocEdits returns the changes of the patches that a script gives to
// apply_patch. Older versions of Codex tell hooks of the script alone.
//
// A script or patch that does not parse has none: it would not be applied, and
// the script is checked as a command in any case.
func heredocEdits(dir, script string) []agents.Edit {
	// The parser recurses, so a huge script could exhaust the stack.
	if len(script) > 256<<10 || !strings.Contains(script, patch.Begin) {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return shellEdits(dir, script, file)
}

// shellEdits follows what one shell of a script runs. A cd ends with it.
func shellEdits(dir, script string, shell syntax.Node) []agents.Edit {
	var edits []agents.Edit
	syntax.Walk(shell, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != shell {
				edits = append(edits, shellEdits(dir, script, node)...)
				return false
			}
		}
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		texts := arguments(stmt.Cmd)
		switch {
		case len(texts) == 2 && texts[0] == "cd":
			dir = kit.Abs(dir, texts[1])
		case len(texts) == 3 && strings.HasSuffix(texts[0], "sh") && strings.HasSuffix(texts[1], "c"):
			edits = append(edits, heredocEdits(dir, texts[2])...)
		case len(texts) > 0 && isApplyPatch(texts[0]):
			edits = append(edits, patchesIn(dir, append(texts[1:], heredocs(script, stmt)...))...)
		}
		if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
			if sink := arguments(pipe.Y.Cmd); len(sink) > 0 && isApplyPatch(sink[0]) {
				edits = append(edits, patchesIn(dir, append(arguments(pipe.X.Cmd), heredocs(script, pipe.X)...))...)
			}
		}
		return true
	})
	return edits
}

func patchesIn(dir string, texts []string) []agents.Edit {
	var edits []agents.Edit
	for _, text := range texts {
		files, _ := patch.Parse(text)
		edits = append(edits, kit.PatchEdits(dir, files)...)
	}
	return edits
}

// arguments returns the words of a simple command, without their quotes.
func arguments(cmd syntax.Command) []string {
	call, ok := cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i], _ = expand.Literal(&expand.Config{}, word)
	}
	return words
}

// heredocs returns a statement's heredocs as they are written, which is how Codex takes them.
func heredocs(script string, stmt *syntax.Stmt) []string {
	var texts []string
	for _, redirect := range stmt.Redirs {
		if doc := redirect.Hdoc; doc != nil && int(doc.End().Offset()) <= len(script) && doc.Pos().Offset() < doc.End().Offset() {
			text := script[doc.Pos().Offset():doc.End().Offset()]
			if end := strings.LastIndex(text, patch.End); end >= 0 {
				texts = append(texts, text[:end+len(patch.End)])
			}
		} else if redirect.Op == syntax.WordHdoc {
			text, _ := expand.Literal(&expand.Config{}, redirect.Word)
			texts = append(texts, text)
		}
	}
	return texts
}
