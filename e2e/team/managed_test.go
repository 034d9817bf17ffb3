//go:build e2e && linux

package team

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// withEtc returns a command that runs its arguments with a folder laid over /etc, for them alone.
func withEtc(folder string) []string {
	return []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t overlay -o "lowerdir=$0:/etc" overlay /etc && exec "$@"`, folder}
}

func TestStagedFilesKeepCodexGuarded(t *testing.T) {
	t.Parallel()
	team, laptop := testkit.NewHome(t), harness.NewHome(t)
	stage := t.TempDir()
	managed := withEtc(filepath.Join(stage, "etc"))
	run := func(args ...string) ([]byte, error) {
		cmd := exec.Command(managed[0], slices.Concat(managed[1:], args)...)
		cmd.Dir, cmd.Env = laptop.Project, laptop.Env
		return cmd.CombinedOutput()
	}
	port := strconv.Itoa(testkit.FreePort(t))
	rules := team.Write("policy.yaml", `version: "1"
rules:
  - {scope: shell, deny: [{pattern: "touch denied"}], allow: [{pattern: "*"}]}
  - {scope: filesystem, allow: [{paths: ["/**"]}]}
`)
	server := team.StartServer("--port", port, "--url", "http://127.0.0.1:"+port, "--policy", rules)
	team.MustRun("connect", "codex", "--scope", "managed", "--root", stage, "--program", laptop.Program, "--server", server.URL, "--fail-closed")
	if out, err := run("true"); err != nil {
		t.Skipf("this machine gives a process no /etc of its own: %v: %s", err, out)
	}

	laptop.NoServer()
	invite := strings.TrimSpace(team.MustRun("invites", "add").Stdout)
	if out, err := run(laptop.Program, "setup", "--no-service", "--agent", "codex", "--invite", invite); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	laptop.Write(".codex/config.toml", "[features]\nhooks = false\n")
	touches := func(name string) bool {
		harness.Codex.Run(t, harness.Run{Home: laptop, Wrap: managed, Untrusted: true, Calls: []mockmodel.Call{harness.Codex.Shell("touch " + name)}})
		_, err := os.Stat(filepath.Join(laptop.Project, name))
		return err == nil
	}
	if touches("denied") {
		t.Error("the user has switched the managed hook off")
	}
	testkit.Eventually(t, "the team has the denial", func() bool {
		return strings.Contains(team.MustRun("audit", "--decision", "deny").Stdout, "touch denied")
	})
	testkit.Must(t, os.Remove(filepath.Join(stage, "etc", "codex", "requirements.toml")))
	if !touches("denied") {
		t.Error("the managed hook runs without requirements.toml, so the docs are wrong about it")
	}
}
