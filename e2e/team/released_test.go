//go:build e2e && unix

package team

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
)

// releasedCommit is version 0.1.
const releasedCommit = "a95bbbb"

func buildReleased(t *testing.T) string {
	if exec.Command("git", "-C", testkit.Repo(t), "cat-file", "-e", releasedCommit).Run() != nil {
		t.Skip("this checkout lacks the commit " + releasedCommit)
	}
	build := exec.Command("sh", "-ec", `git -C "$0" archive "$1" | tar -x; go build -o bin/ ./cmd/vanzik`, testkit.Repo(t), releasedCommit)
	build.Dir = t.TempDir()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(build.Dir, "bin", "vanzik")
}

func says(t *testing.T, r testkit.Result, want string) {
	t.Helper()
	if !strings.Contains(r.Stdout+r.Stderr, want) {
		t.Errorf("%q is missing from %+v", want, r)
	}
}

// A team upgrades its server while its laptops are on either version.
func TestUpgradeFromTheReleasedVersion(t *testing.T) {
	released := buildReleased(t)
	testdb.Each(t, func(t *testing.T, database string) {
		team, older, newer := testkit.NewHome(t), testkit.NewHome(t), testkit.NewHome(t)
		current := team.Program
		team.Program, older.Program = released, released
		port := strconv.Itoa(testkit.FreePort(t))
		flags := []string{"--port", port, "--url", "http://127.0.0.1:" + port, "--database", database}
		server := team.StartServer(flags...)
		team.MustRun("tenants", "add", "payments", "--policy", team.Write("payments.yaml", strings.Replace(policy, ", second_person: true", "", 1)))
		team.Env = append(team.Env, "VANZIK_TENANT_ID=payments")
		team.MustRun("keys", "add", "gone")
		team.MustRun("keys", "revoke", "gone")
		for name, h := range map[string]*testkit.Home{"older": older, "newer": newer} {
			h.NoServer()
			key := h.Write("key", team.MustRun("keys", "add", name).Stdout)
			h.MustRun("setup", "--yes", "--no-service", "--agent", "claude-code", "--server", server.URL, "--tenant", "payments", "--key-file", key)
			says(t, hook(h, "terraform plan "+name).Wait(), "blocked")
		}
		if newer.State.ServerRuns() {
			t.Error("the new laptop decides, though its team hands out no policy")
		}
		held := hook(older, "make deploy")
		id := team.Pending(1)[0]
		before := strings.Count(team.MustRun("audit", "--json").Stdout, "\n")

		server.Stop()
		team.Program = current
		server = team.StartServer(flags...)
		says(t, team.MustRun("audit", "verify"), "intact: "+strconv.Itoa(before)+" records")
		team.MustRun("approve", id)
		if r := held.Wait(); r != (testkit.Result{}) {
			t.Errorf("the call that was held through the upgrade: %+v", r)
		}
		says(t, team.MustRun("audit", "--key", "newer"), "terraform plan newer")
		says(t, team.MustRun("policy", "history"), "set (in force)")
		says(t, team.MustRun("keys", "--json"), "revoked_at")
		for _, h := range []*testkit.Home{older, newer} {
			says(t, hook(h, "terraform apply").Wait(), "blocked")
		}
		says(t, team.MustRun("fleet"), "not reported")

		newer.MustRun("setup", "--yes")
		testkit.Eventually(t, "the new laptop reports", func() bool { return strings.Contains(team.MustRun("fleet").Stdout, "claude-code guarded") })
		team.MustRun("audit", "verify")
		server.Stop()
		says(t, hook(newer, "terraform apply").Wait(), "deny:shell:terraform")
	})
}
