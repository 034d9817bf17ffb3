package python

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

func exprs(nodes []*syntax.Node) []*ir.Node { return ir.Each(nodes, expr) }

func expr(n *syntax.Node) *ir.Node {
	if n == nil {
		return ir.Nothing()
	}
	line := n.Line
	switch n.Kind {
	case "identifier":
		return ir.Named(ir.Name, line, n.Text)
	case "integer", "float", "true", "false":
		return ir.Named(ir.Const, line, strings.ToLower(n.Text))
	case "none":
		return ir.Named(ir.Const, line, "nil")
	case "string":
		return literal(n)
	case "concatenated_string":
		return ir.Make(ir.Concat, line, exprs(n.Kids)...)
	case "parenthesized_expression", "await", "as_pattern_target":
		return expr(n.At(0))
	case "attribute":
		name := n.Get("attribute").String()
		if name == "__init__" {
			name = ir.Constructor
		}
		return ir.Named(ir.Attr, n.EndLine, name, expr(n.Get("object")))
	case "subscript":
		if strings.HasSuffix(n.Get("value").String(), "Annotated") {
			return annotation(n)
		}
		if n.Get("subscript").Is("slice") {
			return ir.Make(ir.Call, line, ir.Named(ir.Attr, line, "slice", expr(n.Get("value"))))
		}
		return ir.Make(ir.Index, line, expr(n.Get("value")), expr(n.Get("subscript")))
	case "call":
		return call(n)
	case "keyword_argument":
		return ir.Named(ir.Keyword, line, n.Get("name").String(), expr(n.Get("value")))
	case "list_splat", "list_splat_pattern":
		return ir.Make(ir.Spread, line, expr(n.At(0)))
	case "dictionary_splat":
		return ir.Named(ir.Spread, line, "**", expr(n.At(0)))
	case "list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern":
		return ir.Make(ir.List, line, exprs(n.Kids)...)
	case "dictionary":
		return ir.Make(ir.Object, line, exprs(n.Kids)...)
	case "pair":
		key, value := expr(n.Get("key")), expr(n.Get("value"))
		if key.Op == ir.Str {
			return ir.Named(ir.Keyword, line, key.Text, value)
		}
		return ir.Make(ir.List, line, key, value)
	case "list_comprehension", "set_comprehension", "generator_expression":
		return comprehension(n.Kids, expr(n.Get("body")))
	case "dictionary_comprehension":
		return ir.Make(ir.Object, line, ir.Make(ir.Elem, line, comprehension(n.Kids, expr(n.Get("body")))))
	case "lambda":
		body := ir.Make(ir.Return, line, expr(n.Get("body")))
		return &ir.Node{Op: ir.Lambda, Line: line, Func: &ir.Func{Params: parameters(n.Get("parameters")), Body: body}}
	case "assignment":
		value := expr(n.Get("right"))
		if t := n.Get("type"); t != nil {
			value = ir.Make(ir.Typed, line, value, annotation(t))
		}
		return ir.Make(ir.Let, line, expr(n.Get("left")), value)
	case "named_expression":
		return ir.Make(ir.Let, line, expr(n.Get("name")), expr(n.Get("value")))
	case "as_pattern":
		return ir.Make(ir.Let, line, expr(n.Get("alias")), expr(n.At(0)))
	case "augmented_assignment":
		return ir.Make(ir.Assign, line, expr(n.Get("left")), binary(n))
	case "binary_operator", "boolean_operator":
		return binary(n)
	case "comparison_operator":
		return comparison(n)
	case "unary_operator":
		if n.Get("argument").Is("integer") {
			return ir.Named(ir.Const, line, n.Text)
		}
	case "not_operator":
		return ir.Make(ir.Not, line, expr(n.Get("argument")))
	case "conditional_expression":
		return ir.Make(ir.Cond, line, expr(n.At(1)), expr(n.At(0)), expr(n.At(2)))
	case "yield":
		return ir.Make(ir.Yield, line, expr(n.At(0)))
	}
	return ir.Make(ir.Opaque, line, exprs(n.Kids)...)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t")

func literal(n *syntax.Node) *ir.Node {
	raw := strings.ContainsAny(n.At(0).String(), "rR")
	out := ir.Make(ir.Concat, n.Line)
	for _, part := range n.Kids {
		switch {
		case part.Is("interpolation"):
			out.Kids = append(out.Kids, expr(part.Get("expression")))
		case part.Is("string_content") && raw:
			out.Kids = append(out.Kids, ir.Named(ir.Str, n.Line, part.Text))
		case part.Is("string_content"):
			out.Kids = append(out.Kids, ir.Named(ir.Str, n.Line, escapes.Replace(part.Text)))
		}
	}
	switch {
	case len(out.Kids) == 0:
		return ir.Make(ir.Str, n.Line)
	case len(out.Kids) == 1 && out.Kids[0].Op == ir.Str:
		return out.Kids[0]
	}
	return out
}

func call(n *syntax.Node) *ir.Node {
	if n.Get("function").String() == "super" {
		return ir.Make(ir.Super, n.Line)
	}
	callee, arguments := expr(n.Get("function")), n.Get("arguments")
	out := ir.Make(ir.Call, max(n.Line, callee.Line), callee)
	if arguments.Is("generator_expression") {
		out.Kids = append(out.Kids, expr(arguments))
	} else {
		out.Kids = append(out.Kids, exprs(arguments.Children())...)
	}
	return out
}

// comprehension nests the clauses around the element, from the last one out.
func comprehension(clauses []*syntax.Node, element *ir.Node) *ir.Node {
	var test *ir.Node
	nested := false
	for _, c := range slices.Backward(clauses) {
		switch {
		case c.Is("if_clause") && test == nil:
			test = expr(c.At(0))
		case c.Is("if_clause"):
			test = ir.Make(ir.And, c.Line, expr(c.At(0)), test)
		case c.Is("for_in_clause"):
			if test == nil {
				test = ir.Nothing()
			}
			if nested {
				element = ir.Make(ir.Elem, c.Line, element)
			}
			element = ir.Make(ir.Collect, c.Line, expr(c.Get("right")), expr(c.Get("left")), test, element)
			test, nested = nil, true
		}
	}
	return element
}

func binary(n *syntax.Node) *ir.Node {
	left, right := expr(n.Get("left")), expr(n.Get("right"))
	// What these two do depends on their operands, so the rules describe them.
	operator := func(name string) *ir.Node {
		return ir.Make(ir.Call, n.Line, ir.Named(ir.Attr, n.Line, name, ir.Named(ir.Import, n.Line, "operator")), left, right)
	}
	op := ir.Opaque
	switch strings.TrimSuffix(n.Get("operator").String(), "=") {
	case "%":
		return operator("mod")
	case "/":
		return operator("truediv")
	case "+":
		op = ir.Concat
	case "-": // Between sets, it is a comparison.
		op = ir.Less
	case "|":
		op = ir.Either
	case "and":
		op = ir.And
	case "or":
		op = ir.Or
	}
	return ir.Make(op, n.Line, left, right)
}

func comparison(n *syntax.Node) *ir.Node {
	test := func(op ir.Op) *ir.Node { return ir.Make(op, n.Line, expr(n.At(0)), expr(n.At(len(n.Kids)-1))) }
	if len(n.Kids) == 5 { // low <= x <= high
		return ir.Make(ir.Less, n.Line, expr(n.At(0)), expr(n.At(2)))
	}
	switch strings.Join(strings.Fields(n.Get("operators").String()), " ") {
	case "==", "is":
		return test(ir.Equal)
	case "!=", "is not":
		return ir.Make(ir.Not, n.Line, test(ir.Equal))
	case "in":
		return test(ir.In)
	case "not in":
		return ir.Make(ir.Not, n.Line, test(ir.In))
	}
	return test(ir.Less)
}
