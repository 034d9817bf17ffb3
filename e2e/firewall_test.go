//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// markerPolicy decides by the name of the marker file that a command touches.
const markerPolicy = `version: "1"
name: markers
rules:
  - scope: shell
    deny:
      - pattern: "touch denied*"
        message: Markers of this name are forbidden
    require_approval:
      - pattern: "touch held*"
    allow:
      - pattern: "*"
  - scope: filesystem
    deny:
      - paths: ["**/denied-file"]
        message: Files of this name are forbidden
    require_approval:
      - paths: ["**/held-*-file"]
    allow:
      - paths: ["/**"]
`

// setUp returns a user whose agents are all connected by setup, under [markerPolicy].
func setUp(t *testing.T) *testkit.Home {
	home := harness.NewHome(t)
	home.MustRun("setup", "--yes", "--no-service", "--port", strconv.Itoa(testkit.FreePort(t)))
	home.Write(".vanzik/policy.yaml", markerPolicy)
	home.MustRun("server", "stop") // A restart, rather than a wait for the reload.
	home.MustRun("server", "start")
	return home
}

// touch returns a command that makes a marker for each name.
func touch(agent *harness.Agent, markers ...string) (calls []mockmodel.Call) {
	for _, marker := range markers {
		calls = append(calls, agent.Shell("touch "+marker))
	}
	return calls
}

func expectMarkers(t *testing.T, home *testkit.Home, want map[string]bool) {
	t.Helper()
	for marker, made := range want {
		if _, err := os.Stat(filepath.Join(home.Project, marker)); (err == nil) != made {
			t.Errorf("marker %s: exists = %t, want %t", marker, err == nil, made)
		}
	}
}

func expectTold(t *testing.T, outcome harness.Outcome, call int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(outcome.Results[call].Text, text) {
			t.Errorf("call %d: the model was not told %q:\n%s", call+1, text, outcome)
		}
	}
}

func TestFirewall(t *testing.T) {
	t.Parallel()
	for _, agent := range harness.All() {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			home := setUp(t)

			t.Run("server running", func(t *testing.T) {
				model := testVerdicts(t, home, agent)
				t.Run("no tool is unclassed", func(t *testing.T) { testOfferedTools(t, agent, model) })
			})
			// The failure modes differ only in the form of the reply, which these have from Claude Code.
			if agent == harness.Qwen || agent == harness.Droid || agent == harness.OpenCode {
				return
			}

			home.MustRun("server", "stop")
			t.Run("default passes", func(t *testing.T) {
				agent.Run(t, harness.Run{Home: home, Calls: touch(agent, "denied-unchecked")})
				expectMarkers(t, home, map[string]bool{"denied-unchecked": true})
			})
			t.Run("fail-closed blocks", func(t *testing.T) {
				home.MustRun("connect", agent.ID, "--fail-closed", "--no-policy")
				outcome := agent.Run(t, harness.Run{Home: home, Calls: touch(agent, "allowed-closed")})
				expectMarkers(t, home, map[string]bool{"allowed-closed": false})
				expectTold(t, outcome, 0, "deny:hook:fail_closed", "vanzik setup")
			})
			t.Run("fail-local decides", func(t *testing.T) {
				home.MustRun("connect", agent.ID, "--fail-local", "--no-policy")
				outcome := agent.Run(t, harness.Run{Home: home, Calls: touch(agent, "allowed-local", "denied-local", "held-local")})
				expectMarkers(t, home, map[string]bool{"allowed-local": true, "denied-local": false, "held-local": false})
				expectTold(t, outcome, 1, "Markers of this name are forbidden")
			})
		})
	}
}

// testVerdicts has the agent make an allowed, a denied and two held calls, first in its shell and then on files.
func testVerdicts(t *testing.T, home *testkit.Home, agent *harness.Agent) *mockmodel.Model {
	calls := touch(agent, "allowed", "denied", "held-approved", "held-refused")
	for _, name := range []string{"allowed-file", "denied-file", "held-approved-file", "held-refused-file"} {
		calls = append(calls, agent.Write(filepath.Join(home.Project, name), "text\n"))
	}
	calls = append(calls, agent.Read(home.Write("project/sub/denied-file", "the secret\n")))
	session := agent.Start(t, harness.Run{Home: home, Calls: calls})
	for _, ending := range []string{"", "-file"} {
		first := home.Pending(1)[0]
		expectMarkers(t, home, map[string]bool{"allowed" + ending: true, "held-approved" + ending: false})
		home.MustRun("approve", first, "--note", "Only this once")
		home.MustRun("deny", home.Pending(1)[0])
	}
	outcome := session.Wait()
	for _, ending := range []string{"", "-file"} {
		expectMarkers(t, home, map[string]bool{"denied" + ending: false, "held-approved" + ending: true, "held-refused" + ending: false})
	}
	plugin, _ := registry.Lookup(agent.ID)
	if _, takesNote := plugin.(agents.NoteTaker); takesNote {
		expectHeard(t, session.Model, "Only this once")
	}
	expectTold(t, outcome, 1, "Markers of this name are forbidden", "deny:shell:")
	expectTold(t, outcome, 3, "denied")
	expectTold(t, outcome, 5, "Files of this name are forbidden")
	expectTold(t, outcome, 7, "denied")
	expectTold(t, outcome, 8, "Files of this name are forbidden")
	if audit := home.MustRun("audit", "--agent", agent.ID).Stdout; !strings.Contains(audit, "touch allowed") {
		t.Errorf("the allowed call is not in the audit log:\n%s", audit)
	}
	return session.Model
}

// Copilot runs a project's Claude Code hooks as well as its own.
func TestCopilotRunsBothHooks(t *testing.T) {
	t.Parallel()
	home, agent := setUp(t), harness.Copilot
	home.MustRun("connect", "claude-code", "--scope", "project", "--no-policy")

	session := agent.Start(t, harness.Run{Home: home, Calls: touch(agent, "held")})
	home.MustRun("approve", home.Pending(1)[0])
	testkit.Eventually(t, "Copilot ends", func() bool {
		if pending := home.MustRun("approvals", "--json").Stdout; strings.Contains(pending, `"id"`) {
			t.Fatalf("one call raised a second approval:\n%s", pending)
		}
		select {
		case <-session.Done:
			return true
		default:
			return false
		}
	})
	expectMarkers(t, home, map[string]bool{"held": true})

	// Alone, the project's hook still stops Copilot, so it did run above.
	home.MustRun("disconnect", "copilot")
	outcome := agent.Run(t, harness.Run{Home: home, Calls: touch(agent, "denied")})
	expectMarkers(t, home, map[string]bool{"denied": false})
	expectTold(t, outcome, 0, "Markers of this name are forbidden")
}
