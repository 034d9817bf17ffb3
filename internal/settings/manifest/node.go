package manifest

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/base/hint"
)

// parser reads one manifest.
type parser struct {
	strictyaml.Reader
	lines []string
	m     *Manifest
}

// fields says what to do with each key of a mapping.
type fields map[string]func(*yaml.Node)

// mapping reads the keys in the order in which they are written.
func (p *parser) mapping(n *yaml.Node, known fields, required ...string) {
	before := p.Faults()
	p.Entries(n, "", func(key, value *yaml.Node) {
		if read, ok := known[key.Value]; ok {
			required = slices.DeleteFunc(required, func(name string) bool { return name == key.Value })
			read(value)
		} else {
			oneOf(p, key, "key", slices.Sorted(maps.Keys(known)))
		}
	})
	// A key that was misspelt is not also missing.
	if len(required) > 0 && p.Faults() == before {
		p.fail(n, "the key %q is missing; add it", required[0])
	}
}

func (p *parser) list(n *yaml.Node) []*yaml.Node { return p.List(n, "this") }

func (p *parser) flag(n *yaml.Node) bool { return p.Bool(n, "this") }

// text returns a value that may not be blank.
func (p *parser) text(n *yaml.Node) string {
	if p.Word(n, "the value") != "" && p.startsWithTag(n) {
		p.fail(n, "YAML drops a leading `!`; put the text in quotes")
	}
	return n.Value
}

// startsWithTag looks at the source, since the parser leaves no trace of a bare "!".
func (p *parser) startsWithTag(n *yaml.Node) bool {
	if n.Line < 1 || n.Line > len(p.lines) {
		return false
	}
	line := []rune(p.lines[n.Line-1])
	return n.Column <= len(line) && line[n.Column-1] == '!'
}

func oneOf[T ~string](p *parser, n *yaml.Node, what string, known []T) T {
	text := p.text(n)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	value, err := hint.OneOf(what, text, known)
	if err != nil {
		p.fail(n, "%v", err)
	}
	return value
}

func (p *parser) fail(n *yaml.Node, format string, args ...any) { p.Fail(n, "", format, args...) }
