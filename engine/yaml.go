package engine

import "github.com/vanzik/vanzik/engine/strictyaml"

// MaxPolicySize is the size of the largest policy that loads.
const MaxPolicySize = strictyaml.MaxSize

// Error is one fault in a policy. [Load] joins them when it finds several.
type Error = strictyaml.Error

// SyntaxError restates the YAML parser's complaint about data with a line and a likely cause.
func SyntaxError(file string, data []byte, err error) *Error {
	return strictyaml.SyntaxError(file, data, err)
}

// Suggest words the way out of an unknown name: the nearest of the known ones,
// or else all of them.
func Suggest(name string, known []string) string { return strictyaml.Suggest(name, known) }

// loader reads one policy.
type loader struct {
	strictyaml.Reader
	layer string // of the rules that are being read
}

func newLoader(file, layer string) *loader {
	return &loader{strictyaml.Reader{File: file, Kind: "policy"}, layer}
}
