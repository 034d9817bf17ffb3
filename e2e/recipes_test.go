//go:build e2e && unix

package e2e

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
)

// TestAgentInCI is the recipe of that name, with the real agent and no server.
func TestAgentInCI(t *testing.T) {
	t.Parallel()
	home, agent := harness.NewHome(t), harness.ClaudeCode
	home.NoServer()
	home.MustRun("policy", "add", agent.ID)
	home.MustRun("hooks", "add", agent.ID, "--event", "before-tool", "--command", "vanzik hook claude-code --policy '"+home.State.Policy()+"'")
	home.MustRun("rule", "ask", "shell", "touch held", "--shared")
	outcome := agent.Run(t, harness.Run{Home: home, Calls: touch(agent, "allowed", "held")})
	expectMarkers(t, home, map[string]bool{"allowed": true, "held": false})
	expectTold(t, outcome, 1, "nobody can give that here")
	if log := home.MustRun("audit", "export").Stdout; strings.Count(log, "\n") != 2 {
		t.Errorf("the log should have both calls:\n%s", log)
	}
}
