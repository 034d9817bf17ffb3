package rules

import (
	"embed"
	"errors"
	"regexp"

	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/server/mask/token"
)

//go:embed builtin/*.yaml
var builtin embed.FS

// Load returns the built-in rules with a project's own, which may be empty.
func Load(project []byte) (*Set, error) {
	set := &Set{Languages: map[ir.Language]*Language{}, rules: map[string]*Rule{}}
	for _, name := range []ir.Language{ir.JavaScript, ir.Python, ir.Go} {
		set.Languages[name] = &Language{Root: &Name{}, Any: &Name{}, Settings: map[string][]*Check{}}
	}
	for _, name := range []string{"rules.yaml", "javascript.yaml", "python.yaml", "go.yaml"} {
		data, err := builtin.ReadFile("builtin/" + name)
		if err != nil {
			return nil, err
		}
		if err := set.add(name, data, false); err != nil {
			return nil, err
		}
	}
	for _, kind := range token.Kinds() {
		if pattern := kind.Certain(); pattern != "" {
			set.Secrets = append(set.Secrets, Secret{set.rules["provider-token"], kind.Label, kind.Clues, regexp.MustCompile(pattern)})
		}
	}
	if err := set.add(protocol.RulesFile, project, true); err != nil {
		return nil, err
	}
	for _, l := range set.Languages {
		markCarriers(l.Root)
	}
	return set, nil
}

func (s *Set) add(name string, data []byte, custom bool) error {
	reader := strictyaml.Reader{File: name, Kind: "rules file"}
	root, err := reader.Document(data)
	if root == nil {
		return err
	}
	var doc document
	reader.Decode(root, &doc)
	if err := reader.Err(); err != nil {
		return err
	}
	c := &compiler{set: s, file: name, custom: custom, tree: root}
	c.document(doc)
	return errors.Join(c.errs...)
}

// markCarriers marks the names that are at most two steps from a source, and
// returns how far n is from one.
func markCarriers(n *Name) int {
	distance := 99
	for _, kid := range n.kids {
		distance = min(distance, markCarriers(kid)+1)
	}
	if n.Source != nil {
		return 0
	}
	n.Carrier = distance <= 2
	return distance
}
