// Package policytest tries a policy before it is in force: on the cases of
// *_test.yaml files, or on the audit log.
package policytest

import (
	"io/fs"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/strictyaml"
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
	reader := strictyaml.Reader{File: file, Kind: "test file"}
	root, err := reader.Document(data)
	s := &suite{}
	if root == nil {
		return s, err
	}
	// Strictly, since a test with a misspelt expectation would pass without checking it.
	reader.Decode(root, s)
	return s, reader.Err()
}
