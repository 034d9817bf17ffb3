//go:build e2e && unix

package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

// NewHome makes a user who has Node.js and every agent on PATH, after vanzik.
func NewHome(t testing.TB) *testkit.Home {
	t.Helper()
	home := testkit.NewHome(t)
	// Node's own folder may hold agents of the machine's user, so it stays off PATH.
	bin := t.TempDir()
	testkit.Must(t, os.Symlink(Node(t), filepath.Join(bin, "node")))
	for _, agent := range All() {
		testkit.Must(t, os.Symlink(agent.path(t), filepath.Join(bin, agent.Program)))
	}
	home.Env = append(home.Env, "PATH="+filepath.Dir(home.Program)+":"+bin+":/usr/bin:/bin")
	return home
}

// Node returns the Node.js of package.json, since Qwen Code needs version 22.
// On a system for which that has none, it returns the machine's.
func Node(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(npmDir(t), "node_modules", ".bin", "node"))
	if err != nil {
		path, err = exec.LookPath("node")
	}
	testkit.Must(t, err)
	return path
}

// path returns the agent's program.
func (a *Agent) path(t testing.TB) string {
	t.Helper()
	if a.file == "" {
		return Bin(t, a.Program)
	}
	return filepath.Join(npmDir(t), "node_modules", a.file)
}

// Bin returns the path of a program of the packages in e2e/package.json, such
// as "codex" or "mcp-server-filesystem". They are looked for in the folder
// that VANZIK_E2E_NPM names, else in the repository's .cache/npm.
func Bin(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(npmDir(t), "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v\nrun `make test-e2e`, or set VANZIK_E2E_NPM to a folder where e2e/package.json is installed", err)
	}
	return path
}

// Module returns the path of a file in the packages of e2e/package.json.
func Module(t testing.TB, file string) string {
	t.Helper()
	path := filepath.Join(npmDir(t), "node_modules", file)
	_, err := os.Stat(path)
	testkit.Must(t, err)
	return path
}

func npmDir(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("VANZIK_E2E_NPM"), filepath.Join(".cache", "npm"))
	if filepath.IsAbs(dir) {
		return dir
	}
	return testkit.Repo(t, dir)
}
