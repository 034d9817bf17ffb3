// Package strictyaml reads the YAML files that people write for Vanzik. Nothing
// in them is ignored: a key that is unknown or repeated, or a value of the wrong
// shape, is an [Error] with its line and a way out.
package strictyaml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 4 << 20

const (
	maxValues = 1 << 20 // Aliases can make a small file expand to many values.
	maxMerges = 100     // mappings that one is made of; a mapping can merge itself
	maxErrors = 20
)

// Reader reads the nodes of one file, and collects what is wrong with them.
// After a fault its methods go on with zero values.
type Reader struct {
	File string
	// Kind is what messages call the file, such as "policy".
	Kind string

	errs   []*Error
	faults int // also the repeated ones, and those past maxErrors
	values int
}

// Fail records a fault at a node.
func (r *Reader) Fail(n *yaml.Node, suggestion, format string, args ...any) {
	r.faults++
	err := &Error{r.File, n.Line, fmt.Sprintf(format, args...), suggestion}
	repeated := slices.ContainsFunc(r.errs, func(e *Error) bool { return *e == *err })
	if len(r.errs) < maxErrors && !repeated {
		r.errs = append(r.errs, err)
	}
}

// Faults counts the faults so far, also those that [Reader.Errors] leaves out.
func (r *Reader) Faults() int { return r.faults }

// Err joins the faults so far, each of which is an [*Error].
func (r *Reader) Err() error {
	var errs []error
	for _, fault := range r.errs {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}

// Errors lists the first few faults, each once.
func (r *Reader) Errors() []*Error { return r.errs }

// Document parses data as at most one YAML document. It returns nil for a file
// that holds nothing but comments.
func (r *Reader) Document(data []byte) (*yaml.Node, error) {
	if len(data) > MaxSize {
		return nil, &Error{File: r.File, Message: fmt.Sprintf("the %s is larger than %d MiB", r.Kind, MaxSize>>20)}
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, SyntaxError(r.File, data, err)
		case len(doc.Content) == 0 || IsNull(doc.Content[0]):
			continue
		case root != nil:
			return nil, &Error{r.File, doc.Line, "a second YAML document starts here", "a " + r.Kind + " is one document: remove the `---`"}
		}
		root = doc.Content[0]
	}
}

// IsNull reports whether a node is an empty value.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Value follows an alias. Past the limit on values it yields only nulls.
func (r *Reader) Value(n *yaml.Node) *yaml.Node {
	r.values++
	if r.values > maxValues {
		if r.values == maxValues+1 {
			r.Fail(n, "use fewer aliases", "the %s expands to more than %d values", r.Kind, maxValues)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: n.Line}
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Entries calls visit for each key of a mapping, merged ones (<<) last.
func (r *Reader) Entries(n *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	seen := map[string]int{}
	pending := []*yaml.Node{n}
	for i := 0; i < len(pending); i++ {
		if i == maxMerges {
			r.Fail(n, "use fewer `<<` keys", "%s merges too many mappings", cmp.Or(what, "this"))
			return
		}
		m := r.Value(pending[i])
		if IsNull(m) {
			continue
		}
		if m.Kind != yaml.MappingNode {
			r.Fail(m, "write it as `key: value`", "%s must be a mapping", cmp.Or(what, "this"))
			continue
		}
		for pair := range slices.Chunk(m.Content, 2) {
			key, value := pair[0], r.Value(pair[1])
			switch first, repeated := seen[key.Value]; {
			case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
				pending = append(pending, value.Content...)
			case key.Tag == "!!merge":
				pending = append(pending, value)
			case !repeated:
				seen[key.Value] = key.Line
				visit(key, value)
			case i == 0:
				r.Fail(key, "join the two", "%q is already set on line %d", key.Value, first)
			}
		}
	}
}

// Fields returns the values of a mapping whose keys must be among known.
// Messages name the mapping as what, unless that is empty.
func (r *Reader) Fields(n *yaml.Node, what string, known []string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	r.Entries(n, what, func(key, value *yaml.Node) {
		if slices.Contains(known, key.Value) {
			values[key.Value] = value
			return
		}
		where := " in " + what
		if what == "" {
			where = ""
		}
		r.Fail(key, Suggest(key.Value, known), "unknown key %q%s", key.Value, where)
	})
	return values
}

// List returns the items of a sequence. An absent or null value has none.
func (r *Reader) List(n *yaml.Node, what string) []*yaml.Node {
	if n == nil || IsNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		r.Fail(n, "start each item with `- `", "%s must be a list", what)
		return nil
	}
	items := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = r.Value(item)
	}
	return items
}

// OneOrMore is like List, but takes a lone value as a list of one.
func (r *Reader) OneOrMore(n *yaml.Node, what string) []*yaml.Node {
	if n != nil && n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	items := r.List(n, what)
	if n != nil && len(items) == 0 {
		r.Fail(n, "add an item or remove the key", "%s is an empty list", what)
	}
	return items
}

// Text returns a scalar, or "" for an absent or null value.
func (r *Reader) Text(n *yaml.Node, what string) string {
	if n == nil || IsNull(n) {
		return ""
	}
	if n.Kind != yaml.ScalarNode {
		r.Fail(n, "give one value, in quotes if it has brackets or a colon", "%s must be text", what)
	}
	return n.Value
}

// Word is like Text, but a value that is present may not be blank.
func (r *Reader) Word(n *yaml.Node, what string) string {
	s := strings.TrimSpace(r.Text(n, what))
	if n != nil && n.Kind == yaml.ScalarNode && s == "" {
		r.Fail(n, "give it a value, in quotes if it is ~ or starts with # or !", "%s is empty", what)
	}
	return s
}

// Choice returns a scalar that must be one of options, if it is present.
func (r *Reader) Choice(n *yaml.Node, what string, options []string) string {
	s := r.Word(n, what)
	if s != "" && !slices.Contains(options, s) {
		r.Fail(n, Suggest(s, options), "unknown %s %q", what, s)
	}
	return s
}

// Bool returns a value that must be true or false, or false for an absent one.
func (r *Reader) Bool(n *yaml.Node, what string) bool {
	var value bool
	if n != nil && (IsNull(n) || n.Decode(&value) != nil) {
		r.Fail(n, "", "%s must be true or false", what)
	}
	return value
}
