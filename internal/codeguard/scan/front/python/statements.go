// Package python lowers Python to the IR.
package python

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

// Lower returns the top-level code of a file.
func Lower(module *syntax.Node) *ir.Node { return block(module) }

func block(n *syntax.Node) *ir.Node {
	out := ir.Make(ir.Seq, 0)
	for _, s := range n.Children() {
		if !s.Is("expression_statement") || !s.At(0).Is("string") { // not a docstring
			out.Kids = append(out.Kids, statement(s))
		}
	}
	return out
}

func statement(n *syntax.Node) *ir.Node {
	line := n.Line
	switch n.Kind {
	case "expression_statement":
		if len(n.Kids) == 1 {
			return expr(n.Kids[0])
		}
		return block(n)
	case "block", "ERROR", "else_clause", "finally_clause":
		return block(n)
	case "function_definition", "class_definition", "decorated_definition":
		name, value := definition(n, false)
		return ir.Declare(line, name, value)
	case "import_statement", "import_from_statement":
		return imports(n)
	case "if_statement":
		return conditional(n, n.Kids)
	case "for_statement":
		each := ir.Make(ir.Let, line, expr(n.Get("left")), ir.Make(ir.Elem, line, expr(n.Get("right"))))
		return ir.Make(ir.Seq, line, ir.Make(ir.Loop, line, ir.Make(ir.Seq, line, each, block(n.Get("body")))),
			ir.Make(ir.If, line, ir.Nothing(), block(n.Get("alternative")), ir.Nothing()))
	case "while_statement":
		return ir.Make(ir.Seq, line, expr(n.Get("condition")), ir.Make(ir.Loop, line, block(n.Get("body"))))
	case "try_statement":
		body := ir.Make(ir.Seq, line, block(n.Get("body")), block(n.Find("else_clause")))
		try := ir.Make(ir.Try, line, body, block(n.Find("finally_clause")))
		for _, clause := range n.Kids {
			if strings.HasPrefix(clause.Kind, "except") {
				try.Kids = append(try.Kids, block(clause.Find("block")))
			}
		}
		return try
	case "with_statement":
		out := ir.Make(ir.Seq, line)
		for _, item := range n.Find("with_clause").Children() {
			out.Kids = append(out.Kids, expr(item.Get("value")))
		}
		out.Kids = append(out.Kids, block(n.Get("body")))
		return out
	case "match_statement":
		return match(n)
	case "return_statement":
		if n.At(0) == nil {
			return ir.Make(ir.Return, line, ir.Named(ir.Const, line, "nil"))
		}
		return ir.Make(ir.Return, line, expr(n.At(0)))
	case "raise_statement":
		return ir.Make(ir.Throw, line, expr(n.At(0)))
	case "assert_statement":
		return ir.Make(ir.If, line, expr(n.At(0)), ir.Nothing(), ir.Make(ir.Throw, line, ir.Nothing()))
	case "break_statement":
		return ir.Make(ir.Break, line)
	case "continue_statement":
		return ir.Make(ir.Continue, line)
	}
	return expr(n)
}

// conditional lowers an if or elif clause, whose alternatives are among rest.
func conditional(n *syntax.Node, rest []*syntax.Node) *ir.Node {
	otherwise := ir.Nothing()
	for i, clause := range rest {
		if clause.Is("elif_clause") {
			otherwise = conditional(clause, rest[i+1:])
			break
		} else if clause.Is("else_clause") {
			otherwise = block(clause)
		}
	}
	return ir.Make(ir.If, n.Line, expr(n.Get("condition")), block(n.Get("consequence")), otherwise)
}

// match makes a chain of ifs, in which literal patterns are comparisons.
func match(n *syntax.Node) *ir.Node {
	subject := ir.Named(ir.Name, n.Line, "match subject")
	chain := ir.Nothing()
	for _, c := range slices.Backward(n.Get("body").Children()) {
		pattern, body := c.Find("case_pattern"), block(c.Get("consequence"))
		if pattern.String() == "_" && c.Get("guard") == nil {
			chain = body
			continue
		}
		test, first := ir.Nothing(), pattern.At(0)
		if first.Is("union_pattern") {
			first = first.At(0)
		}
		if first.Is("string") || first.Is("integer") || first.Is("dotted_name") && len(first.Kids) > 1 {
			test = ir.Make(ir.Equal, c.Line, subject, ir.Named(ir.Str, c.Line, first.Text))
		}
		chain = ir.Make(ir.If, c.Line, test, body, chain)
	}
	return ir.Make(ir.Seq, n.Line, ir.Make(ir.Let, n.Line, subject, expr(n.Get("subject"))), chain)
}

func imports(n *syntax.Node) *ir.Node {
	out := ir.Make(ir.Seq, n.Line)
	from := n.Get("module_name")
	module := func(name string) *ir.Node { return ir.Named(ir.Import, n.Line, name) }
	for _, item := range n.Kids {
		name, alias := item.Text, item.Text
		if item.Is("aliased_import") {
			name, alias = item.Get("name").String(), item.Get("alias").String()
		}
		switch {
		case item == from:
		case item.Is("wildcard_import"):
			out.Kids = append(out.Kids, ir.Declare(n.Line, ir.Star, module(from.String())))
		case from != nil:
			out.Kids = append(out.Kids, ir.Declare(n.Line, alias, ir.Named(ir.Attr, n.Line, name, module(from.Text))))
		case item.Is("aliased_import"):
			out.Kids = append(out.Kids, ir.Declare(n.Line, alias, module(name)))
		default: // import a.b declares a
			top, _, _ := strings.Cut(name, ".")
			out.Kids = append(out.Kids, ir.Declare(n.Line, top, module(top)))
		}
	}
	return out
}
