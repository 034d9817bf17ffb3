package codex

import (
	"slices"
	"testing"

	"github.com/vanzik/vanzik/agents"
)

func TestRulesThatAllow(t *testing.T) {
	const text = `prefix_rule(["rm"], "forbidden")
prefix_rule(["ls"])  # decision = "forbidden"
# prefix_rule(["cat"])
prefix_rule(
    pattern = ["git", "push"],
    decision = "prompt",
)
prefix_rule (["make"], "allow")
`
	var lines []int
	for _, rule := range ruleCalls(text) {
		if rule.decision == agents.Allow {
			lines = append(lines, rule.line)
		}
	}
	if want := []int{2, 8}; !slices.Equal(lines, want) {
		t.Errorf("got lines %v, want %v", lines, want)
	}
}
