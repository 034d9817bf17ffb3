// Package ir is the language-neutral form of a source file. Front ends lower
// syntax trees into it, and the taint analysis reads nothing else.
package ir

import (
	"path"
	"strings"
)

// Language is a family of files that can import each other.
type Language string

// The languages. TypeScript is part of JavaScript.
const (
	JavaScript Language = "javascript"
	Python     Language = "python"
	Go         Language = "go"
)

// LanguageOf returns the language of a file by its name, or "".
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return JavaScript
	case ".py":
		return Python
	case ".go":
		return Go
	}
	return ""
}

// Op says what a [Node] does. The comments list its Kids.
type Op uint8

// Expressions.
const (
	Opaque  Op = iota // operands; the result holds none of their data
	Str               // Text is the string
	Regex             // Text is "flags/pattern"
	Const             // Text is "true", "false", "nil" or a number
	Name              // Text is the variable
	Import            // Text is the module as the source spells it
	Super             // the current object, seen as its base class
	Attr              // object; Text is the member
	Index             // object, key
	Elem              // collection: any one of its elements
	Result            // call; Text is the position of one of its results
	Status            // call: its error or "ok" result
	Failure           // a returned error that is taken not to be nil
	Call              // callee, arguments...
	New               // callee, arguments...
	Keyword           // value; Text is the name of an argument or a member
	Spread            // collection; Text is "**" for keywords
	Concat            // parts...
	Object            // Keyword, Spread, or a List of a computed key and its value...
	List              // elements...
	Tuple             // a function's several results...
	Either            // alternatives...
	And               // left, right
	Or                // left, right
	Not               // operand
	Equal             // left, right
	Less              // left, right, in any order
	In                // element, collection
	Cond              // condition, then, else
	Collect           // collection, target, condition, element: a comprehension
	Typed             // value, type
	Lambda            // see Func
	Class             // List of bases, Keyword members...; Text is its name
)

// Statements. A target is a Name, Attr or Index, or a pattern of targets: an
// Object, a List, or Either a target or its default.
const (
	Let      Op = iota + 64 // target, value: declares
	Assign                  // target, value
	Seq                     // statements...
	Block                   // statements... whose declarations end with it
	If                      // condition, then, else
	Loop                    // body
	Switch                  // body, which Break leaves
	Try                     // body, finally, handlers...
	Return                  // value
	Yield                   // value
	Throw                   // value
	Break                   //
	Continue                //
	Unparsed                // the last statement of a file with a syntax error, on the line of the first
)

// The Text of the List of bases of a Class says when it is of a special sort.
const (
	Interface = "interface" // It only declares methods.
	Record    = "record"    // Its constructor is made from its fields.
)

// Node is an expression or a statement.
type Node struct {
	Op   Op
	Line int32
	Text string
	Kids []*Node
	Func *Func
}

// Func is a function, a method or a closure.
type Func struct {
	Name       string
	Params     []Param
	Body       *Node
	Decorators []*Node
	// Self is the variable that holds the receiver, if there is one.
	Self string
	// Owner names the type of a method that is declared outside it.
	Owner string
	// Getter is true when reading the member calls it.
	Getter bool
	// Symbol stands for the body of a function that a declaration holds directly,
	// as opposed to one inside another. [NewFile] sets it.
	Symbol Symbol
}

// Param is one parameter. Type and Default may be nil.
type Param struct {
	Name          string
	Type, Default *Node
	// Rest is "*" for the remaining arguments and "**" for the remaining keywords.
	Rest string
}

// Names that front ends give to things that languages spell differently.
const (
	Constructor = "constructor" // a class's initialiser
	Exports     = "exports"     // CommonJS's module.exports
	Default     = "default"     // an ES module's default export
	Star        = "*"           // a module whose names are all imported
)

// Make returns a node without text.
func Make(op Op, line int32, kids ...*Node) *Node { return &Node{Op: op, Line: line, Kids: kids} }

// Named returns a node with text.
func Named(op Op, line int32, text string, kids ...*Node) *Node {
	return &Node{Op: op, Line: line, Text: text, Kids: kids}
}

// Nothing returns an expression that holds no data, for a part that is missing or left out.
func Nothing() *Node { return Make(Opaque, 0) }

// Declare returns the statement that declares a variable with a value.
func Declare(line int32, name string, value *Node) *Node {
	return Make(Let, line, Named(Name, line, name), value)
}

// Each returns what lower makes of each of some syntax.
func Each[T any](list []T, lower func(T) *Node) []*Node {
	nodes := make([]*Node, len(list))
	for i, item := range list {
		nodes[i] = lower(item)
	}
	return nodes
}

// Find returns the first node that [Node.Walk] comes to for which wanted holds, or nil.
func (n *Node) Find(wanted func(*Node) bool) (found *Node) {
	n.Walk(func(part *Node) bool {
		if found == nil && wanted(part) {
			found = part
		}
		return found == nil
	})
	return found
}

// Walk calls visit for n and, while it returns true, for what n holds,
// functions included.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
	if f := n.Func; f != nil {
		for _, p := range f.Params {
			p.Type.Walk(visit)
			p.Default.Walk(visit)
		}
		for _, d := range f.Decorators {
			d.Walk(visit)
		}
		f.Body.Walk(visit)
	}
}
