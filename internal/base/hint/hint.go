// Package hint attaches the way out to an error, for the CLI to print below it.
package hint

import "fmt"

type hinted struct {
	error
	text string
}

func (h *hinted) Unwrap() error { return h.error }

// Wrap returns err with a next step for the user. It returns nil for nil.
func Wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &hinted{err, fmt.Sprintf(format, args...)}
}

// All returns the hints anywhere in err's tree, the innermost first.
func All(err error) []string {
	var hints []string
	switch e := err.(type) { //nolint:errorlint // This is the walk over the tree.
	case *hinted:
		hints = append(All(e.error), e.text)
	case interface{ Unwrap() error }:
		hints = All(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			hints = append(hints, All(inner)...)
		}
	}
	return hints
}
