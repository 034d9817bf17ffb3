package hint

import (
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/engine"
)

// OneOf returns word if it is known. Otherwise the error offers the nearest
// known word, or the whole list.
func OneOf[T ~string](what, word string, known []T) (T, error) {
	if slices.Contains(known, T(word)) {
		return T(word), nil
	}
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
	}
	return "", fmt.Errorf("unknown %s %q; %s", what, word, engine.Suggest(word, names))
}
