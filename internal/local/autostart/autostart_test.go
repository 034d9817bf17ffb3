package autostart

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

func service(os, home, program string) Service {
	return Service{OS: os, Home: home, UID: 501, Getenv: func(string) string { return "" }, Dir: state.Default(home), Program: program}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("needs systemd-analyze")
	}
	home := filepath.Join(t.TempDir(), "Jo Doe 100% é")
	program := filepath.Join(home, "vanzik")
	testkit.Must(t, os.Mkdir(home, 0o755))
	testkit.Must(t, os.WriteFile(program, nil, 0o755))
	unit := filepath.Join(t.TempDir(), "vanzik.service")
	testkit.Must(t, os.WriteFile(unit, []byte(service("linux", home, program).systemd().content), 0o644))
	// This also checks that the quoted program is found.
	verify := exec.Command("systemd-analyze", "verify", "--man=no", unit)
	if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "vanzik.service") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestLaunchdDefinition(t *testing.T) {
	m := service("darwin", "/Users/jo", "/Users/jo/R&D <tools>/vanzik").launchd()
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
	}
	testkit.Must(t, xml.Unmarshal([]byte(m.content), &plist))
	if !slices.Equal(plist.Arguments, []string{"/Users/jo/R&D <tools>/vanzik", "server"}) || m.start[0][2] != "gui/501" {
		t.Errorf("got %v, started by %v", plist.Arguments, m.start)
	}
}

func TestWindowsDefinition(t *testing.T) {
	s := service("windows", `C:\Users\Jo Doe`, `C:\Users\Jo Doe\bin\vanzik.exe`)
	s.Dir = `D:\my state\`
	m := s.windows()
	if !slices.Contains(m.register[0], `"C:\Users\Jo Doe\bin\vanzik.exe" server start --home "D:\my state"`) || m.start != nil {
		t.Errorf("got %v", m)
	}
}

func TestEachStateFolderHasItsOwnService(t *testing.T) {
	usual := service("linux", "/home/jo", "/usr/bin/vanzik")
	trial := usual
	trial.Dir = "/tmp/trial"
	if usual.name() != "vanzik" || trial.name() == usual.name() {
		t.Errorf("named %s and %s", usual.name(), trial.name())
	}
}

// No user's systemd runs in a test, so a script stands in for systemctl and
// starts what the unit names.
func TestSetupUnderSystemd(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is Linux's")
	}
	h := testkit.NewHome(t)
	h.NoServer()
	script := h.Write("bin/systemctl", `#!/bin/sh
echo "$2" >>"$HOME/calls"
case $2 in
show-environment) echo "HOME=$HOME" ;;
start) sh -c "exec $(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/$3")" >/dev/null 2>&1 & ;;
esac
`)
	testkit.Must(t, os.Chmod(script, 0o755))
	h.Env = append(h.Env, "PATH="+testkit.Path(script))

	if out := h.MustRun("setup", "--yes").Stdout; !strings.Contains(out, "starts at sign-in (systemd)") || !h.State.ServerRuns() {
		t.Fatalf("got %s", out)
	}
	h.MustRun("uninstall", "--yes")
	calls := slices.DeleteFunc(strings.Fields(h.Read("calls")), func(call string) bool { return call == "show-environment" || call == "stop" })
	if want := []string{"daemon-reload", "enable", "start", "disable"}; !slices.Equal(calls, want) {
		t.Errorf("systemctl was asked to %v, want %v", calls, want)
	}
	if units, _ := filepath.Glob(h.Dir + "/.config/systemd/user/*"); len(units) > 0 || h.State.ServerRuns() {
		t.Errorf("left behind: %v", units)
	}

	h.Write("calls", "")
	if h.MustRun("setup", "--yes", "--no-service"); h.Read("calls") != "" || !h.State.ServerRuns() {
		t.Errorf("--no-service called systemctl: %s", h.Read("calls"))
	}
}

// A script stands in for launchctl, and fails as the real one is documented to.
func TestLaunchdThatRefuses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	for name, c := range map[string]struct {
		status, wantTries int
	}{"busy after bootout": {5, 2}, "no graphical sign-in": {125, 1}} {
		t.Run(name, func(t *testing.T) {
			h := testkit.NewHome(t)
			h.NoServer()
			script := h.Write("bin/launchctl", fmt.Sprintf(`#!/bin/sh
[ "$1" = bootstrap ] || exit 0
echo try >>"$HOME/tries"
[ "$(wc -l <"$HOME/tries")" -gt 1 ] || exit %d
'%s' server >/dev/null 2>&1 &
`, c.status, h.Program))
			testkit.Must(t, os.Chmod(script, 0o755))
			t.Setenv("HOME", h.Dir)
			t.Setenv("PATH", testkit.Path(script))
			s := service("darwin", h.Dir, h.Program)
			h.Write("Library/LaunchAgents/com.vanzik.vanzik.plist", s.launchd().content)
			testkit.Must(t, s.Start(t.Context()))
			if tries := strings.Count(h.Read("tries"), "try"); tries != c.wantTries || !h.State.ServerRuns() {
				t.Errorf("tried %d times; the server runs: %v", tries, h.State.ServerRuns())
			}
		})
	}
}
