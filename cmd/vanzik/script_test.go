package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// TestScript runs the scenarios in testdata/script against the real binary.
// Each has $HOME at $WORK/home, the binary at $VANZIK and on PATH, a free port
// in $PORT, and the checkout at $REPO. Set UPDATE_SCRIPTS=1 to refresh the
// expected files.
func TestScript(t *testing.T) {
	program := testkit.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir:           testkit.Repo(t, "testdata", "script"),
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("PATH", testkit.Path(program))
			env.Setenv("VANZIK", program)
			env.Setenv("PORT", strconv.Itoa(testkit.FreePort(t)))
			env.Setenv("REPO", testkit.Repo(t))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Defer(func() {
				if running, _ := state.Default(home).Running(); running.PID != 0 {
					stop := exec.Command(program, "server", "stop")
					stop.Env = []string{"HOME=" + home}
					_ = stop.Run()
				}
			})
			return os.MkdirAll(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "unescape": unescape},
	})
}

// exits runs a command and checks its exact status: exits 2 vanzik --bad-flag
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		status = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// unescape writes a Go string to a file, for bytes that an archive cannot
// hold: unescape FILE '\ufeff{}\r\n'
func unescape(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(text), 0o644))
}
