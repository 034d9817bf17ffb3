package importer

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// This file builds YAML. A nil node stands for a key that is left out.

// longList is the length of text from which a list gets a line for each item.
const longList = 70

func encode(n *yaml.Node) ([]byte, error) {
	var b bytes.Buffer
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	err := errors.Join(enc.Encode(n), enc.Close())
	return b.Bytes(), err
}

func mapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

// plain is a number, a flag or null, as it is spelled.
func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// text is quoted by the encoder where it would be read as something else.
func text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsAny(value, "\n\r\u0085\u2028\u2029") || value == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func unlessEmpty(value string) *yaml.Node {
	if value == "" {
		return nil
	}
	return text(value)
}

func flag(on bool) *yaml.Node {
	if !on {
		return nil
	}
	return plain("true")
}

func list(values []string) *yaml.Node {
	if len(values) == 0 {
		return nil
	}
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, value := range values {
		push(n, text(value))
	}
	return n
}

func push(to, item *yaml.Node) { to.Content = append(to.Content, item) }

func set(in *yaml.Node, key string, value *yaml.Node) {
	if value == nil {
		return
	}
	name := text(key)
	// Unquoted, the manifest takes a dot in a setting's key for a slip.
	if strings.Contains(key, ".") {
		name.Style = yaml.DoubleQuotedStyle
	}
	in.Content = append(in.Content, name, value)
}

// child returns the value under a key of a mapping, or nil.
func child(in *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(in.Content, 2) {
		if in.Kind == yaml.MappingNode && pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// section returns the mapping or list under a key, which it adds if need be.
func section(in *yaml.Node, kind yaml.Kind, key string) *yaml.Node {
	if child(in, key) == nil {
		set(in, key, &yaml.Node{Kind: kind})
	}
	return child(in, key)
}
