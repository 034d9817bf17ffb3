// Package golang lowers Go to the IR.
package golang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

const maxDepth = 1000

var (
	majorVersion = regexp.MustCompile(`[/.]v\d+$`)
	// constraint matches the validator tags that leave no room for an injection.
	constraint = regexp.MustCompile(`(binding|validate):"[^"]*\b(oneof|alpha|alphanum|numeric|number|uuid\d?|hexadecimal|ip|ipv4|ipv6|hostname|hostname_rfc1123|fqdn)\b`)
)

type lowerer struct {
	file *token.File
	// results are those of the function that is being lowered.
	results []*ast.Field
	depth   int
	tooDeep bool
}

// Lower returns the top-level code of a file.
func Lower(src []byte) (*ir.Node, error) {
	files := token.NewFileSet()
	// The tree holds whatever did parse.
	file, err := parser.ParseFile(files, "", src, parser.SkipObjectResolution|parser.AllErrors)
	l := &lowerer{file: files.File(file.FileStart)}
	out := ir.Make(ir.Seq, 1, ir.Each(file.Decls, l.declaration)...)
	if l.tooDeep {
		return nil, syntax.ErrTooComplex
	}
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		return ir.WithErrorAt(l.line(l.file.Pos(faults[0].Pos.Offset)), out), nil
	}
	return out, nil
}

func (l *lowerer) line(pos token.Pos) int32 {
	return int32(l.file.PositionFor(pos, false).Line) //nolint:gosec // Files are small.
}

func (l *lowerer) declaration(d ast.Decl) *ir.Node {
	line := l.line(d.Pos())
	switch d := d.(type) {
	case *ast.FuncDecl:
		value := l.function(d.Type, d.Body)
		f, name := value.Func, d.Name.Name
		f.Name = name
		if d.Recv != nil && len(d.Recv.List) > 0 {
			receiver := d.Recv.List[0]
			f.Owner, f.Self = l.typeOf(receiver.Type).Text, "_"
			if len(receiver.Names) > 0 {
				f.Self = receiver.Names[0].Name
			}
			name = f.Owner + "." + name
		}
		return ir.Declare(line, name, value)
	case *ast.GenDecl:
		return ir.Make(ir.Seq, line, ir.Each(d.Specs, l.spec)...)
	}
	return ir.Make(ir.Seq, line)
}

func (l *lowerer) spec(spec ast.Spec) *ir.Node {
	line := l.line(spec.Pos())
	switch s := spec.(type) {
	case *ast.ImportSpec:
		module, _ := strconv.Unquote(s.Path.Value)
		name := strings.TrimSuffix(strings.TrimPrefix(path.Base(majorVersion.ReplaceAllString(module, "")), "go-"), "-go")
		if s.Name != nil {
			name = strings.Replace(s.Name.Name, ".", ir.Star, 1)
		} else if base := path.Base(module); base == "v1" {
			name = base
		}
		return ir.Declare(line, name, ir.Named(ir.Import, line, module))
	case *ast.TypeSpec:
		if s.Assign.IsValid() {
			return ir.Declare(line, s.Name.Name, l.typeOf(s.Type))
		}
		class := l.typeOf(s.Type)
		if class.Op != ir.Class {
			class = ir.Make(ir.Class, line, ir.Make(ir.List, line, class))
		}
		class.Text = s.Name.Name
		return ir.Declare(line, s.Name.Name, class)
	case *ast.ValueSpec:
		names := make([]ast.Expr, len(s.Names))
		out := ir.Make(ir.Seq, line)
		for i, name := range s.Names {
			names[i] = name
			out.Kids = append(out.Kids, ir.Declare(line, name.Name, l.zero(s.Type)))
		}
		if len(s.Values) > 0 {
			return l.assign(ir.Let, line, names, s.Values)
		}
		return out
	}
	return ir.Nothing()
}

// zero returns an unknown value of a type.
func (l *lowerer) zero(t ast.Expr) *ir.Node {
	if t == nil {
		return ir.Nothing()
	}
	return ir.Make(ir.Typed, l.line(t.Pos()), ir.Nothing(), l.typeOf(t))
}

// typeOf returns the class that a type names. A pointer or a slice stands for
// what it holds.
func (l *lowerer) typeOf(t ast.Expr) *ir.Node {
	switch t := t.(type) {
	case *ast.StarExpr:
		return l.typeOf(t.X)
	case *ast.ParenExpr:
		return l.typeOf(t.X)
	case *ast.ArrayType:
		return l.typeOf(t.Elt)
	case *ast.Ellipsis:
		return l.typeOf(t.Elt)
	case *ast.IndexExpr:
		return l.typeOf(t.X)
	case *ast.IndexListExpr:
		return l.typeOf(t.X)
	case *ast.Ident, *ast.SelectorExpr:
		return l.expr(t)
	case *ast.StructType:
		return l.class(t.Fields, "")
	case *ast.InterfaceType:
		return l.class(t.Methods, ir.Interface)
	}
	return ir.Nothing()
}

func (l *lowerer) class(fields *ast.FieldList, kind string) *ir.Node {
	line := l.line(fields.Pos())
	bases := ir.Named(ir.List, line, kind)
	out := ir.Make(ir.Class, line, bases)
	for _, field := range fields.List {
		value := l.zero(field.Type)
		if field.Tag != nil && constraint.MatchString(field.Tag.Value) {
			value = l.zero(ast.NewIdent("int"))
		}
		if len(field.Names) == 0 {
			base := l.typeOf(field.Type)
			bases.Kids = append(bases.Kids, base)
			if kind != ir.Interface {
				out.Kids = append(out.Kids, ir.Named(ir.Keyword, line, base.Text, value))
			}
		}
		for _, name := range field.Names {
			out.Kids = append(out.Kids, ir.Named(ir.Keyword, l.line(name.Pos()), name.Name, value))
		}
	}
	return out
}

func (l *lowerer) function(signature *ast.FuncType, body *ast.BlockStmt) *ir.Node {
	line := l.line(signature.Pos())
	f := &ir.Func{Body: ir.Make(ir.Seq, line)}
	for _, field := range flatten(signature.Params) {
		p := ir.Param{Name: field.Names[0].Name, Type: l.typeOf(field.Type)}
		if _, ok := field.Type.(*ast.Ellipsis); ok {
			p.Rest = "*"
		}
		f.Params = append(f.Params, p)
	}
	outer := l.results
	l.results = flatten(signature.Results)
	for _, result := range l.results {
		if name := result.Names[0].Name; name != "_" {
			f.Body.Kids = append(f.Body.Kids, ir.Declare(line, name, l.zero(result.Type)))
		}
	}
	if body != nil {
		f.Body.Kids = append(f.Body.Kids, l.block(ir.Seq, body.List))
	}
	l.results = outer
	return &ir.Node{Op: ir.Lambda, Line: line, Func: f}
}

// flatten returns fields that have one name each.
func flatten(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	var fields []*ast.Field
	for _, field := range list.List {
		names := field.Names
		if len(names) == 0 {
			names = []*ast.Ident{ast.NewIdent("_")}
		}
		for _, name := range names {
			fields = append(fields, &ast.Field{Names: []*ast.Ident{name}, Type: field.Type})
		}
	}
	return fields
}
