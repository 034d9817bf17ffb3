// Package syntax parses JavaScript, TypeScript and Python with tree-sitter. It
// is the only package that needs cgo: it hands back plain Go trees.
package syntax

import "errors"

// ErrTooComplex means that a file nests deeper, or takes longer to parse, than
// any that people write.
var ErrTooComplex = errors.New("too complex to parse")

// Node is a named node of a syntax tree, or an operator. Its methods accept a
// nil node, since half-written code lacks parts that the grammar promises.
type Node struct {
	Kind  string
	Field string // its role in its parent, or ""
	Text  string
	// Start is the offset of Text in the file. Lines count from 1.
	Start         int
	Line, EndLine int32
	Kids          []*Node
	// ErrorLine is, in a file's root, the first line that does not parse, or 0.
	ErrorLine int32
}

// Get returns the first child with a role, or nil.
func (n *Node) Get(field string) *Node {
	for _, kid := range n.Children() {
		if kid.Field == field {
			return kid
		}
	}
	return nil
}

// Find returns the first child of a kind, or nil.
func (n *Node) Find(kind string) *Node {
	for _, kid := range n.Children() {
		if kid.Kind == kind {
			return kid
		}
	}
	return nil
}

// At returns a child by its position, or nil.
func (n *Node) At(i int) *Node {
	if i < 0 || i >= len(n.Children()) {
		return nil
	}
	return n.Kids[i]
}

// Children returns n's children.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.Kids
}

// Is reports whether n is of a kind.
func (n *Node) Is(kind string) bool { return n != nil && n.Kind == kind }

// String returns n's source text.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Before returns n's text up to one of its descendants, or all of it for nil.
func (n *Node) Before(part *Node) string {
	if part == nil {
		return n.String()
	}
	return n.Text[:part.Start-n.Start]
}
