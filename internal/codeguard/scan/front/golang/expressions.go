package golang

import (
	"go/ast"
	"go/token"
	"strconv"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

func (l *lowerer) exprs(list []ast.Expr) []*ir.Node { return ir.Each(list, l.expr) }

func (l *lowerer) expr(e ast.Expr) *ir.Node {
	l.depth++
	defer func() { l.depth-- }()
	l.tooDeep = l.tooDeep || l.depth > maxDepth
	if e == nil || l.tooDeep {
		return ir.Nothing()
	}
	line := l.line(e.Pos())
	switch e := e.(type) {
	case *ast.Ident:
		if e.Name == "nil" || e.Name == "true" || e.Name == "false" {
			return ir.Named(ir.Const, line, e.Name)
		}
		return ir.Named(ir.Name, line, e.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return ir.Named(ir.Str, line, text)
		}
		return ir.Named(ir.Const, line, e.Value)
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.StarExpr:
		return l.expr(e.X)
	case *ast.SliceExpr:
		return ir.Make(ir.Call, line, ir.Named(ir.Attr, line, "slice", l.expr(e.X)))
	case *ast.TypeAssertExpr:
		return ir.Make(ir.Typed, line, l.expr(e.X), l.typeOf(e.Type))
	case *ast.SelectorExpr:
		return ir.Named(ir.Attr, l.line(e.Sel.Pos()), e.Sel.Name, l.expr(e.X))
	case *ast.IndexExpr:
		return ir.Make(ir.Index, line, l.expr(e.X), l.expr(e.Index))
	case *ast.IndexListExpr:
		return l.expr(e.X)
	case *ast.FuncLit:
		return l.function(e.Type, e.Body)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.UnaryExpr:
		switch e.Op {
		case token.NOT:
			return ir.Make(ir.Not, line, l.expr(e.X))
		case token.AND, token.ARROW:
			return l.expr(e.X)
		}
		return ir.Make(ir.Opaque, line, l.expr(e.X))
	case *ast.BinaryExpr:
		return binary(line, e.Op, l.expr(e.X), l.expr(e.Y))
	}
	return ir.Nothing()
}

func binary(line int32, operator token.Token, left, right *ir.Node) *ir.Node {
	op := ir.Opaque
	switch operator {
	case token.ADD:
		op = ir.Concat
	case token.LAND:
		op = ir.And
	case token.LOR:
		op = ir.Or
	case token.EQL:
		op = ir.Equal
	case token.NEQ:
		return ir.Make(ir.Not, line, ir.Make(ir.Equal, line, left, right))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		op = ir.Less
	}
	return ir.Make(op, line, left, right)
}

func (l *lowerer) call(e *ast.CallExpr) *ir.Node {
	if len(e.Args) > 0 {
		switch callee := e.Fun.(type) {
		case *ast.ArrayType: // []byte(s)
			return l.expr(e.Args[0])
		case *ast.Ident:
			if callee.Name == "new" || callee.Name == "make" {
				return l.zero(e.Args[0])
			}
		}
	}
	out := ir.Make(ir.Call, l.line(e.Lparen), append([]*ir.Node{l.expr(e.Fun)}, l.exprs(e.Args)...)...)
	last := len(out.Kids) - 1
	if e.Ellipsis.IsValid() {
		out.Kids[last] = ir.Make(ir.Spread, out.Line, out.Kids[last])
	}
	if handler := out.Kids[last]; last > 1 && handler.Op == ir.Lambda && out.Kids[1].Op == ir.Str {
		// A route's handler is known by its route.
		handler.Func.Name = out.Kids[0].Text + " " + out.Kids[1].Text
	}
	return out
}

func (l *lowerer) composite(e *ast.CompositeLit) *ir.Node {
	line := l.line(e.Pos())
	_, isMap := e.Type.(*ast.MapType)
	_, isSlice := e.Type.(*ast.ArrayType)
	out := ir.Make(ir.Object, line)
	if isSlice {
		out.Op = ir.List
	}
	for _, element := range e.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			out.Op, out.Kids = ir.List, append(out.Kids, l.expr(element))
			continue
		}
		if key := l.expr(pair.Key); key.Op == ir.Str || key.Op == ir.Name && !isMap {
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, key.Line, key.Text, l.expr(pair.Value)))
		} else {
			out.Kids = append(out.Kids, ir.Make(ir.List, line, key, l.expr(pair.Value)))
		}
	}
	switch {
	case e.Type == nil || isMap || isSlice:
		return out
	case out.Op == ir.List: // fields by position
		return ir.Make(ir.New, line, append([]*ir.Node{l.typeOf(e.Type)}, out.Kids...)...)
	}
	return ir.Make(ir.Typed, line, out, l.typeOf(e.Type))
}
