//go:build cgo && unix

package guard_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

const (
	route = "const db = require('./db');\napp.get('/u', (req, res) => db.find(req.query.name));\n"
	bad   = "exports.find = (name) => pool.query(`SELECT * FROM u WHERE n = '${name}'`);\n"
	good  = "exports.find = (name) => pool.query('SELECT * FROM u WHERE n = $1', [name]);\n"
)

type object = map[string]any

// user has both programs, and a project with a route that calls db.js.
type user struct {
	*testkit.Home
	t testing.TB
}

func newUser(t testing.TB) user {
	testkit.Scanner(t)
	u := user{testkit.NewHome(t), t}
	u.Env = append(u.Env, "VANZIK_GUARD_DEADLINE=60s") // for a loaded machine
	t.Cleanup(func() { guard.StopAll(u.State) })
	u.save("app.js", route)
	return u
}

func (u user) path(name string) string { return filepath.Join(u.Project, name) }

func (u user) save(name, text string) {
	testkit.Must(u.t, os.MkdirAll(filepath.Dir(u.path(name)), 0o755))
	testkit.Must(u.t, os.WriteFile(u.path(name), []byte(text), 0o644))
}

func (u user) send(payload object, args ...string) testkit.Result {
	data, err := json.Marshal(payload)
	testkit.Must(u.t, err)
	return u.Start(string(data), args...).Wait()
}

func (u user) call(tool string, input object) object {
	return object{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": u.Project, "tool_name": tool, "tool_input": input}
}

func (u user) write(name, text string) testkit.Result {
	return u.send(u.call("Write", object{"file_path": u.path(name), "content": text}), "guard", "hook", "--hook-format", "claude-code")
}

func (u user) git(args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = u.Project, u.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("git %v: %s", args, out)
	}
}

func (u user) want(r testkit.Result, exit int, texts ...string) {
	u.t.Helper()
	all := r.Stdout + r.Stderr
	for _, text := range texts {
		if !strings.Contains(all, text) {
			u.t.Errorf("no %q in %+v", text, r)
		}
	}
	if r.Exit != exit || len(texts) == 0 && all != "" {
		u.t.Errorf("want exit %d and %q, got %+v", exit, texts, r)
	}
}

func TestEachAgent(t *testing.T) {
	u := newUser(t)
	u.save("db.js", good)
	db := u.path("db.js")
	for agent, c := range map[string]struct {
		payload       func(text string) object
		exit          int
		block, silent string
	}{
		"claude-code": {func(text string) object {
			return u.call("Edit", object{"file_path": db, "old_string": good, "new_string": text})
		}, 0, `"decision":"block"`, ""},
		"cursor": {func(text string) object {
			p := u.call("Write", object{"file_path": db, "content": text})
			p["hook_event_name"], p["cursor_version"] = "preToolUse", "2"
			return p
		}, 0, `"permission":"deny"`, `{"permission":"allow"}`},
		"gemini-cli": {func(text string) object {
			p := u.call("write_file", object{"file_path": "db.js", "content": text})
			p["hook_event_name"] = "BeforeTool"
			return p
		}, 0, `"decision":"deny"`, ""},
		"codex": {func(text string) object {
			return u.call("apply_patch", object{"command": "*** Begin Patch\n*** Update File: db.js\n@@\n-" + good + "+" + text + "*** End Patch\n"})
		}, 0, `"permissionDecision":"deny"`, ""},
		"windsurf": {func(text string) object {
			edits := []object{{"old_string": good, "new_string": text}}
			return object{"agent_action_name": "pre_write_code", "tool_info": object{"file_path": db, "edits": edits}}
		}, 2, "refused", ""},
	} {
		r := u.send(c.payload(bad), "guard", "hook", "--hook-format", agent)
		r.Stdout = strings.ReplaceAll(r.Stdout, `": "`, `":"`)
		u.want(r, c.exit, c.block, "sql-injection", "proven", "source app.js:2: req.query.name", "sink   db.js:1", "bound parameter")
		r = u.send(c.payload(strings.Replace(good, "*", "id", 1)), "guard", "hook", "--hook-format", agent)
		if strings.Join(strings.Fields(r.Stdout+r.Stderr), "") != c.silent || r.Exit != 0 {
			t.Errorf("%s, a harmless edit: %+v", agent, r)
		}
	}
	if data, _ := os.ReadFile(db); string(data) != good {
		t.Error("the hook wrote the edit")
	}
}

func TestBranchesAndBase(t *testing.T) {
	u := newUser(t)
	u.save("db.js", good)
	u.save("old.py", "def v(request): eval(request.GET['a'])\n")
	u.git("init", "-q", "-b", "main")
	u.git("add", ".")
	u.git("commit", "-qm", "one")
	u.git("switch", "-qc", "no-route")
	u.git("rm", "-q", "app.js")
	u.git("commit", "-qm", "two")
	u.want(u.write("db.js", bad), 0)
	u.git("switch", "-q", "main")
	u.want(u.write("db.js", bad), 0, "refused")

	u.want(u.Run("guard", "check", "--base", "HEAD"), 0, "0 blocking")
	u.want(u.Run("guard", "check", "app.js"), 0, "0 blocking")
	u.save("db.js", bad)
	u.want(u.Run("guard", "check"), 1, "2 blocking", "old.py:1: error: Code evaluation")
	u.want(u.Run("guard", "check", "app.js"), 1, "1 blocking")
	u.want(u.Run("guard", "check", "--base", "no-route", "--json"), 1, "1 blocking", `"proven": true`)
	sarif := u.Run("guard", "check", "--base", "HEAD", "--format", "sarif").Stdout
	if n := gjson.Get(sarif, "runs.0.results.0.codeFlows.0.threadFlows.0.locations.#").Int(); n != 3 {
		t.Errorf("%d hops in %s", n, sarif)
	}
	u.want(u.Run("guard", "check", "--base", "nowhere"), 1, "no revision")
	u.want(u.Run("guard", "check", "missing.js"), 1, "missing.js")
	u.save(".vanzik-guard.yaml", "go:\n  sink: []\n")
	u.want(u.Run("guard", "check"), 1, `.vanzik-guard.yaml:2: unknown key "sink"`)
	u.want(u.write("new.py", "def v(request): exec(request.body)\n"), 0, "refused", "own rules were not used")
}

func TestWhatCannotBeCheckedPasses(t *testing.T) {
	u := newUser(t)
	testkit.Must(t, syscall.Mkfifo(u.path("pipe.js"), 0o600))
	edit := u.call("Edit", object{"file_path": u.path("pipe.js"), "old_string": "a", "new_string": "b"})
	u.want(u.send(edit, "guard", "hook", "--hook-format", "claude-code"), 0, "systemMessage", "not a regular file")
	u.want(u.write("big.js", strings.Repeat("a;\n", 3<<20)), 0, "systemMessage", "larger than 8 MiB")
	u.want(u.write("half.py", "def f(request):\n  x = request.GET[\n"), 0)
	u.want(u.write("tls.py", "import requests\nrequests.get(A, verify=False)"), 0, "systemMessage", "tls-check-disabled", "review")
	u.want(u.Start("{", "guard", "hook", "--hook-format", "cursor").Wait(), 0, "allow", "did not check")
	u.want(u.Run("guard", "hook", "--hook-format", "claude"), 1, "claude-code")
	u.want(u.Run("read-outline", "--nonsense"), 1, "unknown flag")
	u.Env = append(u.Env, "VANZIK_GUARD_DEADLINE=1ns")
	u.want(u.write("db.js", bad), 0, "partial check")
}

func TestBackgroundProcess(t *testing.T) {
	u := newUser(t)
	// Too long for a socket's address.
	dir := state.Dir(filepath.Join(u.Dir, strings.Repeat("s", 120)))
	u.Env = append(u.Env, "VANZIK_HOME="+string(dir))
	running := func() bool { return gjson.Get(u.MustRun("guard", "status", "--json").Stdout, "index.running").Bool() }
	u.want(u.write("db.js", bad), 0, "refused")
	if !running() {
		t.Error("it is not running")
	}
	guard.StopAll(dir)
	if left, _ := filepath.Glob(dir.Path("scan*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	u.Env = append(u.Env, "VANZIK_SCAN_IDLE=1s")
	u.want(u.write("db.js", bad), 0, "refused")
	testkit.Eventually(t, "the idle process to exit", func() bool { return !running() })
	if entries, _ := os.ReadDir(u.Project); len(entries) != 1 {
		t.Errorf("the project now has %v", entries)
	}
	// Without a folder of its own, it answers all the same.
	u.Env = append(u.Env, "VANZIK_HOME="+u.path("app.js/x"))
	u.want(u.write("db.js", bad), 0, "refused")
}

func TestFindingsAreAudited(t *testing.T) {
	u := newUser(t)
	u.StartServer()
	testkit.Eventually(t, "a record", func() bool { // A slow server is not waited for.
		u.write("db.js", bad)
		return strings.Contains(u.MustRun("audit", "--json").Stdout, "deny:guard:sql-injection")
	})
	if log := u.MustRun("audit", "--json").Stdout; strings.Contains(log, "SELECT") || !strings.Contains(log, "db.js:1") {
		t.Error(log)
	}
}

func TestReadOutline(t *testing.T) {
	u := newUser(t)
	var long, dense strings.Builder
	for i := range 450 {
		fmt.Fprintf(&dense, "def f%d(a, b): return a\n", i)
		if i%15 == 0 {
			fmt.Fprintf(&long, "def step%d(a, b):\n", i)
		} else {
			long.WriteString("    a = combine(a, b, 'some words')\n")
		}
	}
	for name, text := range map[string]string{"long.py": long.String(), "dense.py": dense.String(), "long.txt": long.String(), "secret/long.py": long.String()} {
		u.save(name, text)
	}
	read := func(name string, more object, args ...string) testkit.Result {
		more["file_path"] = u.path(name)
		return u.send(u.call("Read", more), append([]string{"read-outline", "--hook-format", "claude-code"}, args...)...)
	}
	u.want(read("long.py", object{}), 0, "deny", "450 lines", "offset", `16-30 def step15(a, b)`)
	r := read("dense.py", object{})
	if reason := gjson.Get(r.Stdout, "hookSpecificOutput.permissionDecisionReason").Str; len(reason)*100 > dense.Len()*15 || !strings.Contains(reason, "f449") {
		t.Errorf("%d bytes for %d: %s", len(reason), dense.Len(), reason)
	}
	u.want(read("long.py", object{"offset": 1, "limit": 450}), 0)
	u.want(read("long.py", object{}, "--min-lines", "500"), 0)
	u.want(read("long.txt", object{}), 0)
	u.want(read("app.js", object{}), 0)

	testkit.Must(t, os.MkdirAll(filepath.Join(u.Dir, ".ssh"), 0o700))
	testkit.Must(t, os.Rename(u.path("secret/long.py"), filepath.Join(u.Dir, ".ssh", "id_long.py")))
	testkit.Must(t, os.Symlink(filepath.Join(u.Dir, ".ssh", "id_long.py"), u.path("link.py")))
	u.want(read("link.py", object{}), 0)
}

func TestAHeredocIsCheckedAgainstItsRealFile(t *testing.T) {
	u := newUser(t)
	u.git("init", "-q")
	shell := func(redirect, text string) testkit.Result {
		call := u.call("Bash", object{"command": "cd lib && cat " + redirect + " <<'EOF'\n" + text + "EOF"})
		return u.send(call, "guard", "hook", "--shell", "--hook-format", "claude-code")
	}
	const imports, unsafe = "const { exec: run } = require('child_process');\n", "app.get('/', (req, res) => run(req.query.c));\n"
	for _, dir := range []string{"$PWD", "$(pwd)", "$(git rev-parse --show-toplevel)/lib"} {
		u.save("lib/old.js", imports)
		u.want(shell(">> "+dir+"/old.js", unsafe), 0, `"decision":"block"`, "lib/old.js:2")
		u.save("lib/old.js", imports+unsafe)
		u.want(shell("> "+dir+"/old.js", imports+unsafe), 0)
	}
	unplaced := shell("> $DIR/old.js", imports+unsafe)
	u.want(unplaced, 0, "partial check: $DIR/old.js was not checked")
	if strings.Contains(unplaced.Stdout, `"block"`) {
		t.Errorf("refused for a file that is not known: %s", unplaced.Stdout)
	}
}

func TestEveryFormatSaysWhatWasNotAnalysed(t *testing.T) {
	u := newUser(t)
	if got := gjson.Get(u.Run("guard", "check", "--json").Stdout, "partial").Raw; got != "[]" {
		t.Errorf("a full check has the gaps %s", got)
	}
	u.save("U.java", "class U {}")
	for format, path := range map[string]string{"json": "partial.0", "sarif": "runs.0.invocations.0.toolExecutionNotifications.0.message.text"} {
		out := u.Run("guard", "check", "--format", format).Stdout
		if !gjson.Valid(out) || !strings.HasPrefix(gjson.Get(out, path).Str, ".java files (1) were not analysed") {
			t.Errorf("%s: %s", format, out)
		}
	}
}
