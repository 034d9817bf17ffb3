// Package javascript lowers JavaScript and TypeScript, with JSX, to the IR.
package javascript

import (
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

// Lower returns the top-level code of a file.
func Lower(program *syntax.Node) *ir.Node { return block(ir.Seq, 1, program.Kids) }

// block hoists function declarations, as the language does.
func block(op ir.Op, line int32, statements []*syntax.Node) *ir.Node {
	var hoisted, rest []*ir.Node
	for _, s := range statements {
		if s.Is("function_declaration") {
			hoisted = append(hoisted, statement(s))
		} else {
			rest = append(rest, statement(s))
		}
	}
	return ir.Make(op, line, append(hoisted, rest...)...)
}

func statement(n *syntax.Node) *ir.Node {
	if n == nil {
		return ir.Nothing()
	}
	line := n.Line
	switch n.Kind {
	case "statement_block":
		return block(ir.Block, line, n.Kids)
	case "ERROR", "else_clause", "finally_clause", "expression_statement", "lexical_declaration", "variable_declaration":
		return block(ir.Seq, line, n.Kids)
	case "labeled_statement":
		return statement(n.Get("body"))
	case "variable_declarator":
		name := n.Get("name")
		return ir.Make(ir.Let, line, target(name), typed(named(expr(n.Get("value")), name.String()), n.Get("type")))
	case "function_declaration", "generator_function_declaration":
		return ir.Declare(line, n.Get("name").String(), function(n))
	case "class_declaration", "abstract_class_declaration":
		return ir.Declare(line, n.Get("name").String(), class(n))
	case "interface_declaration":
		return ir.Declare(line, n.Get("name").String(), iface(n))
	case "enum_declaration":
		return ir.Declare(line, n.Get("name").String(), ir.Make(ir.Object, line))
	case "import_statement":
		return imports(n)
	case "export_statement":
		return exports(n)
	case "if_statement":
		return ir.Make(ir.If, line, expr(n.Get("condition")), statement(n.Get("consequence")), statement(n.Get("alternative")))
	case "for_in_statement":
		each := ir.Make(ir.Let, line, target(n.Get("left")), ir.Make(ir.Elem, line, expr(n.Get("right"))))
		return ir.Make(ir.Loop, line, ir.Make(ir.Block, line, each, statement(n.Get("body"))))
	case "for_statement", "while_statement", "do_statement":
		return ir.Make(ir.Block, line, statement(n.Get("initializer")), statement(n.Get("condition")),
			ir.Make(ir.Loop, line, statement(n.Get("body"))))
	case "switch_statement":
		return switchStatement(n)
	case "try_statement":
		try := ir.Make(ir.Try, line, statement(n.Get("body")), statement(n.Get("finalizer")))
		if catch := n.Get("handler"); catch != nil {
			caught := ir.Make(ir.Let, line, target(catch.Get("parameter")), ir.Nothing())
			try.Kids = append(try.Kids, ir.Make(ir.Block, line, caught, statement(catch.Get("body"))))
		}
		return try
	case "return_statement":
		if n.At(0) == nil {
			return ir.Make(ir.Return, line, ir.Named(ir.Const, line, "nil"))
		}
		return ir.Make(ir.Return, line, expr(n.At(0)))
	case "throw_statement":
		return ir.Make(ir.Throw, line, expr(n.At(0)))
	case "break_statement":
		return ir.Make(ir.Break, line)
	case "continue_statement":
		return ir.Make(ir.Continue, line)
	case "type_alias_declaration", "ambient_declaration", "function_signature":
		return ir.Nothing()
	}
	return expr(n)
}

// switchStatement makes a chain of ifs. Only empty cases fall through.
func switchStatement(n *syntax.Node) *ir.Node {
	const subject = "switch"
	chain := ir.Make(ir.Seq, n.Line)
	last := chain
	var test *ir.Node
	var otherwise []*ir.Node
	for _, c := range n.Get("body").Children() {
		body := c.Kids
		if value := c.Get("value"); value != nil {
			body = body[1:]
			equal := ir.Make(ir.Equal, c.Line, ir.Named(ir.Name, c.Line, subject), expr(value))
			if test != nil {
				equal = ir.Make(ir.Or, c.Line, test, equal)
			}
			test = equal
		}
		if len(body) == 0 {
			continue
		}
		if lowered := block(ir.Block, c.Line, body); c.Is("switch_case") && test != nil {
			next := ir.Make(ir.Seq, c.Line)
			last.Kids = append(last.Kids, ir.Make(ir.If, c.Line, test, lowered, next))
			last = next
		} else {
			otherwise = append(otherwise, lowered)
		}
		test = nil
	}
	last.Kids = otherwise
	return ir.Make(ir.Block, n.Line, ir.Declare(n.Line, subject, expr(n.Get("value"))), ir.Make(ir.Switch, n.Line, chain))
}

func module(source *syntax.Node) *ir.Node { return ir.Named(ir.Import, source.Line, text(source)) }

func imports(n *syntax.Node) *ir.Node {
	out := ir.Make(ir.Seq, n.Line)
	if clause := n.Find("import_require_clause"); clause.Get("source") != nil {
		return ir.Declare(n.Line, clause.At(0).String(), module(clause.Get("source")))
	}
	source := n.Get("source")
	if source == nil {
		return out
	}
	for _, part := range n.Find("import_clause").Children() {
		switch part.Kind {
		case "identifier":
			out.Kids = append(out.Kids, ir.Declare(n.Line, part.Text, ir.Named(ir.Attr, n.Line, ir.Default, module(source))))
		case "namespace_import":
			out.Kids = append(out.Kids, ir.Declare(n.Line, part.At(0).String(), module(source)))
		case "named_imports":
			for _, spec := range part.Kids {
				name, alias := specifier(spec)
				out.Kids = append(out.Kids, ir.Declare(n.Line, alias, ir.Named(ir.Attr, n.Line, name, module(source))))
			}
		}
	}
	return out
}

func specifier(n *syntax.Node) (name, alias string) {
	name = n.Get("name").String()
	if as := n.Get("alias"); as != nil {
		return name, as.Text
	}
	return name, name
}

// exports declares a name for each export that has none yet: every top-level
// name counts as exported.
func exports(n *syntax.Node) *ir.Node {
	line, source := n.Line, n.Get("source")
	out := ir.Make(ir.Seq, line)
	switch declaration, clause := n.Get("declaration"), n.Find("export_clause"); {
	case declaration != nil:
		out.Kids = append(out.Kids, statement(declaration))
		if strings.HasSuffix(strings.TrimSpace(n.Before(declaration)), "default") {
			out.Kids = append(out.Kids, ir.Declare(line, ir.Default, ir.Named(ir.Name, line, declaration.Get("name").String())))
		}
	case n.Get("value") != nil:
		return ir.Declare(line, ir.Default, named(expr(n.Get("value")), ir.Default))
	case clause != nil:
		for _, spec := range clause.Kids {
			if name, alias := specifier(spec); source != nil {
				out.Kids = append(out.Kids, ir.Declare(line, alias, ir.Named(ir.Attr, line, name, module(source))))
			} else if name != alias {
				out.Kids = append(out.Kids, ir.Declare(line, alias, ir.Named(ir.Name, line, name)))
			}
		}
	case source != nil && n.Find("namespace_export") != nil:
		return ir.Declare(line, n.Find("namespace_export").At(0).String(), module(source))
	case source != nil:
		return ir.Declare(line, ir.Star, module(source))
	default: // export = value
		return ir.Declare(line, ir.Exports, expr(n.At(0)))
	}
	return out
}
