package shell

import (
	"slices"
	"strings"
)

// fdExec runs the command after fd's --exec on what the search finds.
func (inv *invocation) fdExec(argv []word) {
	var roots []word
	for _, u := range inv.uses {
		if u.role == roleList {
			roots = append(roots, u.word)
		}
	}
	hasPattern := len(inv.operands) > 0 && strings.Trim(inv.operands[0].text, ".*") != ""
	tests := findTests{narrowed: hasPattern || inv.hasAnyFlag("e", "extension", "changed-before", "changed-within", "S", "size")}
	// Without a placeholder such as {} or {/}, the file comes last.
	if !slices.ContainsFunc(argv, func(v word) bool { return strings.Contains(v.text, "{") }) {
		argv = append(slices.Clip(argv), word{text: "{}"})
	}
	inv.w.runFor(argv, "{}", inv.results(roots, &tests, "*"))
}
