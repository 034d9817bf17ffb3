package ir

import (
	"strconv"
	"strings"
)

// maxPrinted is about where [Node.String] stops.
const maxPrinted = 400

// String spells an expression roughly as its source did, for messages and for
// rules that match a call's text.
func (n *Node) String() string {
	var b strings.Builder
	n.print(&b)
	return b.String()
}

func (n *Node) print(b *strings.Builder) {
	if b.Len() > maxPrinted {
		return
	}
	list := func(open, separator, end string, nodes []*Node) {
		b.WriteString(open)
		for i, kid := range nodes {
			if i > 0 && b.Len() <= maxPrinted {
				b.WriteString(separator)
			}
			kid.print(b)
		}
		b.WriteString(end)
	}
	switch n.Op {
	case Str:
		b.WriteString(strconv.Quote(n.Text[:min(len(n.Text), maxPrinted/4)]))
	case Name, Const, Import:
		b.WriteString(n.Text)
	case Super:
		b.WriteString("super")
	case Attr:
		list("", "", "."+n.Text, n.Kids)
	case Index:
		list("", "[", "]", n.Kids)
	case Call, New:
		n.Kids[0].print(b)
		list("(", ", ", ")", n.Kids[1:])
	case Keyword:
		list(n.Text+"=", "", "", n.Kids)
	case Concat:
		list("", " + ", "", n.Kids)
	case Object:
		list("{", ", ", "}", n.Kids)
	case List, Tuple:
		list("[", ", ", "]", n.Kids)
	case Typed, Result, Spread, Elem, Either:
		n.Kids[0].print(b)
	default:
		b.WriteString("…")
	}
}
