package strictyaml

import (
	"fmt"
	"strings"
)

// Suggest words the way out of an unknown name: the nearest of the known ones,
// or else all of them.
func Suggest(name string, known []string) string {
	if best, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of " + strings.Join(known, ", ")
}

// Nearest returns the known name that name may be a slip for, if there is one.
func Nearest(name string, known []string) (string, bool) {
	best, least := "", max(len(name)/3, 1)+1
	for _, candidate := range known {
		if d := Distance(strings.ToLower(name), candidate); d < least {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// Distance counts the insertions, deletions, changes and swaps between a and b.
func Distance(a, b string) int {
	before, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, above, row = above, row, before
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(above[j], above[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
