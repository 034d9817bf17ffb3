//go:build cgo

package syntax

// extern void ts_set_allocator(void *, void *, void *, void *);
import "C"

import (
	"bytes"
	"path"
	"strings"
	"sync"
	"time"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	tspython "github.com/tree-sitter/tree-sitter-python/bindings/go"
	tstypescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Available is true when the program was built with its parsers.
const Available = true

const (
	maxDepth     = 1000
	maxParseTime = 5 * time.Second
	// The binding copies each piece of input that the parser asks for.
	chunk = 16 << 10
)

// The binding sends every malloc through a Go callback, which doubles the time
// of a parse. Nil restores the C library's own.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }

// language is a grammar with its names looked up once.
type language struct {
	*sitter.Language
	kinds, fields []string
	named         []bool
}

var (
	python     = load(tspython.Language)
	typescript = load(tstypescript.LanguageTypescript)
	tsx        = load(tstypescript.LanguageTSX) // also reads JavaScript
)

func languageOf(name string) *language {
	switch strings.ToLower(path.Ext(name)) {
	case ".py":
		return python()
	case ".ts", ".mts", ".cts":
		return typescript()
	}
	return tsx()
}

func load(grammar func() unsafe.Pointer) func() *language {
	return sync.OnceValue(func() *language {
		l := &language{Language: sitter.NewLanguage(grammar()), fields: []string{""}}
		for id := uint16(0); uint32(id) < l.NodeKindCount(); id++ {
			l.kinds = append(l.kinds, l.NodeKindForId(id))
			l.named = append(l.named, l.NodeKindIsNamed(id) && l.kinds[id] != "comment")
		}
		for id := uint16(1); uint32(id) <= l.FieldCount(); id++ {
			l.fields = append(l.fields, l.FieldNameForId(id))
		}
		return l
	})
}

// Parse returns the tree of a file, without comments. What does not parse is in
// nodes of the kind "ERROR".
func Parse(name string, src []byte) (*Node, error) {
	lang := languageOf(name)
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(lang.Language); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(maxParseTime)
	tree := parser.ParseWithOptions(
		func(at int, _ sitter.Point) []byte { return src[min(at, len(src)):min(at+chunk, len(src))] },
		nil,
		&sitter.ParseOptions{ProgressCallback: func(sitter.ParseState) bool { return time.Now().After(deadline) }},
	)
	if tree == nil {
		return nil, ErrTooComplex
	}
	defer tree.Close()
	c := copier{lang: lang, cursor: tree.Walk(), src: string(src), line: 1}
	defer c.cursor.Close()
	root := c.node(0)
	if c.tooDeep {
		return nil, ErrTooComplex
	}
	if top := tree.RootNode(); top.HasError() {
		root.ErrorLine = errorLine(top, src)
	}
	return root, nil
}

// errorLine returns the line of the first part that is wrong or missing in a node that has one.
// It returns 0 if that is only a bare "&" in JSX, which is valid, and hides no code.
func errorLine(n *sitter.Node, src []byte) int32 {
	cursor := n.Walk()
	defer cursor.Close()
	inMarkup, explained := n.Kind() == "jsx_element" || n.Kind() == "string", false
	for _, kid := range n.Children(cursor) {
		if !kid.HasError() {
			continue
		}
		explained = true
		text := src[kid.StartByte():kid.EndByte()]
		if inMarkup && bytes.HasPrefix(text, []byte("&")) && !bytes.ContainsAny(text, "{<") {
			continue
		}
		if line := errorLine(&kid, src); line > 0 {
			return line
		}
	}
	if explained && !n.IsError() {
		return 0
	}
	return int32(n.StartPosition().Row) + 1
}

// copier walks a tree in source order, with as few calls into C as it can.
type copier struct {
	lang    *language
	cursor  *sitter.TreeCursor
	src     string
	at      int
	line    int32
	tooDeep bool
}

func (c *copier) lineAt(offset int) int32 {
	for ; c.at < offset; c.at++ {
		if c.src[c.at] == '\n' {
			c.line++
		}
	}
	return c.line
}

func (c *copier) node(depth int) *Node {
	from := c.cursor.Node()
	kind, named := "ERROR", true
	if id := int(from.KindId()); id < len(c.lang.kinds) {
		kind, named = c.lang.kinds[id], c.lang.named[id]
	}
	field := c.lang.fields[c.cursor.FieldId()]
	if !named && field != "operator" && field != "operators" {
		return nil
	}
	start, end := int(from.StartByte()), int(from.EndByte())
	n := &Node{Kind: kind, Field: field, Text: c.src[start:end], Start: start, Line: c.lineAt(start)}
	c.tooDeep = c.tooDeep || depth > maxDepth
	if !c.tooDeep && kind != "identifier" && c.cursor.GotoFirstChild() {
		for more := true; more; more = c.cursor.GotoNextSibling() {
			if kid := c.node(depth + 1); kid != nil {
				n.Kids = append(n.Kids, kid)
			}
		}
		c.cursor.GotoParent()
	}
	n.EndLine = c.lineAt(end)
	return n
}
