//go:build unix

package hook_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// ownPolicy denies what the starter would not.
const ownPolicy = `version: "1"
rules:
  - {scope: shell, deny: [{pattern: "make deploy"}], require_approval: [{pattern: "make release"}], allow: [{pattern: "*"}]}
  - {scope: filesystem, deny: [{paths: ["**/*.pem"]}], require_approval: [{paths: ["**/*.lock"]}], allow: [{paths: ["/**"]}]}
  - {scope: mcp_tool, allow: [{pattern: "*"}]}
tool_scope_map: [{pattern: "fs:read_*", scope: filesystem}]
`

// inBackground returns a user who has run `vanzik server start`.
func inBackground(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	h.NoServer()
	h.Write(".vanzik/policy.yaml", ownPolicy)
	h.MustRun("server", "start")
	t.Cleanup(func() { h.Run("server", "stop") })
	return h
}

// crash kills the server that the test started, if it runs.
func crash(t testing.TB, h *testkit.Home) {
	t.Helper()
	running, _ := h.State.Running()
	if running.PID == 0 || !h.State.ServerRuns() {
		return
	}
	testkit.Must(t, syscall.Kill(running.PID, syscall.SIGKILL))
	testkit.Eventually(t, "the server has gone", func() bool {
		now, _ := h.State.Running() // A hook that waits may start the next at any moment.
		return !h.State.ServerRuns() || now.PID != running.PID
	})
}

func TestHooksStartAServerThatHasGone(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	crash(t, h)
	h.Env = append(h.Env, "ANTHROPIC_API_KEY=dummy", "VANZIK_DATABASE="+h.Dir+"/elsewhere.db")
	var hooks sync.WaitGroup
	for i := range 8 {
		hooks.Go(func() { wantSilence(t, claude(h, bash(h, fmt.Sprint("ls ", i))).Wait()) })
	}
	hooks.Wait()
	if log := h.Read(".vanzik/server.log"); strings.Count(log, "msg=listening") != 2 || strings.Contains(log, "already running") {
		t.Errorf("one server must be started:\n%s", log)
	}
	running, _ := h.State.Running()
	if names := strings.Join(running.Variables, " "); strings.Contains(names, "ANTHROPIC") || strings.Contains(names, "DATABASE") {
		t.Errorf("the server got the agent's variables: %s", names)
	}
	if n := len(audit(h)); n != 8 {
		t.Errorf("%d calls were audited", n)
	}

	// A held call gets its server back too.
	hook := claude(h, bash(h, "make release"))
	id := h.Pending(1)[0]
	crash(t, h)
	testkit.Eventually(t, "the approval is given", func() bool { return h.Run("approve", id).Exit == 0 })
	wantSilence(t, hook.Wait())

	// Another program may take the port in between.
	crash(t, h)
	squatter, err := net.Listen("tcp", strings.TrimPrefix(running.URL, "http://"))
	testkit.Must(t, err)
	wantSilence(t, claude(h, bash(h, allowed)).Wait())
	squatter.Close()

	h.MustRun("server", "stop")
	wantWarning(t, claude(h, bash(h, "make deploy")).Wait(), "did not check")
	if h.State.ServerRuns() {
		t.Error("a server that the user stopped was started")
	}
}

func TestLastGoodPolicyOutlivesTheServer(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	for cause, breakIt := range map[string]func(){
		"policy.yaml:1": func() { h.Write(".vanzik/policy.yaml", "rulez:") },
		"no such file":  func() { testkit.Must(t, os.Remove(h.State.Policy())) },
	} {
		h.MustRun("server", "stop")
		breakIt()
		if r := h.MustRun("server", "start"); !strings.Contains(r.Stderr, cause) || !strings.Contains(h.Read(".vanzik/server.log"), cause) {
			t.Errorf("%q is not shown: %+v", cause, r)
		}
		wantBlock(t, claude(h, bash(h, "make deploy")).Wait(), "deny:shell:make deploy")
		wantSilence(t, claude(h, bash(h, allowed)).Wait())
		if r := h.Run("doctor"); !strings.Contains(r.Stdout, "last good policy") || !strings.Contains(r.Stdout, cause) {
			t.Errorf("doctor does not show %q: %s", cause, r.Stdout)
		}
	}
}

func TestDamagedDatabaseIsSetAside(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	wantSilence(t, claude(h, bash(h, allowed)).Wait())
	h.MustRun("server", "stop")
	whole := h.Read(".vanzik/vanzik.db")
	h.Write(".vanzik/vanzik.db", whole[:len(whole)/2])

	r := h.Run("server", "--port", "0", "--url", "https://team.example.com")
	if r.Exit != 1 || !strings.Contains(r.Stderr, "put back a backup") || len(h.State.DamagedDatabases()) > 0 {
		t.Errorf("a team's server: %+v", r)
	}

	h.MustRun("server", "start")
	wantSilence(t, claude(h, bash(h, allowed)).Wait())
	h.MustRun("audit", "verify")
	aside := h.State.DamagedDatabases()
	if len(aside) != 1 {
		t.Fatalf("set aside: %v", aside)
	}
	if kept, _ := os.ReadFile(aside[0]); string(kept) != whole[:len(whole)/2] {
		t.Error("the damaged file was changed")
	}
	if told := h.Run("doctor").Stdout; !strings.Contains(told, "set aside") || !strings.Contains(h.Read(".vanzik/server.log"), aside[0]) {
		t.Errorf("nobody is told: %s", told)
	}
}

func TestServerOfAnotherHost(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	running, _ := h.State.Running()
	wanted, _ := h.State.Wanted()
	there := running
	there.Place = state.Place{Host: "devbox", Processes: "others"}
	testkit.Must(t, h.State.SaveRunning(there))
	if r := h.Run("server", "stop"); r.Exit != 1 || !strings.Contains(r.Stderr, "devbox") || !h.State.ServerRuns() {
		t.Errorf("got %+v", r)
	}

	// Nor is it this host's to start, though its policy still denies.
	testkit.Must(t, h.State.SaveRunning(running))
	wanted.Place = there.Place
	testkit.Must(t, h.State.SaveWanted(wanted))
	crash(t, h)
	wantBlock(t, claude(h, bash(h, "make deploy")).Wait(), "deny:shell:make deploy")
	wantBlock(t, claude(h, bash(h, "make release")).Wait(), "needs approval")
	wantWarning(t, claude(h, bash(h, allowed)).Wait(), "without its server")
	if h.State.ServerRuns() {
		t.Error("the other host's server was started here")
	}
}

func TestFailLocalNamesTheFolderThatItCannotWrite(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Write(".vanzik/policy.yaml", ownPolicy)
	h.StartServer()
	// As in a sandbox, the server is out of reach and nothing can be spooled.
	h.Env = append(h.Env, fmt.Sprint("VANZIK_URL=http://127.0.0.1:", testkit.FreePort(t)))
	spool := h.Write(".vanzik/spool", "")
	r := claude(h, bash(h, allowed), "--fail-local").Wait()
	wantBlock(t, r, "the server runs", "write to "+spool)
	if strings.Contains(strings.ToLower(r.Stdout), "start the server") {
		t.Errorf("it runs already: %s", r.Stdout)
	}
	wantBlock(t, claude(h, bash(h, "make deploy"), "--fail-local").Wait(), "deny:shell:make deploy")
}
