// Package outline lists the declarations or the headings of a file.
package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	markdown "github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
	"github.com/vanzik/vanzik/settingsedit"
)

// Of returns the symbols of a source file, or the headings of any other, which
// is taken for Markdown. They are in order.
func Of(name string, src []byte) []protocol.Symbol {
	src = settingsedit.TrimBOM(src)
	switch ir.LanguageOf(name) {
	case "":
		return headings(src)
	case ir.Go:
		return goSymbols(src)
	}
	tree, err := syntax.Parse(name, src)
	if err != nil {
		return nil
	}
	return declarations(nil, tree, 0)
}

const maxSignature = 160

func symbol(depth int, signature string, line, endLine int) protocol.Symbol {
	signature = strings.Join(strings.Fields(signature[:min(len(signature), 20*maxSignature)]), " ")
	signature = strings.NewReplacer("( ", "(", ", )", ")", " )", ")").Replace(strings.TrimRight(signature, " {:=;"))
	return protocol.Symbol{Depth: depth, Signature: term.Shorten(signature, maxSignature), Line: line, EndLine: endLine}
}

func headings(src []byte) []protocol.Symbol {
	// Front matter would be taken for a heading, because of the line that ends it.
	start := 0
	if rest, ok := bytes.CutPrefix(src, []byte("---")); ok && bytes.IndexByte(rest, '\n') < 2 {
		start = bytes.Index(rest, []byte("\n---")) + 1
	}
	var symbols []protocol.Symbol
	line, at := 1, 0
	last := bytes.Count(bytes.TrimSuffix(src, []byte("\n")), []byte("\n")) + 1
	var open []int
	for n := goldmark.DefaultParser().Parse(text.NewReader(src)).FirstChild(); n != nil; n = n.NextSibling() {
		h, ok := n.(*markdown.Heading)
		if !ok || h.Lines().Len() == 0 || h.Lines().At(0).Start < start {
			continue
		}
		offset := h.Lines().At(0).Start
		line, at = line+bytes.Count(src[at:offset], []byte("\n")), offset
		for ; len(open) > 0 && symbols[open[len(open)-1]].Depth >= h.Level-1; open = open[:len(open)-1] {
			symbols[open[len(open)-1]].EndLine = line - 1
		}
		open = append(open, len(symbols))
		symbols = append(symbols, symbol(h.Level-1, string(h.Lines().Value(src)), line, last))
	}
	return symbols
}

func goSymbols(src []byte) []protocol.Symbol {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", src, parser.SkipObjectResolution) // The tree holds whatever did parse.
	var symbols []protocol.Symbol
	at := func(pos token.Pos) token.Position { return files.PositionFor(pos, false) }
	add := func(prefix string, n ast.Node, end token.Pos) {
		from, to := at(n.Pos()), at(end)
		symbols = append(symbols, symbol(0, prefix+string(src[from.Offset:max(from.Offset, to.Offset)]), from.Line, max(from.Line, at(n.End()).Line)))
	}
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			add("", d, d.Type.End())
		case *ast.GenDecl:
			for i, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					add("type ", s, s.Name.End())
				case *ast.ValueSpec:
					if i == 0 { // A group goes by its first name.
						add("", d, s.Names[0].End())
					}
				}
			}
		}
	}
	return symbols
}

// declarations appends the symbols among the children of a JavaScript or Python node.
func declarations(symbols []protocol.Symbol, parent *syntax.Node, depth int) []protocol.Symbol {
	for _, statement := range parent.Children() {
		n := statement
		for _, wrapper := range []string{"declaration", "definition"} {
			if inner := n.Get(wrapper); inner != nil {
				n = inner
			}
		}
		body, short := bodyOf(n, 0), statement.EndLine-statement.Line < 3
		var signature string
		switch {
		case strings.Contains(n.Kind, "import") || n.At(0).Is("string"):
			continue
		case n.Get("consequence") != nil || n.Is("try_statement"):
			// What is declared under a condition is still at this level.
			symbols = declarations(declarations(symbols, n.Get("consequence"), depth), n.Get("body"), depth)
			continue
		case body != nil && statement.Is("decorated_definition"):
			signature = n.Before(body)
		case body != nil:
			signature = statement.Before(body)
		case short && (n.Get("name") == nil || depth > 0):
			continue
		default:
			signature, _, _ = strings.Cut(statement.Text, "\n")
			signature, _, _ = strings.Cut(signature, " = ")
		}
		if strings.HasSuffix(n.Kind, "_definition") {
			signature = openingComment.ReplaceAllString(signature, "")
		}
		symbols = append(symbols, symbol(depth, signature, int(statement.Line), int(statement.EndLine)))
		// The members of a class are listed, and the insides of anything too long to read at once.
		hasMembers := body.Is("class_body") || n.Is("class_definition") || body.Is("object") && !short
		isLong := body != nil && body.EndLine-body.Line > longBody
		if hasMembers || isLong {
			symbols = declarations(symbols, body, depth+1)
		}
	}
	return symbols
}

const longBody = 200

// openingComment matches the comments between a Python signature and its body.
var openingComment = regexp.MustCompile(`:(\s*#.*)+\s*$`)

// bodyOf returns the body of what a statement declares, assigns or passes last, or nil.
func bodyOf(n *syntax.Node, depth int) *syntax.Node {
	if n == nil || depth > 6 || strings.HasPrefix(n.Kind, "for") || strings.HasPrefix(n.Kind, "while") || strings.HasSuffix(n.Kind, "comprehension") {
		return nil
	}
	if body := n.Get("body"); body != nil {
		return body
	}
	if n.Is("object") && n.EndLine-n.Line >= 3 {
		return n
	}
	if n.Is("call_expression") && n.Get("function").Is("parenthesized_expression") {
		return bodyOf(n.Get("function"), depth+1)
	}
	return bodyOf(n.At(len(n.Kids)-1), depth+1)
}
