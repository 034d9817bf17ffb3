package settingsedit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// InsertYAML adds block, the text of a YAML mapping or sequence, to the end of
// the one under a top-level key, and returns the new content. A missing key is
// added at the end of the file. The block keeps its comments, and takes the
// file's indentation and line endings.
//
// The result is parsed again and must differ by the block alone. Where that
// cannot be had, as in flow style, the error is [ErrLayout]. If the mapping
// already has one of the block's keys, it is [ErrDuplicateKey].
func InsertYAML(name string, data []byte, key string, block []byte) ([]byte, error) {
	f, err := parseYAMLToEdit(text{name, data})
	if err != nil {
		return nil, err
	}
	addition, err := parseYAML(text{"block", block})
	if err != nil {
		return nil, fileError(name, ErrValue, "the text to add is not YAML: %v", err)
	}
	if !blockStyle(addition.root) {
		return nil, notABlock(name)
	}
	if f.root != nil && f.root.Kind == yaml.MappingNode && !blockStyle(f.root) {
		return nil, f.errorAt(f.offset(f.root), ErrLayout, "the file is written in flow style ({...}); put each key on a line of its own")
	}
	if _, v := member(f.root, key); v != nil {
		if v.Kind == addition.root.Kind && !blockStyle(v) && len(v.Content) > 0 {
			return nil, f.errorAt(f.offset(v), ErrLayout, "%s is written in flow style ({...} or [...]); put each entry on a line of its own", key)
		}
		// The block goes into a copy of the node, so a result in which an alias of it has changed is refused.
		f.root.Content[slices.Index(f.root.Content, v)] = new(*v)
	}
	return f.append([]string{key}, block, false)
}

func notABlock(name string) error {
	return fileError(name, ErrValue, "the text to add must be a mapping or sequence with an entry on each line")
}

type yamlFile struct {
	text
	root      *yaml.Node // of the first document; nil if it is empty
	documents []any
}

func parseYAML(src text) (*yamlFile, error) {
	if err := src.check(); err != nil {
		return nil, err
	}
	f := &yamlFile{text: src}
	for decoder := yaml.NewDecoder(bytes.NewReader(src.src)); ; {
		var document yaml.Node
		var value any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return f, nil
		}
		if deep := yamlTooDeep(&document, 0); deep != nil {
			return nil, f.tooDeep(f.offset(deep))
		}
		if err == nil {
			err = document.Decode(&value)
		}
		if err != nil {
			return nil, f.explainYAML(err)
		}
		f.documents = append(f.documents, value)
		if len(f.documents) == 1 && value != nil {
			f.root = document.Content[0]
		}
	}
}

func yamlTooDeep(n *yaml.Node, depth int) *yaml.Node {
	if depth > MaxDepth && len(n.Content) > 0 {
		return n
	}
	for _, child := range n.Content {
		if deep := yamlTooDeep(child, depth+1); deep != nil {
			return deep
		}
	}
	return nil
}

// explainYAML takes the line out of the parser's error, which is only text.
func (f *yamlFile) explainYAML(err error) error {
	e := &Error{File: f.name, Msg: strings.TrimPrefix(err.Error(), "yaml: "), Err: ErrSyntax}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		e.Msg = typeErr.Errors[0]
	}
	if _, err := fmt.Sscanf(e.Msg, "line %d:", &e.Line); err == nil {
		_, e.Msg, _ = strings.Cut(e.Msg, ": ")
	}
	if strings.Contains(e.Msg, "exceeded max depth") {
		return f.tooDeep(0)
	}
	return e
}

func blockStyle(n *yaml.Node) bool {
	return n != nil && (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && n.Style&yaml.FlowStyle == 0
}

// offset returns where a node starts.
func (f *yamlFile) offset(n *yaml.Node) int {
	at := f.begin()
	for range n.Line - 1 {
		at = f.nextLine(at)
	}
	line := []rune(string(f.src[at:f.lineEnd(at)]))
	return min(at+len(string(line[:max(0, min(n.Column-1, len(line)))])), f.lineEnd(at))
}

// member returns the key and value nodes of a mapping's member, or nils.
func member(mapping *yaml.Node, key string) (k, v *yaml.Node) {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// sameYAML compares encodings, which unlike Go's equality take NaN for itself.
func sameYAML(a, b []any) bool {
	x, errX := yaml.Marshal(a)
	y, errY := yaml.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}
