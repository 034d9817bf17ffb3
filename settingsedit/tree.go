package settingsedit

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/tailscale/hujson"
)

// A tree is one parse of a file. It never changes: an edit makes a new one.
type tree struct {
	text
	format   format
	code     []byte // the source, with spaces in place of comments and the byte order mark
	comments []int  // where each comment starts
	root     *node

	statements []statement // TOML only
	habits     *style      // of the whole file; learnt by the first edit that needs them
}

// A format is what differs between the languages that a [Document] can hold.
type format interface {
	parse(text) (*tree, error)
	// style is the layout to write in until the file shows another.
	style(*tree) style
	// The edits return the splices that make them.
	insert(t *tree, parent Path, it item) ([]splice, error)
	replace(t *tree, path Path, v *node) ([]splice, error)
	remove(t *tree, path Path) ([]splice, error)
}

// A node is a value and the span of source that spells it.
type node struct {
	span
	kind   Kind
	form   form
	scalar []byte // in JSON's spelling
	items  []item

	hasDotted bool // some keys in this TOML table are dotted
}

// form is how an object or array is spelled.
type form uint8

const (
	inline     form = iota // between brackets; scalars too
	absent                 // the top level of a JSON file that has no value
	headed                 // a TOML table with a header, or the top level; its span is the header and the keys below it
	implied                // a TOML table that only the headers of its sub-tables name
	dotted                 // a TOML table that dotted keys name
	tableArray             // a TOML array whose elements each have a header
)

// An item is a member of an object, or an element of an array.
type item struct {
	key    string
	start  int // of the key, or else of the value
	keyEnd int
	value  *node
}

// listed reports whether n's items stand one after another between its brackets, and there are some.
func (n *node) listed() bool { return n.form == inline && len(n.items) > 0 && !n.hasDotted }

// index returns the place of the item that step names, or -1. Of equal keys, it is the last.
func (n *node) index(step any) int {
	switch step := step.(type) {
	case string:
		for i := len(n.items) - 1; n.kind == Object && i >= 0; i-- {
			if n.items[i].key == step {
				return i
			}
		}
	case int:
		if n.kind == Array && step >= 0 && step < len(n.items) {
			return step
		}
	}
	return -1
}

// descend follows path as far as it exists, and returns the node there and the number of steps taken.
func (n *node) descend(path Path) (*node, int) {
	for taken, step := range path {
		i := n.index(step)
		if i < 0 {
			return n, taken
		}
		n = n.items[i].value
	}
	return n, len(path)
}

// at returns the node at path, or nil.
func (n *node) at(path Path) *node {
	if found, taken := n.descend(path); taken == len(path) {
		return found
	}
	return nil
}

// repeats reports whether an earlier member has the same key as member i.
func (n *node) repeats(i int) bool {
	return n.kind == Object && slices.ContainsFunc(n.items[:i], func(it item) bool { return it.key == n.items[i].key })
}

// distinct returns the items as JavaScript reads them: a repeated key has its
// first place and its last value.
func (n *node) distinct() []item {
	if n.kind != Object {
		return n.items
	}
	var out []item
	place := make(map[string]int, len(n.items))
	for _, it := range n.items {
		if i, seen := place[it.key]; seen {
			out[i] = it
			continue
		}
		place[it.key] = len(out)
		out = append(out, it)
	}
	return out
}

// walk visits n and everything in it, children first.
func (n *node) walk(visit func(*node)) {
	for _, it := range n.items {
		it.value.walk(visit)
	}
	visit(n)
}

// depth is 0 for a scalar, 1 for a container of scalars, and so on.
func (n *node) depth() int {
	if !n.kind.container() {
		return 0
	}
	deepest := 0
	for _, it := range n.items {
		deepest = max(deepest, it.value.depth())
	}
	return deepest + 1
}

// with returns a copy of n in which the node at path is v.
func (n *node) with(path Path, v *node) *node {
	if len(path) == 0 {
		return v
	}
	items := slices.Clone(n.items)
	it := &items[n.index(path[0])]
	it.value = it.value.with(path[1:], v)
	return &node{kind: n.kind, items: items}
}

// without returns a copy of n that lacks item i.
func (n *node) without(i int) *node {
	return &node{kind: n.kind, items: slices.Delete(slices.Clone(n.items), i, i+1)}
}

// appendJSON appends n as compact, strict JSON.
func (n *node) appendJSON(b []byte) []byte {
	if !n.kind.container() {
		return append(b, n.scalar...)
	}
	open, closer := n.kind.brackets()
	b = append(b, open...)
	for i, it := range n.distinct() {
		if i > 0 {
			b = append(b, ',')
		}
		if n.kind == Object {
			b = append(append(b, hujson.String(it.key)...), ':')
		}
		b = it.value.appendJSON(b)
	}
	return append(b, closer...)
}

// sum identifies what n means, whatever its key order, escapes and number spelling.
func (n *node) sum() string { return digest(n.appendMeaning(nil)) }

func digest(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:12])
}

func (n *node) appendMeaning(b []byte) []byte {
	switch n.kind {
	case Object:
		members := make(map[string]*node, len(n.items))
		for _, it := range n.items {
			members[it.key] = it.value
		}
		b = append(b, '{')
		for _, key := range slices.Sorted(maps.Keys(members)) {
			b = members[key].appendMeaning(strconv.AppendQuote(b, key))
		}
		return append(b, '}')
	case Array:
		b = append(b, '[')
		for _, it := range n.items {
			b = append(it.value.appendMeaning(b), ',')
		}
		return append(b, ']')
	case String:
		// Quoting plain ASCII again would give the same bytes.
		if !slices.ContainsFunc(n.scalar, func(c byte) bool { return c < ' ' || c > '~' || c == '\\' }) {
			return append(b, n.scalar...)
		}
		return strconv.AppendQuote(b, hujson.Literal(n.scalar).String())
	case Number:
		// 512 bits tell apart any two numbers this short. Longer ones are compared as text.
		if len(n.scalar) <= 100 {
			if f, _, err := big.ParseFloat(string(n.scalar), 10, 512, big.ToNearestEven); err == nil {
				return f.Append(b, 'p', 0)
			}
		}
	}
	return append(b, n.scalar...)
}

func newTree(src text, f format) *tree {
	t := &tree{text: src, format: f, code: slices.Clone(src.src)}
	copy(t.code, "   "[:src.begin()])
	return t
}

// addComment blanks a comment's line endings too, so that the end of a line of code is never inside a comment.
func (t *tree) addComment(start, end int) {
	t.comments = append(t.comments, start)
	for i := start; i < end; i++ {
		t.code[i] = ' '
	}
}

func (t *tree) hasComment(start, end int) bool {
	i, _ := slices.BinarySearch(t.comments, start)
	return i < len(t.comments) && t.comments[i] < end
}

// inside returns what stands between a container's brackets.
func (t *tree) inside(n *node) []byte { return t.src[n.start+1 : n.end-1] }
