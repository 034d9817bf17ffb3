package policyfile

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
)

// StarterDiff returns, as a unified diff, what the current starter policy has
// that a policy lacks: in the base rules, and in the blocks that the policy has.
// The policy's own rules never show as removed. Both sides are laid out afresh,
// so the diff is for reading, not for patch.
func StarterDiff(name string, policy []byte) (string, error) {
	p, err := engine.Load(name, policy)
	if err != nil {
		return "", err
	}
	var own, starter yaml.Node
	if err := errors.Join(yaml.Unmarshal(policy, &own), yaml.Unmarshal(starterWith(p.Agents()), &starter)); err != nil {
		return "", err
	}
	unfold(&own)
	before, err := encode(&own)
	if err != nil {
		return "", err
	}
	for _, key := range []string{"rules", "tool_scope_map"} {
		addKey(own.Content[0], starter.Content[0], key)
	}
	for _, id := range p.Agents() {
		if block := member(member(starter.Content[0], "agents"), id); block != nil {
			ownBlock := member(member(own.Content[0], "agents"), id)
			addKey(ownBlock, block, "packs")
			addKey(ownBlock, block, "protect")
		}
	}
	after, err := encode(&own)
	if err != nil {
		return "", err
	}
	// A general diff may show a line as moved. Here every change is an insertion.
	var edits []udiff.Edit
	kept := 0
	for line := range bytes.Lines(after) {
		switch last := len(edits) - 1; {
		case bytes.HasPrefix(before[kept:], line):
			kept += len(line)
		case last >= 0 && edits[last].Start == kept:
			edits[last].New += string(line)
		default:
			edits = append(edits, udiff.Edit{Start: kept, End: kept, New: string(line)})
		}
	}
	return udiff.ToUnified(name, name+" (with the starter's rules)", string(before), edits, udiff.DefaultContextLines)
}

// unfold gives each item a line of its own, so that adding one changes no line.
func unfold(n *yaml.Node) {
	n.Style &^= yaml.FlowStyle
	isEmptyList := n.Kind == yaml.SequenceNode && len(n.Content) == 0
	if isEmptyList || n.Tag == "!!null" {
		n.Kind, n.Tag, n.Value = yaml.ScalarNode, "!!null", ""
	}
	for _, child := range n.Content {
		unfold(child)
	}
}

func encode(doc *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	enc := yaml.NewEncoder(&text)
	enc.SetIndent(2)
	err := errors.Join(enc.Encode(doc), enc.Close())
	return text.Bytes(), err
}

func follow(n *yaml.Node) *yaml.Node {
	if n != nil && n.Alias != nil {
		return n.Alias
	}
	return n
}

func member(mapping *yaml.Node, key string) *yaml.Node {
	if mapping = follow(mapping); mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return follow(pair[1])
		}
	}
	return nil
}

// addKey adds to own what starter has under key, and own lacks.
func addKey(own, starter *yaml.Node, key string) {
	list, wanted := member(own, key), member(starter, key)
	switch {
	case wanted == nil || own == nil || own.Kind != yaml.MappingNode:
	case list == nil:
		own.Content = append(own.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, detached(wanted))
	case list.Tag == "!!null":
		list.Kind, list.Tag, list.Content = wanted.Kind, wanted.Tag, detached(wanted).Content
	case list.Kind == yaml.SequenceNode && wanted.Kind == yaml.SequenceNode:
		for _, item := range wanted.Content {
			i := slices.IndexFunc(list.Content, func(n *yaml.Node) bool { return sameItem(follow(n), follow(item), key) })
			if i < 0 {
				list.Content = append(list.Content, detached(item))
				continue
			}
			for _, inner := range []string{"deny", "require_approval", "allow", "paths", "domain"} {
				addKey(follow(list.Content[i]), item, inner)
			}
			// Other matchers cannot be added to in place, so the starter's rule comes whole.
			matchers := func(n *yaml.Node) any { return meaning(n, "paths", "domain", "unless") }
			ownItem := follow(list.Content[i])
			if member(ownItem, "id") != nil && !reflect.DeepEqual(matchers(ownItem), matchers(item)) {
				list.Content = append(list.Content, detached(item))
			}
		}
	}
}

// sameItem reports whether two items of a list are versions of one thing.
func sameItem(a, b *yaml.Node, list string) bool {
	key := "id"
	switch list {
	case "rules", "override":
		key = "scope"
	case "tool_scope_map":
		key = "pattern"
	}
	if x, y := member(a, key), member(b, key); x != nil && y != nil && x.Value == y.Value {
		return true
	}
	return reflect.DeepEqual(meaning(a), meaning(b))
}

// meaning returns an item's value, without the keys that only word a rule.
func meaning(n *yaml.Node, without ...string) (v any) {
	_ = n.Decode(&v) // The policy has loaded.
	if rule, ok := v.(map[string]any); ok {
		for _, key := range append(without, "id", "message", "description") {
			delete(rule, key)
		}
	}
	return v
}

// detached copies a node, without the anchors and aliases that tie it to its file.
func detached(n *yaml.Node) *yaml.Node {
	clone := *follow(n)
	clone.Anchor, clone.FootComment, clone.Content = "", "", slices.Clone(clone.Content)
	for i, child := range clone.Content {
		clone.Content[i] = detached(child)
	}
	return &clone
}
