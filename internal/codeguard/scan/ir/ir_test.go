package ir_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// method returns a method that returns some text.
func method(name string, line int32, text string) *ir.Node {
	body := ir.Make(ir.Return, line, ir.Named(ir.Str, line, text))
	fn := &ir.Func{Name: name, Self: "this", Body: body, Params: []ir.Param{{Name: "rest", Rest: "*", Type: ir.Named(ir.Name, line, "T")}}}
	return ir.Named(ir.Keyword, line, name, &ir.Node{Op: ir.Lambda, Line: line, Func: fn})
}

func class(line int32, methods ...*ir.Node) *ir.Node {
	value := ir.Named(ir.Class, line, "Users", append([]*ir.Node{ir.Make(ir.List, line)}, methods...)...)
	return ir.Make(ir.Seq, line, ir.Make(ir.Let, line, ir.Named(ir.Name, line, "Users"), value))
}

func TestDecodeUndoesEncode(t *testing.T) {
	tree := class(7, method("find", 8, "naïve\x00"), method("drop", 9, ""))
	if got := ir.Decode(ir.Encode(tree)); !reflect.DeepEqual(got, tree) {
		t.Errorf("got %v, want %v", got, tree)
	}
}

func TestChanged(t *testing.T) {
	file := func(line int32, methods ...*ir.Node) *ir.File { return ir.NewFile("users.ts", class(line, methods...)) }
	before := file(1, method("find", 2, "a"))
	declaration := ir.DeclSymbol("users.ts", "Users")

	if got := ir.Changed(before, file(10, method("find", 20, "a"))); len(got) > 0 {
		t.Errorf("moving the code changed %v", got)
	}
	if got := ir.Changed(before, file(1, method("find", 2, "b"))); len(got) != 1 || got[0] == declaration {
		t.Errorf("a new body should change that method alone, not %v", got)
	}
	added := file(1, method("find", 2, "a"), method("drop", 3, "a"))
	if got := ir.Changed(before, added); !slices.Contains(got, declaration) || !slices.Contains(got, ir.MethodSymbol("drop")) {
		t.Errorf("a new method changed only %v", got)
	}
	if got := slices.Sorted(maps.Keys(added.Methods())); !slices.Equal(got, []string{"drop", "find"}) {
		t.Errorf("the methods are %v", got)
	}
	if got := ir.Changed(before, nil); !slices.Contains(got, ir.FileSymbol("users.ts")) {
		t.Errorf("removing the file changed only %v", got)
	}
}
