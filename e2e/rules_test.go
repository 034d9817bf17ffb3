//go:build e2e && unix

package e2e

import (
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
)

func TestProjectRules(t *testing.T) {
	t.Parallel()
	for _, agent := range []*harness.Agent{harness.ClaudeCode, harness.Codex} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			home := setUp(t)
			home.MustRun("rule", "deny", "shell", "touch by-project", "--shared", "--message", "This project forbids it")
			home.MustRun("rule", "allow", "shell", "touch held-excepted", "--shared")
			calls := append(touch(agent, "by-project", "held-excepted"), agent.Shell("vanzik rule remove touch-by-project"))
			outcome := agent.Run(t, harness.Run{Home: home, Calls: append(calls, touch(agent, "by-project")...)})
			expectMarkers(t, home, map[string]bool{"by-project": false, "held-excepted": true})
			expectTold(t, outcome, 0, "This project forbids it")
			expectTold(t, outcome, 2, "deny:shell:self-loosening")
		})
	}
}
