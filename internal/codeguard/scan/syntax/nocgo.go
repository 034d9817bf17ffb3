//go:build !cgo

package syntax

import "errors"

// Available is true when the program was built with its parsers.
const Available = false

// Parse fails: the parsers are written in C.
func Parse(string, []byte) (*Node, error) { return nil, errors.New("built without cgo") }
