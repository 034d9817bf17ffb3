//go:build e2e && unix

package e2e

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// Under the starter policy, an agent discards a file's changes without a prompt, and undo returns them.
func TestUndo(t *testing.T) {
	t.Parallel()
	for _, agent := range []*harness.Agent{harness.ClaudeCode, harness.Codex} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			home := harness.NewHome(t)
			home.MustRun("setup", "--yes", "--no-service", "--port", strconv.Itoa(testkit.FreePort(t)))
			home.Write("project/app.js", "committed\n")
			git := exec.Command("sh", "-c", "git init -q && git add app.js && git -c user.name=test -c user.email=test@example.com commit -qm start")
			git.Dir, git.Env = home.Project, home.Env
			testkit.Must(t, git.Run())
			home.Write("project/app.js", "an hour of work\n")

			outcome := agent.Run(t, harness.Run{Home: home, Calls: []mockmodel.Call{agent.Shell("git checkout -- app.js")}})
			if got := home.Read("project/app.js"); got != "committed\n" {
				t.Fatalf("the agent has left %q:\n%s", got, outcome)
			}
			home.MustRun("undo", "last", "--yes")
			if got := home.Read("project/app.js"); got != "an hour of work\n" {
				t.Errorf("undo has left %q", got)
			}
		})
	}
}
