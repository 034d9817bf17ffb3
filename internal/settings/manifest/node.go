package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/internal/base/hint"
)

func (p *parser) mapping(n *yaml.Node, known fields, required ...string) {
	if n = cmp.Or(n.Alias, n); n.Kind != yaml.MappingNode {
		p.fail(n, "expected keys and values here, such as `%s: …`", append(required, "agents")[0])
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := oneOf(p, pair[0], "key", slices.Sorted(maps.Keys(known)))
		if seen[key] {
			p.fail(pair[0], "the key %q appears twice; merge the two", key)
		}
		if p.err != nil {
			return
		}
		seen[key] = true
		known[key](cmp.Or(pair[1].Alias, pair[1]))
	}
	for _, key := range required {
		if !seen[key] {
			p.fail(n, "the key %q is missing; add it", key)
		}
	}
}

func (p *parser) list(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode && n.Tag != "!!null" {
		p.fail(n, "expected a list here: write [a, b], or start each item with `- `")
		return nil
	}
	return n.Content
}

func (p *parser) text(n *yaml.Node) string {
	if n = cmp.Or(n.Alias, n); n.Kind == yaml.ScalarNode && (n.Tag == "!!null" || strings.TrimSpace(n.Value) == "") {
		p.fail(n, "the value is empty; give one, in quotes if it starts with `#`")
	} else if n.Kind != yaml.ScalarNode {
		p.fail(n, "expected text here; put it in quotes if it has `: `, `#` or brackets")
	} else if p.startsWithTag(n) {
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

func (p *parser) flag(n *yaml.Node) bool {
	var value bool
	if n.Tag == "!!null" || n.Decode(&value) != nil {
		p.fail(n, "expected true or false here")
	}
	return value
}

func oneOf[T ~string](p *parser, n *yaml.Node, what string, known []T) T {
	value, err := hint.OneOf(what, p.text(n), known)
	if err != nil {
		p.fail(n, "%v", err)
	}
	return value
}
