//go:build unix

package undo_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// These tests run destructive commands for real. Each is written here, and runs
// in a throwaway home folder.

// user is a home folder with git, and an agent's hook in it.
type user struct {
	*testkit.Home
	t testing.TB
}

func newUser(t testing.TB) *user {
	u := &user{testkit.NewHome(t), t}
	u.Write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\ntemplateDir =\n[protocol \"file\"]\nallow = always\n"+
		// Otherwise a commit leaves a process behind that writes to the repository.
		"[maintenance]\nauto = false\n[gc]\nauto = 0\n")
	return u
}

// newProject returns a user whose project has one commit, and a change to a.txt.
func newProject(t testing.TB) *user {
	u := newUser(t)
	u.sh(`git init -q; echo committed >a.txt; echo committed >b.txt; git add .; git commit -qm first; echo changed >a.txt`)
	return u
}

func (u *user) configure(change func(*state.Config)) {
	config, err := u.State.Config()
	change(&config)
	testkit.Must(u.t, err)
	testkit.Must(u.t, u.State.SaveConfig(config))
}

// sh runs a script in the project, and returns what it prints.
func (u *user) sh(script string) string {
	u.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = u.Project, u.Env, &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s%s", script, err, out, stderr.String())
	}
	return string(out)
}

func (u *user) payload(tool string, input map[string]string) string {
	data, _ := json.Marshal(map[string]any{
		"session_id": "s1", "cwd": u.Project, "permission_mode": "default", "hook_event_name": "PreToolUse",
		"tool_name": tool, "tool_input": input,
	})
	return string(data)
}

func (u *user) bash(command string) string {
	return u.payload("Bash", map[string]string{"command": command})
}

// hook starts the hook for a command, and does not run that.
func (u *user) hook(command string, flags ...string) testkit.Process {
	return u.Start(u.bash(command), append([]string{"hook", "claude-code"}, flags...)...)
}

// answer returns the hook's decision, which is "" where it does not object, and its reason.
func answer(r testkit.Result) (decision, reason string) {
	reply := gjson.Get(r.Stdout, "hookSpecificOutput")
	if r.Exit != 0 || r.Stderr != "" {
		return "failure", fmt.Sprintf("%+v", r)
	}
	return reply.Get("permissionDecision").Str, reply.Get("permissionDecisionReason").Str
}

func (u *user) wantAnswer(hook testkit.Process, want string, texts ...string) {
	u.t.Helper()
	decision, reason := answer(hook.Wait())
	if decision != want {
		u.t.Fatalf("the hook answered %q, want %q: %s", decision, want, reason)
	}
	wantText(u.t, reason, texts...)
}

// agent runs a command as an agent would: the hook first, which must let it pass.
func (u *user) agent(command string, flags ...string) {
	u.t.Helper()
	u.wantAnswer(u.hook(command, flags...), "")
	u.sh(command)
}

func (u *user) snapshots() []gjson.Result {
	u.t.Helper()
	return gjson.Parse(u.MustRun("undo", "--json").Stdout).Array()
}

func (u *user) wantFile(name, want string) {
	u.t.Helper()
	if got := u.Read(filepath.Join("project", name)); got != want {
		u.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func wantText(t testing.TB, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

// facts is a set of lines that describe a state.
type facts map[string]bool

// files describes every file, link and folder in some folders of the home, short
// of those with one of the names.
func (u *user) files(folders []string, except ...string) facts {
	u.t.Helper()
	found := facts{}
	for _, folder := range folders {
		testkit.Must(u.t, filepath.WalkDir(filepath.Join(u.Dir, folder), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case os.IsNotExist(err):
				return nil
			case err != nil:
				return err
			case slices.Contains(except, entry.Name()) && entry.IsDir():
				return fs.SkipDir
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			content, _ := os.Readlink(path)
			if info.Mode().IsRegular() {
				data, err := os.ReadFile(path)
				testkit.Must(u.t, err)
				content = string(data)
			}
			found[fmt.Sprintf("%q %v %q", strings.TrimPrefix(path, u.Dir), info.Mode(), content)] = true
			return nil
		}))
	}
	return found
}

// without returns the facts that other lacks.
func (f facts) without(other facts) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(fact string) bool { return other[fact] })
}

func wantSame(t testing.TB, when string, got, want facts) {
	t.Helper()
	if lost, extra := want.without(got), got.without(want); len(lost)+len(extra) > 0 {
		t.Fatalf("%s, these are missing:\n%.3000s\nand these are new:\n%.3000s", when, strings.Join(lost, "\n"), strings.Join(extra, "\n"))
	}
}
