package javascript

import (
	"strconv"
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
	case "identifier", "this", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "type_identifier":
		return ir.Named(ir.Name, line, n.Text)
	case "super":
		return ir.Make(ir.Super, line)
	case "number", "true", "false":
		return ir.Named(ir.Const, line, n.Text)
	case "null", "undefined":
		return ir.Named(ir.Const, line, "nil")
	case "string":
		return ir.Named(ir.Str, line, text(n))
	case "regex":
		return ir.Named(ir.Regex, line, n.Get("flags").String()+"/"+n.Get("pattern").String())
	case "template_string":
		return template(n)
	case "parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression",
		"as_expression", "jsx_expression", "computed_property_name", "instantiation_expression":
		return expr(n.At(0))
	case "type_assertion":
		return expr(n.At(1))
	case "sequence_expression":
		return ir.Make(ir.Seq, line, exprs(n.Kids)...)
	case "member_expression":
		object, property := n.Get("object"), n.Get("property")
		if object.String() == "module" && property.String() == "exports" {
			return ir.Named(ir.Name, line, ir.Exports)
		}
		if property != nil {
			line = property.Line
		}
		return ir.Named(ir.Attr, line, property.String(), expr(object))
	case "subscript_expression":
		return ir.Make(ir.Index, line, expr(n.Get("object")), expr(n.Get("index")))
	case "call_expression":
		return call(n)
	case "new_expression":
		return ir.Make(ir.New, line, append([]*ir.Node{expr(n.Get("constructor"))}, exprs(n.Get("arguments").Children())...)...)
	case "spread_element":
		return ir.Make(ir.Spread, line, expr(n.At(0)))
	case "array":
		return ir.Make(ir.List, line, exprs(n.Kids)...)
	case "object":
		return object(n)
	case "arrow_function", "function_expression", "generator_function":
		return function(n)
	case "class":
		return class(n)
	case "assignment_expression":
		return assignment(n)
	case "augmented_assignment_expression":
		operator := strings.TrimSuffix(n.Get("operator").String(), "=")
		return ir.Make(ir.Assign, line, target(n.Get("left")), binary(line, operator, expr(n.Get("left")), expr(n.Get("right"))))
	case "binary_expression":
		if test := typeTest(n); test != nil {
			return test
		}
		return binary(line, n.Get("operator").String(), expr(n.Get("left")), expr(n.Get("right")))
	case "unary_expression":
		operand := expr(n.Get("argument"))
		switch n.Get("operator").String() {
		case "!":
			return ir.Make(ir.Not, line, operand)
		case "+":
			return ir.Make(ir.Call, line, ir.Named(ir.Name, line, "Number"), operand)
		case "-":
			if operand.Op == ir.Const {
				return ir.Named(ir.Const, line, "-"+operand.Text)
			}
		}
		return ir.Make(ir.Opaque, line, operand)
	case "ternary_expression":
		return ir.Make(ir.Cond, line, expr(n.Get("condition")), expr(n.Get("consequence")), expr(n.Get("alternative")))
	case "yield_expression":
		return ir.Make(ir.Yield, line, expr(n.At(0)))
	case "jsx_element", "jsx_self_closing_element":
		return element(n)
	}
	return ir.Make(ir.Opaque, line, ir.Each(n.Kids, statement)...)
}

// text returns the value of a string literal, or of one piece of it.
func text(n *syntax.Node) string {
	switch {
	case n.Is("string"):
		var b strings.Builder
		for _, piece := range n.Kids {
			b.WriteString(text(piece))
		}
		return b.String()
	case n.Is("escape_sequence"):
		if s, err := strconv.Unquote(`"` + n.Text + `"`); err == nil {
			return s
		}
		return strings.TrimPrefix(n.Text, `\`)
	}
	return n.String()
}

func template(n *syntax.Node) *ir.Node {
	out := ir.Make(ir.Concat, n.Line)
	for _, part := range n.Kids {
		if part.Is("template_substitution") {
			out.Kids = append(out.Kids, expr(part.At(0)))
		} else {
			out.Kids = append(out.Kids, ir.Named(ir.Str, part.Line, text(part)))
		}
	}
	return out
}

func call(n *syntax.Node) *ir.Node {
	function, arguments := n.Get("function"), n.Get("arguments")
	if name := function.String(); (name == "require" || name == "import") && arguments.At(0).Is("string") {
		return module(arguments.At(0))
	}
	callee := expr(function)
	out := ir.Make(ir.Call, max(callee.Line, n.Line), callee)
	if arguments.Is("template_string") {
		if function.String() == "String.raw" {
			return template(arguments)
		}
		// A tag gets the literal text apart from the values.
		out.Kids = append(out.Kids, ir.Nothing())
		for _, part := range arguments.Kids {
			if part.Is("template_substitution") {
				out.Kids = append(out.Kids, expr(part.At(0)))
			}
		}
		return out
	}
	out.Kids = append(out.Kids, exprs(arguments.Children())...)
	if len(out.Kids) > 2 && out.Kids[1].Op == ir.Str {
		// A route's handler is known by its route.
		named(out.Kids[len(out.Kids)-1], callee.Text+" "+out.Kids[1].Text)
	}
	return out
}

func binary(line int32, operator string, left, right *ir.Node) *ir.Node {
	// list.indexOf(x) compared with -1 or 0 is a test of membership.
	if left.Op == ir.Call && left.Kids[0].Op == ir.Attr && left.Kids[0].Text == "indexOf" && right.Op == ir.Const {
		asCallOf := func(method string) *ir.Node {
			left.Kids[0].Text = method
			return left
		}
		switch strings.Replace(operator, "==", "=", 1) + right.Text {
		case "!=-1", ">-1", ">=0":
			return asCallOf("includes")
		case "=-1", "==-1", "<0":
			return ir.Make(ir.Not, line, asCallOf("includes"))
		case "=0", "==0":
			return asCallOf("startsWith")
		case "!=0":
			return ir.Make(ir.Not, line, asCallOf("startsWith"))
		}
	}
	op := ir.Opaque
	switch operator {
	case "+":
		op = ir.Concat
	case "&&":
		op = ir.And
	case "||", "??":
		op = ir.Or
	case "==", "===":
		op = ir.Equal
	case "!=", "!==":
		return ir.Make(ir.Not, line, ir.Make(ir.Equal, line, left, right))
	case "<", "<=", ">", ">=":
		op = ir.Less
	case "in":
		op = ir.In
	}
	return ir.Make(op, line, left, right)
}

// typeTest lowers `typeof x === "string"` to the call typeof.string(x), which
// the rules describe. It returns nil for any other comparison.
func typeTest(n *syntax.Node) *ir.Node {
	left, right, operator := n.Get("left"), n.Get("right"), n.Get("operator").String()
	if operator == "instanceof" {
		if class := right.String(); class == "File" || class == "Blob" {
			return typeCall(n.Line, "file", expr(left))
		}
		return typeCall(n.Line, "object", expr(left))
	}
	if left.Get("operator").String() != "typeof" || !right.Is("string") {
		return nil
	}
	test := typeCall(n.Line, text(right), expr(left.Get("argument")))
	switch operator {
	case "==", "===":
		return test
	case "!=", "!==":
		return ir.Make(ir.Not, n.Line, test)
	}
	return nil
}

func typeCall(line int32, name string, operand *ir.Node) *ir.Node {
	return ir.Make(ir.Call, line, ir.Named(ir.Attr, line, name, ir.Named(ir.Name, line, "typeof")), operand)
}

func assignment(n *syntax.Node) *ir.Node {
	to := target(n.Get("left"))
	value := named(expr(n.Get("right")), to.Text)
	if to.Op == ir.Attr && value.Op == ir.Lambda {
		if proto := to.Kids[0]; proto.Op == ir.Attr && proto.Text == "prototype" && proto.Kids[0].Op == ir.Name {
			value.Func.Name, value.Func.Owner = to.Text, proto.Kids[0].Text
			return ir.Declare(n.Line, value.Func.Owner+"."+to.Text, value)
		}
	}
	return ir.Make(ir.Assign, n.Line, to, value)
}

func object(n *syntax.Node) *ir.Node {
	out := ir.Make(ir.Object, n.Line)
	for _, member := range n.Kids {
		var entry *ir.Node
		switch key := member.Get("key"); {
		case key.Is("computed_property_name"):
			entry = ir.Make(ir.List, member.Line, expr(key), expr(member.Get("value")))
		case key != nil:
			entry = ir.Named(ir.Keyword, member.Line, text(key), named(expr(member.Get("value")), text(key)))
		case member.Is("method_definition"):
			entry = ir.Named(ir.Keyword, member.Line, text(member.Get("name")), function(member))
		case member.Is("spread_element"):
			entry = expr(member)
		default:
			entry = ir.Named(ir.Keyword, member.Line, member.Text, expr(member))
		}
		out.Kids = append(out.Kids, entry)
	}
	return out
}

// target lowers the left side of an assignment.
func target(n *syntax.Node) *ir.Node {
	if n == nil {
		return ir.Nothing()
	}
	switch n.Kind {
	case "array_pattern":
		return ir.Make(ir.List, n.Line, ir.Each(n.Kids, target)...)
	case "object_pattern":
		out := ir.Make(ir.Object, n.Line)
		for _, kid := range n.Kids {
			switch {
			case kid.Is("rest_pattern"):
				out.Kids = append(out.Kids, target(kid))
			case kid.Is("pair_pattern"):
				out.Kids = append(out.Kids, ir.Named(ir.Keyword, kid.Line, text(kid.Get("key")), target(kid.Get("value"))))
			case kid.Is("object_assignment_pattern"):
				out.Kids = append(out.Kids, ir.Named(ir.Keyword, kid.Line, kid.Get("left").String(), target(kid)))
			default:
				out.Kids = append(out.Kids, ir.Named(ir.Keyword, kid.Line, kid.Text, target(kid)))
			}
		}
		return out
	case "rest_pattern":
		return ir.Make(ir.Spread, n.Line, target(n.At(0)))
	case "assignment_pattern", "object_assignment_pattern":
		return ir.Make(ir.Either, n.Line, target(n.Get("left")), expr(n.Get("right")))
	}
	return expr(n)
}
