package engine

import (
	"errors"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine/strictyaml"
)

// MaxPolicySize is the size of the largest policy that loads.
const MaxPolicySize = strictyaml.MaxSize

// Error is one fault in a policy. [Load] joins them when it finds several.
type Error strictyaml.Error

func (e *Error) Error() string { return (*strictyaml.Error)(e).Error() }

// SyntaxError restates the YAML parser's complaint about data with a line and a likely cause.
func SyntaxError(file string, data []byte, err error) *Error {
	return (*Error)(strictyaml.SyntaxError(file, data, err))
}

// Suggest words the way out of an unknown name: the nearest of the known ones,
// or else all of them.
func Suggest(name string, known []string) string { return strictyaml.Suggest(name, known) }

// Scopes lists the built-in scopes.
func Scopes() []string {
	return []string{ScopeShell, ScopeFilesystem, ScopeNetwork, ScopeMCPTool, ScopeBrowser, ScopeData, ScopeCost}
}

// loader reads one policy.
type loader struct {
	strictyaml.Reader
	layer string // of the rules that are being read
}

func newLoader(file, layer string) *loader {
	return &loader{strictyaml.Reader{File: file, Kind: "policy"}, layer}
}

// Document is the reader's, with an [*Error] for a fault.
func (l *loader) Document(data []byte) (*yaml.Node, error) {
	root, err := l.Reader.Document(data)
	if fault, ok := errors.AsType[*strictyaml.Error](err); ok {
		return nil, (*Error)(fault)
	}
	return root, err
}

// Err joins the faults so far, each of which is an [*Error].
func (l *loader) Err() error {
	var errs []error
	for _, fault := range l.Errors() {
		errs = append(errs, (*Error)(fault))
	}
	return errors.Join(errs...)
}
