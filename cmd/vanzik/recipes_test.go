package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

// TestRecipes follows the page on rules from top to bottom. A check must give the verdict in its comment.
func TestRecipes(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	h.Write("project/.git/HEAD", "ref: refs/heads/topic\n")
	promise := regexp.MustCompile(`# (ALLOW|DENY|REQUIRE_APPROVAL)$`)
	checked := 0
	for _, block := range fence.FindAllStringSubmatch(pages(t)[testkit.Repo(t, "docs", "rules.md")], -1) {
		if name := fileName.FindStringSubmatch(block[2]); name != nil {
			h.Write("project/"+name[1], block[2])
			continue
		} else if block[1] == "yaml" {
			h.MustRun("policy", "validate", h.Write("example.yaml", block[2]))
			continue
		}
		for line := range strings.SplitSeq(block[2], "\n") {
			for _, args := range commands(t, line) {
				want := promise.FindStringSubmatch(line)
				if want == nil {
					h.MustRun(args...)
					continue
				}
				checked++
				if got := h.Run(args...); !strings.HasPrefix(got.Stdout, want[1]+":") {
					t.Errorf("%s\n%s%s", line, got.Stdout, got.Stderr)
				}
			}
		}
	}
	if checked < 20 {
		t.Errorf("only %d verdicts were checked", checked)
	}
}
