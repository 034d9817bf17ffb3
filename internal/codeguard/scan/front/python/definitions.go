package python

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

// definition lowers a function or a class, with its decorators.
func definition(n *syntax.Node, method bool) (string, *ir.Node) {
	var decorators []*ir.Node
	if inner := n.Get("definition"); inner != nil {
		for _, d := range n.Kids {
			if d.Is("decorator") {
				decorators = append(decorators, expr(d.At(0)))
			}
		}
		n = inner
	}
	name := n.Get("name").String()
	if n.Is("class_definition") {
		value := class(n)
		if slices.ContainsFunc(decorators, func(d *ir.Node) bool { return strings.Contains(d.String(), "dataclass") }) {
			value.Kids[0].Text = ir.Record
		}
		return name, value
	}
	decorated := func(suffix string) bool {
		return slices.ContainsFunc(decorators, func(d *ir.Node) bool { return strings.HasSuffix(d.Text, suffix) })
	}
	f := &ir.Func{Name: name, Params: parameters(n.Get("parameters")), Body: block(n.Get("body")), Decorators: decorators}
	if decorated("contextmanager") { // What it yields is what "with" gets.
		f.Body.Walk(func(n *ir.Node) bool {
			if n.Op == ir.Yield {
				n.Op = ir.Return
			}
			return n.Op != ir.Lambda
		})
	}
	if method && len(f.Params) > 0 && f.Params[0].Rest == "" && !decorated("staticmethod") {
		f.Self, f.Params, f.Getter = f.Params[0].Name, f.Params[1:], decorated("property")
	}
	if method && name == "__init__" {
		name = ir.Constructor
	}
	return name, &ir.Node{Op: ir.Lambda, Line: n.Line, Func: f}
}

func parameters(list *syntax.Node) []ir.Param {
	var params []ir.Param
	for _, n := range list.Children() {
		var p ir.Param
		if t := n.Get("type"); t != nil {
			p.Type = annotation(t)
		}
		if value := n.Get("value"); value != nil {
			p.Default = expr(value)
		}
		if strings.HasSuffix(n.Kind, "_parameter") {
			n = n.At(0)
		}
		p.Name = strings.TrimLeft(n.String(), "*")
		p.Rest = strings.TrimSuffix(n.String(), p.Name)
		if p.Name != "" && p.Name != "/" {
			params = append(params, p)
		}
	}
	return params
}

func class(n *syntax.Node) *ir.Node {
	bases := ir.Make(ir.List, n.Line)
	for _, base := range n.Get("superclasses").Children() {
		if !base.Is("keyword_argument") {
			bases.Kids = append(bases.Kids, expr(base))
		}
	}
	out := ir.Named(ir.Class, n.Line, n.Get("name").String(), bases)
	for _, member := range n.Get("body").Children() {
		if strings.HasSuffix(member.Kind, "_definition") {
			name, value := definition(member, true)
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, member.Line, name, value))
		} else if field := member.At(0); field.Is("assignment") {
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, member.Line, field.Get("left").String(), expr(field).Kids[1]))
		}
	}
	return out
}

// annotation returns the class that a type names. A container stands for its
// elements, and a union for its loosest member.
func annotation(n *syntax.Node) *ir.Node {
	if n == nil {
		return ir.Nothing()
	}
	switch n.Kind {
	case "type", "parenthesized_expression":
		return annotation(n.At(0))
	case "string":
		return ir.Named(ir.Name, n.Line, n.Find("string_content").String())
	case "member_type":
		return ir.Named(ir.Attr, n.Line, n.At(1).String(), annotation(n.At(0)))
	case "union_type":
		return union(n.Kids)
	case "binary_operator":
		return union([]*syntax.Node{n.Get("left"), n.Get("right")})
	case "generic_type":
		return generic(n.At(0), n.At(1).Children())
	case "subscript":
		if len(n.Kids) > 1 {
			return generic(n.Kids[0], n.Kids[1:])
		}
	}
	return expr(n)
}

func generic(base *syntax.Node, arguments []*syntax.Node) *ir.Node {
	name := strings.ToLower(base.String())
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "optional", "union", "list", "set", "sequence", "tuple", "iterable":
		return union(arguments)
	case "annotated":
		return ir.Make(ir.Either, base.Line, append([]*ir.Node{ir.Nothing()}, ir.Each(arguments, annotation)...)...)
	}
	return expr(base)
}

func union(members []*syntax.Node) *ir.Node {
	var loosest *syntax.Node
	for _, member := range members {
		if member.String() != "None" && (loosest == nil || member.String() == "str") {
			loosest = member
		}
	}
	return annotation(loosest)
}
