package ir

import "encoding/binary"

// Encode returns n in a form that takes a tenth of the memory. An index keeps
// every file this way, and decodes those that a check reaches.
func Encode(n *Node) []byte { return appendNode(nil, n, whole) }

// absent stands in for a nil node.
const absent = 0xff

// detail is how much of a node is encoded. Bytes that are only compared need less.
type detail int

const (
	whole detail = iota
	withoutLines
	withoutBodies // nor lines
)

func appendNode(b []byte, n *Node, keep detail) []byte {
	if n == nil {
		return append(b, absent)
	}
	b = append(b, byte(n.Op))
	if keep == whole {
		b = binary.AppendVarint(b, int64(n.Line))
	}
	b = appendNodes(appendText(b, n.Text), n.Kids, keep)
	if n.Op != Lambda {
		return b
	}
	f := n.Func
	b = appendText(appendText(appendText(b, f.Name), f.Self), f.Owner)
	b = append(b, 0)
	if f.Getter {
		b[len(b)-1] = 1
	}
	b = binary.AppendVarint(b, int64(len(f.Params)))
	for _, p := range f.Params {
		b = appendText(appendText(b, p.Name), p.Rest)
		b = appendNode(appendNode(b, p.Type, keep), p.Default, keep)
	}
	b = appendNodes(b, f.Decorators, keep)
	if keep == withoutBodies {
		return b
	}
	return appendNode(b, f.Body, keep)
}

func appendNodes(b []byte, nodes []*Node, keep detail) []byte {
	b = binary.AppendVarint(b, int64(len(nodes)))
	for _, n := range nodes {
		b = appendNode(b, n, keep)
	}
	return b
}

func appendText(b []byte, s string) []byte {
	return append(binary.AppendVarint(b, int64(len(s))), s...)
}

// Decode is the inverse of [Encode], whose output it trusts.
func Decode(data []byte) *Node {
	d := decoder{data: data, text: string(data)}
	return d.node()
}

type decoder struct {
	data []byte
	text string // the same bytes, which every node's text shares
	at   int
}

func (d *decoder) byte() byte {
	d.at++
	return d.data[d.at-1]
}

func (d *decoder) int() int {
	v, size := binary.Varint(d.data[d.at:])
	d.at += size
	return int(v)
}

func (d *decoder) string() string {
	size := d.int()
	d.at += size
	return d.text[d.at-size : d.at]
}

func (d *decoder) nodes() []*Node {
	count := d.int()
	if count == 0 {
		return nil
	}
	nodes := make([]*Node, count)
	for i := range nodes {
		nodes[i] = d.node()
	}
	return nodes
}

func (d *decoder) node() *Node {
	op := d.byte()
	if op == absent {
		return nil
	}
	n := &Node{Op: Op(op), Line: int32(d.int()), Text: d.string(), Kids: d.nodes()} //nolint:gosec // It was an int32.
	if n.Op == Lambda {
		f := &Func{Name: d.string(), Self: d.string(), Owner: d.string(), Getter: d.byte() == 1}
		for range d.int() {
			f.Params = append(f.Params, Param{Name: d.string(), Rest: d.string(), Type: d.node(), Default: d.node()})
		}
		f.Decorators, f.Body = d.nodes(), d.node()
		n.Func = f
	}
	return n
}
