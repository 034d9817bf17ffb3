package golang

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

func (l *lowerer) block(op ir.Op, list []ast.Stmt) *ir.Node {
	return ir.Make(op, 0, ir.Each(list, l.statement)...)
}

func (l *lowerer) statement(s ast.Stmt) *ir.Node {
	if s == nil {
		return ir.Nothing()
	}
	line := l.line(s.Pos())
	switch s := s.(type) {
	case *ast.BlockStmt:
		return l.block(ir.Block, s.List)
	case *ast.ExprStmt:
		return l.expr(s.X)
	case *ast.GoStmt:
		return l.expr(s.Call)
	case *ast.DeferStmt:
		return l.expr(s.Call)
	case *ast.LabeledStmt:
		return l.statement(s.Stmt)
	case *ast.DeclStmt:
		return l.declaration(s.Decl)
	case *ast.SendStmt:
		return ir.Make(ir.Assign, line, l.expr(s.Chan), ir.Make(ir.Either, line, l.expr(s.Chan), l.expr(s.Value)))
	case *ast.AssignStmt:
		switch s.Tok {
		case token.DEFINE:
			return l.assign(ir.Let, line, s.Lhs, s.Rhs)
		case token.ASSIGN:
			return l.assign(ir.Assign, line, s.Lhs, s.Rhs)
		case token.ADD_ASSIGN:
			return ir.Make(ir.Assign, line, l.expr(s.Lhs[0]), ir.Make(ir.Concat, line, l.expr(s.Lhs[0]), l.expr(s.Rhs[0])))
		}
	case *ast.IfStmt:
		return ir.Make(ir.Block, line, l.statement(s.Init),
			ir.Make(ir.If, line, l.expr(s.Cond), l.statement(s.Body), l.statement(s.Else)))
	case *ast.ForStmt:
		return ir.Make(ir.Block, line, l.statement(s.Init), l.expr(s.Cond), ir.Make(ir.Loop, line, l.statement(s.Body)))
	case *ast.RangeStmt:
		// The rules give "range" the meaning of Python's items().
		pair := ir.Make(ir.Elem, line, ir.Make(ir.Call, line, ir.Named(ir.Name, line, "range"), l.expr(s.X)))
		key := l.expr(s.Key)
		if key.Text == "i" || key.Text == "idx" || key.Text == "index" {
			key = ir.Nothing()
		}
		each := ir.Make(ir.Let, line, ir.Make(ir.List, line, key, l.expr(s.Value)), pair)
		return ir.Make(ir.Loop, line, ir.Make(ir.Block, line, each, l.statement(s.Body)))
	case *ast.SwitchStmt:
		return ir.Make(ir.Block, line, l.statement(s.Init), l.cases(line, s.Tag, true, s.Body))
	case *ast.TypeSwitchStmt:
		return ir.Make(ir.Block, line, l.statement(s.Init), l.statement(s.Assign), l.cases(line, nil, false, s.Body))
	case *ast.SelectStmt:
		return l.cases(line, nil, false, s.Body)
	case *ast.ReturnStmt:
		return ir.Make(ir.Return, line, l.returned(line, s.Results))
	case *ast.BranchStmt:
		switch s.Tok {
		case token.BREAK:
			return ir.Make(ir.Break, line)
		case token.CONTINUE:
			return ir.Make(ir.Continue, line)
		}
	}
	return ir.Nothing()
}

// cases makes a chain of ifs. Only an expression switch has tests.
func (l *lowerer) cases(line int32, tag ast.Expr, tested bool, body *ast.BlockStmt) *ir.Node {
	const subject = "switch"
	chain := ir.Make(ir.Seq, line)
	last, otherwise := chain, ir.Nothing()
	for _, clause := range body.List {
		test, then := ir.Nothing(), ir.Nothing()
		switch c := clause.(type) {
		case *ast.CommClause:
			then = l.block(ir.Block, append([]ast.Stmt{c.Comm}, c.Body...))
		case *ast.CaseClause:
			then = l.block(ir.Block, c.Body)
			if c.List == nil {
				otherwise = then
				continue
			}
			for i := 0; tested && i < len(c.List); i++ {
				next := l.expr(c.List[i])
				if tag != nil {
					next = ir.Make(ir.Equal, line, ir.Named(ir.Name, line, subject), next)
				}
				if i > 0 {
					next = ir.Make(ir.Or, line, test, next)
				}
				test = next
			}
		}
		next := ir.Make(ir.Seq, line)
		last.Kids = append(last.Kids, ir.Make(ir.If, line, test, then, next))
		last = next
	}
	last.Kids = append(last.Kids, otherwise)
	return ir.Make(ir.Block, line, ir.Declare(line, subject, l.expr(tag)), ir.Make(ir.Switch, line, chain))
}

func (l *lowerer) assign(op ir.Op, line int32, left, right []ast.Expr) *ir.Node {
	switch {
	case len(left) == 1 && len(right) == 1:
		value := l.expr(right[0])
		if isError(left[0]) {
			value = ir.Make(ir.Status, line, value)
		}
		return ir.Make(op, line, l.expr(left[0]), value)
	case len(right) != 1:
		return ir.Make(op, line, ir.Make(ir.List, line, l.exprs(left)...), ir.Make(ir.List, line, l.exprs(right)...))
	}
	value := l.expr(right[0])
	if value.Op == ir.Index && len(left) == 2 { // v, ok := m[k]
		return ir.Make(ir.Seq, line,
			ir.Make(op, line, l.expr(left[1]), ir.Make(ir.In, line, value.Kids[1], value.Kids[0])),
			ir.Make(op, line, l.expr(left[0]), value))
	}
	results := ir.Named(ir.Name, line, "results of "+value.String())
	out := ir.Make(ir.Seq, line, ir.Make(ir.Let, line, results, value))
	for i, to := range left {
		part := ir.Named(ir.Result, line, strconv.Itoa(i), results)
		if name, ok := to.(*ast.Ident); i == len(left)-1 && (isError(to) || ok && name.Name == "ok") {
			part = ir.Make(ir.Status, line, results)
		}
		out.Kids = append(out.Kids, ir.Make(op, line, l.expr(to), part))
	}
	return out
}

func isError(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && (strings.HasPrefix(name.Name, "err") || strings.HasSuffix(name.Name, "Err"))
}

func (l *lowerer) returned(line int32, results []ast.Expr) *ir.Node {
	values := l.exprs(results)
	if len(results) == 0 {
		for _, result := range l.results {
			values = append(values, l.expr(result.Names[0]))
		}
	}
	if len(values) == len(l.results) {
		for i, result := range l.results {
			switch t := l.typeOf(result.Type); {
			case t.Text == "error" && len(results) > 0:
				values[i] = ir.Make(ir.Failure, line, values[i])
			case t.Op == ir.Attr: // a library's type says what the value can do
				values[i] = ir.Make(ir.Typed, line, values[i], t)
			}
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return ir.Make(ir.Tuple, line, values...)
}
