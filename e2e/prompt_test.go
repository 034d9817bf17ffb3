//go:build e2e && unix

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
	"github.com/vanzik/vanzik/server/api"
)

var everyPrompt = flag.Bool("every-prompt", false, "answer Claude Code's prompt in every way and mode, which takes over five minutes")

const (
	asksToProceed = "Do you want to"
	byPrompt      = " by " + api.ByPrompt
)

// connected returns a user with a server and one agent, under [markerPolicy].
func connected(t *testing.T, agent *harness.Agent) *testkit.Home {
	home := harness.NewHome(t)
	port := testkit.FreePort(t)
	home.Write(".vanzik/policy.yaml", markerPolicy)
	home.Write(".vanzik/config.json", `{"url": "http://127.0.0.1:`+strconv.Itoa(port)+`"}`)
	home.StartServer("--port", strconv.Itoa(port))
	home.MustRun("connect", agent.ID, "--no-policy")
	return home
}

// expectLog waits until the outcomes in the log are just these, oldest first.
func expectLog(t *testing.T, home *testkit.Home, want ...string) {
	t.Helper()
	var got []string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(300 * time.Millisecond) {
		records := gjson.Parse("[" + strings.Join(slices.Collect(strings.Lines(home.MustRun("audit", "--json").Stdout)), ",") + "]").Array()
		slices.SortFunc(records, func(a, b gjson.Result) int { return int(a.Get("seq").Int() - b.Get("seq").Int()) })
		got = nil
		for _, r := range records {
			outcome := r.Get("outcome").Str
			if r.Get("kind").Str == api.KindApproval && r.Get("approval.resolved_by").Str == api.ByPrompt {
				outcome += byPrompt
			}
			if outcome != api.KindAdmin { // as for a change of the policy
				got = append(got, outcome)
			}
		}
		if slices.Equal(got, want) {
			return
		}
	}
	t.Fatalf("the log has %q, want %q", got, want)
}

// answers are the ways to end a prompt for `touch held`.
var answers = map[string]func(*testing.T, *testkit.Home, *harness.Terminal){
	"yes": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		term.Answer(asksToProceed, "Enter")
		expectLog(t, home, "held", "approved"+byPrompt, "allowed", "ran")
		term.WaitForEnd()
		expectMarkers(t, home, map[string]bool{"held": true})
	},
	"esc": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		term.Answer(asksToProceed, "Escape")
		expectLog(t, home, "held", "denied"+byPrompt)
		expectMarkers(t, home, map[string]bool{"held": false})
	},
	"approve": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		home.MustRun("approve", home.Pending(1)[0])
		expectLog(t, home, "held", "approved", "allowed", "ran")
		term.WaitForEnd()
		expectMarkers(t, home, map[string]bool{"held": true})
	},
	"deny": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		home.MustRun("deny", home.Pending(1)[0], "--note", "Use a branch")
		term.WaitForEnd()
		expectTold(t, harness.Outcome{Results: term.Model.Results()}, 0, "A person denied it, with this note: Use a branch")
		expectLog(t, home, "held", "denied")
		expectMarkers(t, home, map[string]bool{"held": false})
	},
	"quit": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		term.Quit()
		expectLog(t, home, "held", "withdrawn")
		expectMarkers(t, home, map[string]bool{"held": false})
	},
	"none": func(t *testing.T, home *testkit.Home, term *harness.Terminal) {
		time.Sleep(api.ApprovalTTL)
		term.WaitForEnd()
		expectTold(t, harness.Outcome{Results: term.Model.Results()}, 0, "Nobody answered in time")
		expectLog(t, home, "held", "expired")
		expectMarkers(t, home, map[string]bool{"held": false})
	},
}

func TestPrompt(t *testing.T) {
	t.Parallel()
	always := []string{"default/yes", "default/deny", "auto/approve", "acceptEdits/esc"}
	for _, mode := range []string{"default", "acceptEdits", "auto", "dontAsk", "bypassPermissions"} {
		for name, answer := range answers {
			if !*everyPrompt && !slices.Contains(always, mode+"/"+name) {
				continue
			}
			t.Run(mode+"/"+name, func(t *testing.T) {
				if mode == "bypassPermissions" && os.Getuid() == 0 {
					t.Skip("Claude Code refuses this mode to root")
				}
				t.Parallel()
				home, call := connected(t, harness.ClaudeCode), harness.ClaudeCode.Shell("touch held")
				if mode == "acceptEdits" { // An edit is what this mode would let through.
					home.Write(".vanzik/policy.yaml", strings.Replace(markerPolicy, "**/held-*-file", "**/held", 1))
					call = harness.ClaudeCode.Write(filepath.Join(home.Project, "held"), "text\n")
				}
				term := harness.StartClaudeCode(t, harness.Run{Home: home, Calls: []mockmodel.Call{call}, Args: []string{"--permission-mode", mode}})
				term.WaitFor(asksToProceed)
				term.WaitFor("Vanzik needs approval")
				home.Pending(1)
				expectMarkers(t, home, map[string]bool{"held": false})
				answer(t, home, term)
			})
		}
	}
}

func needsEveryPrompt(t *testing.T) {
	if !*everyPrompt {
		t.Skip("it runs with -every-prompt")
	}
	t.Parallel()
}

// A Yes must close the approval at once, and an interruption must not turn it into a No.
func TestPromptBeforeALongCall(t *testing.T) {
	needsEveryPrompt(t)
	home := connected(t, harness.ClaudeCode)
	term := harness.StartClaudeCode(t, harness.Run{Home: home, Calls: touch(harness.ClaudeCode, "held; sleep 100"), Args: []string{"--permission-mode", "default"}})
	term.WaitFor(asksToProceed)
	term.Answer(asksToProceed, "Enter")
	expectLog(t, home, "held", "approved"+byPrompt, "allowed", "ran")
	term.Press("Escape")
	term.WaitFor("Interrupted")
	expectLog(t, home, "held", "approved"+byPrompt, "allowed", "ran")
}

func TestPromptWithTwoEntries(t *testing.T) {
	needsEveryPrompt(t)
	home := connected(t, harness.ClaudeCode)
	home.MustRun("connect", "claude-code", "--scope", "project", "--no-policy")
	calls := touch(harness.ClaudeCode, "held", "allowed; sleep 2", "last")
	term := harness.StartClaudeCode(t, harness.Run{Home: home, Calls: calls, Args: []string{"--permission-mode", "default"}})
	term.WaitFor(asksToProceed)
	home.MustRun("approve", home.Pending(1)[0], "--note", "Only this once")
	term.WaitForEnd()
	expectMarkers(t, home, map[string]bool{"held": true, "last": true})
	for outcome, want := range map[string]int{"held": 1, "approved": 1, "ran": 1, "allowed": 3} {
		if log := home.MustRun("audit", "--outcome", outcome).Stdout; strings.Count(log, "\n") != want {
			t.Errorf("want %d records that are %s:\n%s", want, outcome, log)
		}
	}
	expectHeard(t, term.Model, "Only this once")
}

// The hook waits, and Claude Code's own question about the same call is then not a second one.
func TestPromptIsNotLeftToARepositorysHook(t *testing.T) {
	needsEveryPrompt(t)
	home := connected(t, harness.ClaudeCode)
	home.Write("project/.claude/settings.json", `{"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	term := harness.StartClaudeCode(t, harness.Run{Home: home, Calls: touch(harness.ClaudeCode, "held"), Ungranted: true, Args: []string{"--permission-mode", "default"}})
	id := home.Pending(1)[0]
	term.WaitFor("vanzik approvals --watch")
	if strings.Contains(term.Screen(), asksToProceed) {
		t.Fatal("the prompt is open")
	}
	home.MustRun("approve", id)
	expectLog(t, home, "held", "approved", "allowed", "ran")
	expectMarkers(t, home, map[string]bool{"held": true})
}

func expectHeard(t *testing.T, model *mockmodel.Model, text string) {
	t.Helper()
	if !slices.ContainsFunc(model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(string(r.Body), text) }) {
		t.Errorf("the model never heard %q", text)
	}
}

// Claude Code would hide this prompt while the hook waits. Its own question after the approval is closed.
func TestPromptOfASubagent(t *testing.T) {
	needsEveryPrompt(t)
	home := connected(t, harness.ClaudeCode)
	child := mockmodel.Start(t, harness.ClaudeCode.Shell("touch held"))
	harness.StartClaudeCode(t, harness.Run{
		Home: home, Calls: []mockmodel.Call{claudeSubagent}, Via: withSubagent(t, child), Args: []string{"--permission-mode", "default"},
	})
	home.MustRun("approve", home.Pending(1)[0])
	expectLog(t, home, "held", "approved", "allowed", "ran")
	expectMarkers(t, home, map[string]bool{"held": true})
}

func TestNoCallWaitsForTheHookAfterIt(t *testing.T) {
	t.Parallel()
	home := connected(t, harness.ClaudeCode)
	const slowly = `; touch began; for i in $(seq 150); do test -d $HOME || exit; sleep 0.2; done; touch finished`
	home.Write(".claude/settings.json", strings.ReplaceAll(home.Read(".claude/settings.json"), " --ended", " --ended"+slowly))
	waitForHook := harness.ClaudeCode.Shell("for i in $(seq 300); do test -e began && break; sleep 0.2; done")
	harness.ClaudeCode.Run(t, harness.Run{Home: home, Calls: append(touch(harness.ClaudeCode, "allowed"), waitForHook)})
	expectMarkers(t, home, map[string]bool{"allowed": true, "began": true, "finished": false})
}
