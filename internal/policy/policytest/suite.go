// Package policytest tries a policy before it is in force: on the cases of
// *_test.yaml files, or on the audit log.
package policytest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

// suite is one test file.
type suite struct {
	Policy string     `yaml:"policy"`
	Home   string     `yaml:"home"`
	Cwd    string     `yaml:"cwd"`
	Tests  []testCase `yaml:"tests"`
}

type testCase struct {
	Name                 string           `yaml:"name"`
	Hook                 string           `yaml:"hook"`
	Input                any              `yaml:"input"`
	Request              *engine.Request  `yaml:"request"`
	Prior                []engine.Request `yaml:"prior"`
	Expect               string           `yaml:"expect"`
	ExpectRule           string           `yaml:"expect_rule"`
	ExpectReasonContains string           `yaml:"expect_reason_contains"`

	line int
}

// UnmarshalYAML notes the case's line.
func (c *testCase) UnmarshalYAML(n *yaml.Node) error {
	type fields testCase
	c.line = n.Line
	return n.Decode((*fields)(c))
}

// Find returns the test files among paths: each file that is named, and the
// *_test.yaml files beneath each folder.
func Find(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != root && (entry.Name() == ".git" || entry.Name() == "node_modules"):
				return filepath.SkipDir
			case !entry.IsDir() && (path == root || strings.HasSuffix(path, "_test.yaml") || strings.HasSuffix(path, "_test.yml")):
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readSuite(file string) (*suite, error) {
	data, err := policyfile.Read(file)
	if err != nil {
		return nil, err
	}
	if len(data) > engine.MaxPolicySize {
		return nil, &engine.Error{File: file, Message: fmt.Sprintf("larger than %d MiB", engine.MaxPolicySize>>20), Suggestion: "split it"}
	}
	s := &suite{}
	for dec := yaml.NewDecoder(strings.NewReader(string(data))); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return s, nil
		case err != nil:
			return nil, engine.SyntaxError(file, data, err)
		case doc.Content[0].Tag == "!!null":
			continue
		case s.Tests != nil || s.Policy != "":
			return nil, &engine.Error{File: file, Line: doc.Line, Message: "a second YAML document starts here", Suggestion: "remove the `---`"}
		}
		if err := checkShape(file, doc.Content[0], reflect.TypeFor[suite]()); err != nil {
			return nil, err
		}
		if err := doc.Decode(s); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
}

// checkShape reports the first key that t has no field for. A test with a
// misspelt expectation would pass without checking it.
func checkShape(file string, n *yaml.Node, t reflect.Type) error {
	fail := func(n *yaml.Node, message, suggestion string) error {
		return &engine.Error{File: file, Line: n.Line, Message: message, Suggestion: suggestion}
	}
	switch kind := t.Kind(); {
	case n.Kind == yaml.AliasNode || n.Tag == "!!null":
	case kind == reflect.Pointer:
		return checkShape(file, n, t.Elem())
	case kind == reflect.Slice && n.Kind != yaml.SequenceNode:
		return fail(n, "this must be a list", "start each item with `- `")
	case kind == reflect.Slice:
		for _, item := range n.Content {
			if item.Tag == "!!null" {
				return fail(item, "this item is empty", "fill it in, or remove its `-`")
			}
			if err := checkShape(file, item, t.Elem()); err != nil {
				return err
			}
		}
	case kind == reflect.String && n.Kind != yaml.ScalarNode:
		return fail(n, "this must be text", "put it in quotes")
	case kind == reflect.Float64 && n.Tag != "!!int" && n.Tag != "!!float":
		return fail(n, fmt.Sprintf("%q is not a number", n.Value), "write it like 0.25, with no quotes or $")
	case (kind == reflect.Struct || kind == reflect.Map) && n.Kind != yaml.MappingNode:
		return fail(n, "this must be a mapping", "write it as `key: value`")
	case kind == reflect.Struct:
		fields := map[string]reflect.Type{}
		for field := range t.Fields() {
			if key := field.Tag.Get("yaml"); key != "" {
				fields[key] = field.Type
			}
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(n.Content, 2) {
			switch key := pair[0]; {
			case key.Tag == "!!merge":
			case lines[key.Value] > 0:
				return fail(key, fmt.Sprintf("%q is already set on line %d", key.Value, lines[key.Value]), "remove one, or start a new case with `- `")
			case fields[key.Value] == nil:
				return fail(key, fmt.Sprintf("unknown key %q", key.Value), engine.Suggest(key.Value, slices.Sorted(maps.Keys(fields))))
			default:
				lines[key.Value] = key.Line
				if err := checkShape(file, pair[1], fields[key.Value]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
