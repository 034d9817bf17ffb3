//go:build unix

package teamlink_test

import (
	"crypto/rand"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

const teamPolicy = `version: "1"
agents:
  claude-code:
    override_mode: replace
    override:
      - scope: shell
        deny: [{pattern: "terraform *"}]
        require_approval: [{pattern: "make deploy"}]
        allow: [{pattern: "*"}]
      - {scope: filesystem, require_approval: [{paths: ["**/prod.env"], action: write}], allow: [{paths: ["/**"]}]}
      - {scope: network, allow: [{domain: "*"}], rate_limit: {max_requests: 2, window: 1h}}
`

// team is a team's server behind a wire.
type team struct {
	*testkit.Home
	t      testing.TB
	server testkit.Server
	flags  []string
	wire   *testkit.Wire
	url    string
}

func newTeam(t testing.TB, delay time.Duration, flags ...string) *team {
	tm := &team{Home: testkit.NewHome(t), t: t}
	port := strconv.Itoa(testkit.FreePort(t))
	tm.wire = testkit.NewWire(t, delay, "127.0.0.1:"+port)
	tm.url = "http://" + tm.wire.Address
	tm.flags = append([]string{"--port", port, "--url", tm.url, "--policy", tm.Write("policy.yaml", teamPolicy)}, flags...)
	tm.start()
	return tm
}

func (tm *team) start() { tm.server = tm.StartServer(tm.flags...) }

func (tm *team) invite(flags ...string) string {
	return strings.TrimSpace(tm.MustRun(append([]string{"invites", "add"}, flags...)...).Stdout)
}

// records returns the checks in the team's log, oldest first.
func (tm *team) records() (all []api.Record) {
	for r, err := range clientOf(tm.t, tm.Home).Records(tm.t.Context(), api.Filter{Kind: api.KindCheck, Ascending: true}) {
		testkit.Must(tm.t, err)
		all = append(all, r)
	}
	return all
}

// wantLog waits until the team's log has as many checks as want, each a verdict and a command.
func (tm *team) wantLog(want ...string) {
	tm.t.Helper()
	var got []string
	testkit.Eventually(tm.t, "the team's log ends with "+want[len(want)-1], func() bool {
		got = nil
		for _, r := range tm.records() {
			got = append(got, string(r.Result.Decision)+" "+r.Request.Target())
		}
		return len(got) >= len(want)
	})
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		tm.t.Errorf("the team's log:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func clientOf(t testing.TB, h *testkit.Home) *client.Client {
	endpoint, err := h.State.Endpoint(func(string) string { return "" })
	testkit.Must(t, err)
	return client.New(endpoint)
}

// laptop is a user with Claude Code.
type laptop struct {
	*testkit.Home
	t testing.TB
}

func newLaptop(t testing.TB) laptop {
	l := laptop{testkit.NewHome(t), t}
	l.NoServer()
	l.Write(".claude/settings.json", "{}\n")
	l.Write(".gitconfig", "[user]\n\temail = dev@example.com\n")
	return l
}

func (l laptop) join(tm *team) laptop {
	l.MustRun("setup", "--no-service", "--server", tm.url, "--invite", tm.invite())
	return l
}

func (l laptop) payload(tool, field, value string) string {
	data, err := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "s", "cwd": l.Project,
		"tool_use_id": rand.Text(), "tool_name": tool, "tool_input": map[string]string{field: value},
	})
	testkit.Must(l.t, err)
	return string(data)
}

// hook starts the hook for a command, which is never run.
func (l laptop) hook(command string) testkit.Process {
	return l.Start(l.payload("Bash", "command", command), "hook", "claude-code")
}

// want fails unless a hook says all those words, or, without any, nothing at all.
func (l laptop) want(hook testkit.Process, words ...string) {
	l.t.Helper()
	r := hook.Wait()
	if len(words) == 0 && r != (testkit.Result{}) {
		l.t.Errorf("the hook objects: %+v", r)
	}
	wantWords(l.t, r, words...)
}

func wantWords(t testing.TB, r testkit.Result, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(r.Stdout+r.Stderr, word) {
			t.Errorf("%q is missing from %+v", word, r)
		}
	}
}
