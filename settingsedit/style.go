package settingsedit

import (
	"bytes"
	"slices"
	"strings"
)

// A style is the habits of a file's author, learnt from the file, and writes new values in them.
type style struct {
	*tree
	key    func(string) string
	scalar func(*node) string

	newline       string
	unit          string // one level of indentation
	colon         string // between key and value
	comma         string // between items on one line; empty until one is seen
	objectPad     string // inside the brackets of an object on one line
	arrayPad      string
	trailingComma bool // after the last item of an expanded container
	expand        bool // a container without a model gets a line for each item
	shortLists    bool // but not an array of scalars
}

// shape is how a container's items are spread over lines.
type shape uint8

const (
	oneLine  shape = iota // [1, 2]
	hugging               // [{ and }] share lines, with more lines between them
	expanded              // the items start their own lines
)

func (t *tree) shape(n *node) shape {
	switch {
	case bytes.IndexByte(t.code[n.start:n.end], '\n') < 0:
		return oneLine
	case len(n.items) == 0 || t.startsLine(t.lead(n, len(n.items)-1)):
		return expanded
	}
	return hugging
}

// lead returns where item i begins, counting the comma before it when that starts the line.
func (t *tree) lead(n *node, i int) int {
	start := n.items[i].start
	if comma := t.spaceBefore(start) - 1; i > 0 && t.code[comma] == ',' && t.startsLine(comma) {
		return comma
	}
	return start
}

// commaAfter returns the offset of the comma that follows an item, or -1.
func (t *tree) commaAfter(it item) int {
	if at := skipBlank(t.code, it.value.end); at < len(t.code) && t.code[at] == ',' {
		return at
	}
	return -1
}

// styleAt returns the style for the inside of the container at path. What is
// seen nearer to it overrules what is seen elsewhere.
func (t *tree) styleAt(path Path) style {
	if t.habits == nil {
		s := t.format.style(t)
		s.tree, s.newline = t, t.eol()
		t.root.walk(s.learn)
		t.habits = &s
	}
	s := *t.habits
	for i := range len(path) + 1 {
		n := t.root.at(path[:i])
		s.learn(n)
		if n.listed() && t.shape(n) == oneLine {
			s.expand = false
		}
	}
	return s
}

func (s *style) learn(n *node) {
	if n.kind == Object {
		s.learnColon(n)
	}
	if !n.listed() {
		return
	}
	first, last := n.items[0], n.items[len(n.items)-1]
	shape := s.shape(n)
	if n.kind == Array && n.depth() == 1 {
		s.shortLists = shape == oneLine
	}
	if shape == expanded {
		s.trailingComma = s.commaAfter(last) >= 0
		if s.startsLine(last.start) && s.startsLine(n.end-1) {
			if unit, ok := strings.CutPrefix(s.indent(last.start), s.indent(n.end-1)); ok {
				s.unit = unit
			}
		}
		return
	}
	if pad := string(s.src[n.start+1 : first.start]); pad == "" || pad == " " {
		*s.pad(n.kind) = pad
	}
	if len(n.items) > 1 {
		if gap := string(s.src[first.value.end:n.items[1].start]); gap == "," || gap == ", " {
			s.comma = gap
		}
	}
}

// learnColon takes the narrowest spacing in an object, since wider ones are there to align values.
func (s *style) learnColon(n *node) {
	var narrowest []byte
	for _, it := range n.items {
		if it.value.form != inline {
			continue
		}
		gap := s.src[it.keyEnd:it.value.start]
		if len(bytes.Trim(gap, " \t")) == 1 && (narrowest == nil || len(gap) < len(narrowest)) {
			narrowest = gap
		}
	}
	if narrowest != nil {
		s.colon = string(narrowest)
	}
}

func (s *style) pad(k Kind) *string {
	if k == Object {
		return &s.objectPad
	}
	return &s.arrayPad
}

func (s *style) separator() string {
	switch {
	case s.comma != "":
		return s.comma
	case strings.HasSuffix(s.colon, " "):
		return ", "
	}
	return ","
}

// modelFor returns the container among parent's items that a new item should
// look like, or nil. A member with another key must be at least as deep: a
// short list on one line says nothing of how its author writes a whole section.
func modelFor(parent *node, it item) *node {
	if parent == nil {
		return nil
	}
	var model *node
	depth := it.value.depth()
	for _, sibling := range slices.Backward(parent.items) {
		v := sibling.value
		if v.kind != it.value.kind || !v.listed() {
			continue
		}
		if sibling.key == it.key {
			return v
		}
		if model == nil && v.depth() >= depth {
			model = v
		}
	}
	return model
}

// render writes v for a line that has the given indentation, laid out like model if there is one.
func (s style) render(v, model *node, indent string) string {
	if !v.kind.container() {
		return s.scalar(v)
	}
	open, closer := v.kind.brackets()
	if len(v.items) == 0 {
		return open + closer
	}
	shape := expanded
	if model != nil {
		s.learn(model)
		shape = s.shape(model)
	} else if !s.expand || s.shortLists && v.kind == Array && v.depth() == 1 {
		shape = oneLine
	}
	s.expand = s.expand && shape != oneLine

	inner := indent
	if shape == expanded {
		inner += s.unit
	}
	var items []string
	for _, it := range v.distinct() {
		items = append(items, s.renderItem(v.kind, it, modelFor(model, it), inner))
	}
	if shape != expanded {
		pad := *s.pad(v.kind)
		return open + pad + strings.Join(items, s.separator()) + pad + closer
	}
	body := strings.Join(items, ","+s.newline+inner)
	if s.trailingComma {
		body += ","
	}
	return open + s.newline + inner + body + s.newline + indent + closer
}

func (s style) renderItem(parent Kind, it item, model *node, indent string) string {
	value := s.render(it.value, model, indent)
	if parent == Object {
		return s.key(it.key) + s.colon + value
	}
	return value
}
