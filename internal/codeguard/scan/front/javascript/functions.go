package javascript

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

// named gives an anonymous function the name that it is stored under, also
// inside a wrapper such as withAuth(function).
func named(value *ir.Node, name string) *ir.Node {
	switch {
	case value.Op == ir.Lambda && value.Func.Name == "":
		value.Func.Name = name
	case value.Op == ir.Call && len(value.Kids) == 2 && value.Kids[0].Op == ir.Name:
		named(value.Kids[1], name)
	}
	return value
}

func function(n *syntax.Node) *ir.Node {
	f := &ir.Func{Name: text(n.Get("name"))}
	if !n.Is("arrow_function") {
		f.Self = "this"
	}
	if name := n.Get("name"); name != nil {
		f.Getter = slices.Contains(strings.Fields(n.Before(name)), "get")
	}
	f.Body = ir.Make(ir.Seq, n.Line)
	if only := n.Get("parameter"); only != nil {
		f.Params = []ir.Param{{Name: only.Text}}
	}
	for _, p := range n.Get("parameters").Children() {
		parameter(f, p)
	}
	if body := n.Get("body"); body.Is("statement_block") {
		f.Body.Kids = append(f.Body.Kids, block(ir.Seq, body.Line, body.Kids))
	} else if body != nil {
		f.Body.Kids = append(f.Body.Kids, ir.Make(ir.Return, body.Line, expr(body)))
	}
	return &ir.Node{Op: ir.Lambda, Line: n.Line, Func: f}
}

func parameter(f *ir.Func, n *syntax.Node) {
	pattern := n.Get("pattern")
	if pattern == nil || pattern.Is("this") {
		return
	}
	p := ir.Param{Type: typeOf(n.Get("type"))}
	if value := n.Get("value"); value != nil {
		p.Default = expr(value)
	}
	if pattern.Is("rest_pattern") {
		p.Rest, pattern = "*", pattern.At(0)
	}
	p.Name = pattern.Text
	if !pattern.Is("identifier") {
		p.Name = "argument " + strconv.Itoa(len(f.Params)+1)
	}
	if marks := decorators(n.Kids); len(marks) > 0 && f.Name != ir.Constructor {
		f.Body.Kids = append(f.Body.Kids, ir.Declare(n.Line, p.Name, supplied(p, marks, n.Get("type"))))
	}
	if !pattern.Is("identifier") {
		f.Body.Kids = append(f.Body.Kids, ir.Make(ir.Let, n.Line, target(pattern), ir.Named(ir.Name, n.Line, p.Name)))
	}
	// constructor(private db: Pool) also declares a field.
	if n.Find("accessibility_modifier") != nil || strings.HasPrefix(n.Text, "readonly ") {
		field := ir.Named(ir.Attr, n.Line, p.Name, ir.Named(ir.Name, n.Line, "this"))
		f.Body.Kids = append(f.Body.Kids, ir.Make(ir.Assign, n.Line, field, ir.Named(ir.Name, n.Line, p.Name)))
	}
	f.Params = append(f.Params, p)
}

// decorators returns the expressions of the decorators among nodes.
func decorators(nodes []*syntax.Node) []*ir.Node {
	var found []*ir.Node
	for _, n := range nodes {
		if n.Is("decorator") {
			found = append(found, expr(n.At(0)))
		}
	}
	return found
}

// supplied returns the value of a parameter such as `@Query("q") q`: what its
// decorators give, or what a caller passes.
func supplied(p ir.Param, marks []*ir.Node, annotation *syntax.Node) *ir.Node {
	line := marks[0].Line
	value := ir.Make(ir.Either, line, append(marks, ir.Named(ir.Name, line, p.Name))...)
	if declared := annotation.At(0); declared.Is("predefined_type") && declared.Text != "string" && declared.Text != "any" {
		return typeCall(line, "declared", value) // The framework may convert to that type.
	}
	return typed(value, annotation)
}

// typeOf returns the class that an annotation names, or nil. Types such as
// number are left out: nothing enforces them when the program runs.
func typeOf(n *syntax.Node) *ir.Node {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case "type_annotation", "union_type", "intersection_type", "parenthesized_type", "generic_type":
		return typeOf(n.At(0))
	case "type_identifier":
		return expr(n)
	case "nested_type_identifier":
		return ir.Named(ir.Attr, n.Line, n.Get("name").String(), expr(n.Get("module")))
	}
	return nil
}

func typed(value *ir.Node, annotation *syntax.Node) *ir.Node {
	if t := typeOf(annotation); t != nil && value.Op != ir.Lambda {
		return ir.Make(ir.Typed, value.Line, value, t)
	}
	return value
}

func class(n *syntax.Node) *ir.Node {
	bases := ir.Make(ir.List, n.Line)
	if base := n.Find("class_heritage").Find("extends_clause").Get("value"); base != nil {
		bases.Kids = append(bases.Kids, expr(base))
	}
	out := ir.Named(ir.Class, n.Line, n.Get("name").String(), bases)
	var marks []*ir.Node // A method's decorators stand before it, and a field's inside it.
	for _, member := range n.Get("body").Children() {
		name := text(member.Get("name"))
		switch member.Kind {
		case "decorator":
			marks = append(marks, expr(member.At(0)))
		case "method_definition":
			method := function(member)
			method.Func.Decorators, marks = marks, nil
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, member.Line, name, method))
		case "public_field_definition":
			value := typed(named(expr(member.Get("value")), name), member.Get("type"))
			if value.Op == ir.Lambda {
				value.Func.Self = "this"
			} else if rules := decorators(member.Kids); len(rules) > 0 {
				value = ir.Make(ir.Either, member.Line, append([]*ir.Node{value}, rules...)...)
			}
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, member.Line, name, value))
		}
	}
	return out
}

func iface(n *syntax.Node) *ir.Node {
	out := ir.Named(ir.Class, n.Line, n.Get("name").String(), ir.Named(ir.List, n.Line, ir.Interface))
	if base := typeOf(n.Find("extends_type_clause").At(0)); base != nil {
		out.Kids[0].Kids = []*ir.Node{base}
	}
	for _, member := range n.Get("body").Children() {
		if member.Is("method_signature") {
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, member.Line, text(member.Get("name")), ir.Nothing()))
		}
	}
	return out
}

// element lowers JSX. A component is called with its props; React escapes
// everything else but dangerouslySetInnerHTML, which becomes a call by that name.
func element(n *syntax.Node) *ir.Node {
	tag := n
	out := ir.Make(ir.Opaque, n.Line)
	if open := n.Get("open_tag"); open != nil {
		tag = open
		for _, child := range n.Kids {
			if child.Field == "" && !child.Is("jsx_text") {
				out.Kids = append(out.Kids, expr(child))
			}
		}
	}
	props := ir.Make(ir.Object, n.Line)
	for _, attribute := range tag.Kids {
		switch name := attribute.At(0).String(); {
		case attribute.Is("jsx_expression") && attribute.At(0).Is("spread_element"):
			props.Kids = append(props.Kids, expr(attribute))
		case !attribute.Is("jsx_attribute"):
		case name == "dangerouslySetInnerHTML":
			out.Kids = append(out.Kids, ir.Make(ir.Call, attribute.Line, ir.Named(ir.Name, attribute.Line, name), expr(attribute.At(1))))
		default:
			props.Kids = append(props.Kids, ir.Named(ir.Keyword, attribute.Line, name, expr(attribute.At(1))))
		}
	}
	if name := tag.Get("name"); name.String() != "" && unicode.IsUpper(rune(name.Text[0])) {
		props = ir.Make(ir.Call, n.Line, expr(name), props)
	}
	out.Kids = append(out.Kids, props)
	return out
}
