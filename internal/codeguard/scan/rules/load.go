package rules

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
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
	if err := set.add(protocol.RulesFile, project, true); err != nil {
		return nil, err
	}
	for _, l := range set.Languages {
		markCarriers(l.Root)
	}
	return set, nil
}

func (s *Set) add(name string, data []byte, custom bool) error {
	var doc document
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return yamlError(name, err)
	}
	var more yaml.Node
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s:%d: only one YAML document is allowed", name, more.Line)
	}
	var tree yaml.Node
	_ = yaml.Unmarshal(data, &tree) // It has just parsed.
	c := &compiler{set: s, file: name, custom: custom, tree: tree.Content[0]}
	c.document(doc)
	return errors.Join(c.errs...)
}

var (
	yamlLine    = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(.*)`)
	yamlUnknown = regexp.MustCompile(`field (\S+) not found in type .*`)
	yamlType    = regexp.MustCompile(`cannot unmarshal !!(\w+).* into (\[\])?.*`)
)

// yamlError puts the library's messages in the form file:line: message, without Go's types.
func yamlError(name string, err error) error {
	messages := []string{err.Error()}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeErr.Errors
	}
	var errs []error
	for _, message := range messages {
		parts := yamlLine.FindStringSubmatch(message)
		text := yamlUnknown.ReplaceAllString(parts[2], `unknown key "$1"`)
		if m := yamlType.FindStringSubmatch(text); m != nil && m[2] != "" {
			text = `expected a list, with "- " before each entry`
		} else if m != nil {
			text = "a value of the wrong type (" + m[1] + ")"
		}
		errs = append(errs, fmt.Errorf("%s: %s", strings.TrimSuffix(name+":"+parts[1], ":"), text))
	}
	return errors.Join(errs...)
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
