package ir

import (
	"hash/fnv"
	"io"
	"path"
	"slices"
)

// File is a lowered source file.
type File struct {
	Path     string // from the project's root, with forward slashes
	Language Language
	Body     *Node
	// Decls has, for each top-level name, the statements that give it its value.
	// A method that is declared outside its type is "Type.Method".
	Decls map[string][]*Node

	// bodies has the functions that have a symbol of their own.
	bodies map[Symbol]*Func
}

// NewFile returns the file with the given top-level code.
func NewFile(name string, body *Node) *File {
	f := &File{Path: name, Language: LanguageOf(name), Body: body, Decls: map[string][]*Node{}, bodies: map[Symbol]*Func{}}
	f.collect(body)
	return f
}

func (f *File) collect(n *Node) {
	switch n.Op {
	case Let, Assign:
		f.declare(n.Kids[0], n)
		f.nameBodies(n.Kids[0].Text, n.Kids[1])
		f.collect(n.Kids[1]) // a = b = value
	case Seq, Block, If, Try, Loop, Switch:
		for _, kid := range n.Kids {
			f.collect(kid)
		}
	}
}

// nameBodies gives the functions in a declaration their symbols, so that a change
// inside one method does not outdate all that only uses its class.
func (f *File) nameBodies(decl string, value *Node) {
	repeats := map[string]int{}
	value.Walk(func(n *Node) bool {
		if n.Op != Lambda {
			return true
		}
		for fn := n.Func; fn.Symbol == 0; repeats[fn.Name]++ {
			if s := symbol(f.Path, decl+" "+fn.Name) + Symbol(repeats[fn.Name]); f.bodies[s] == nil { //nolint:gosec // A count.
				fn.Symbol, f.bodies[s] = s, fn
			}
		}
		return false
	})
}

func (f *File) declare(target, statement *Node) {
	switch target.Op {
	case Name:
		f.Decls[target.Text] = append(f.Decls[target.Text], statement)
	case Attr, Index, Keyword, Spread, Either:
		f.declare(target.Kids[0], statement)
	case Object, List:
		for _, kid := range target.Kids {
			f.declare(kid, statement)
		}
	}
}

// WithErrorAt returns a file's top-level code, noting the line of its first syntax error unless that is 0.
func WithErrorAt(line int32, body *Node) *Node {
	if line == 0 {
		return body
	}
	return Make(Seq, body.Line, body, Make(Unparsed, line))
}

// ErrorLine returns the line of the file's first syntax error, or 0.
func (f *File) ErrorLine() int {
	if kids := f.Body.Kids; len(kids) > 0 && kids[len(kids)-1].Op == Unparsed {
		return int(kids[len(kids)-1].Line)
	}
	return 0
}

// Module returns what other files import to reach the file's names: its folder
// in Go, and the file itself elsewhere.
func (f *File) Module() string {
	if f.Language == Go {
		return path.Dir(f.Path)
	}
	return f.Path
}

// Methods returns, for each method name, the top-level classes that define it,
// and the factories that return an object with it.
func (f *File) Methods() map[string][]string {
	methods := map[string][]string{}
	for name, statements := range f.Decls {
		for _, s := range statements {
			switch v := s.Kids[1]; {
			case v.Op == Lambda && v.Func.Owner != "":
				methods[v.Func.Name] = append(methods[v.Func.Name], v.Func.Owner)
			case v.Op == Lambda:
				for _, method := range returnedMembers(v.Func) {
					methods[method] = append(methods[method], name)
				}
			case v.Op == Class:
				for _, member := range v.Kids[1:] {
					if member.Kids[0].Op == Lambda && member.Text != Constructor {
						methods[member.Text] = append(methods[member.Text], name)
					}
				}
			}
		}
	}
	for _, classes := range methods {
		slices.Sort(classes)
	}
	return methods
}

func returnedMembers(f *Func) []string {
	last := f.Body
	for last.Op == Seq && len(last.Kids) > 0 {
		last = last.Kids[len(last.Kids)-1]
	}
	if last.Op != Return || last.Kids[0].Op != Object || f.Self != "this" && f.Self != "" {
		return nil
	}
	var names []string
	for _, member := range last.Kids[0].Kids {
		if member.Op == Keyword && (member.Kids[0].Op == Lambda || member.Kids[0].Op == Name && member.Kids[0].Text == member.Text) {
			names = append(names, member.Text)
		}
	}
	return names
}

// Symbol identifies something that the analysis of one file can read in another.
type Symbol uint64

// DeclSymbol stands for a top-level name of a module, declared or not.
func DeclSymbol(module, name string) Symbol { return symbol(module, name) }

// FileSymbol stands for the existence of a file.
func FileSymbol(name string) Symbol { return symbol(name, "") }

// MethodSymbol stands for the set of classes that define a method.
func MethodSymbol(name string) Symbol { return symbol("", name) }

func symbol(scope, name string) Symbol {
	h := fnv.New64a()
	_, _ = io.WriteString(h, scope+"\x00"+name)
	return Symbol(h.Sum64())
}

// Changed returns the symbols that differ between two versions of a file, either
// of which may be nil. Code that only moved is no change.
func Changed(before, after *File) []Symbol {
	a, b := before.symbols(), after.symbols()
	var changed []Symbol
	for s, sum := range a {
		if other, ok := b[s]; !ok || other != sum {
			changed = append(changed, s)
		}
	}
	for s := range b {
		if _, ok := a[s]; !ok {
			changed = append(changed, s)
		}
	}
	return changed
}

func (f *File) symbols() map[Symbol]uint64 {
	if f == nil {
		return nil
	}
	sums := map[Symbol]uint64{FileSymbol(f.Path): 0}
	for name, statements := range f.Decls {
		h := fnv.New64a()
		for _, s := range statements {
			_, _ = h.Write(appendNode(nil, s, withoutBodies))
		}
		sums[DeclSymbol(f.Module(), name)] = h.Sum64()
	}
	for s, fn := range f.bodies {
		h := fnv.New64a()
		_, _ = h.Write(appendNode(nil, fn.Body, withoutLines))
		sums[s] = h.Sum64()
	}
	for name, classes := range f.Methods() {
		for _, class := range classes {
			sums[MethodSymbol(name)] += uint64(symbol(class, name))
		}
	}
	return sums
}
