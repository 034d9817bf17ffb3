//go:build platforms && linux

package platforms

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/testkit"
)

// machine is a user of another platform. Program is a script that starts the emulator.
type machine struct {
	*testkit.Home
	// home is the user's folder within Dir, and native spells a path as that platform does.
	home   string
	native func(path string) string
}

func run(t *testing.T, env []string, argv ...string) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(argv, " "), err, out)
	}
}

// emulated returns a user whose vanzik is built for another platform, and started by emulator.
func emulated(t *testing.T, emulator, name string, target ...string) *testkit.Home {
	h := testkit.NewHome(t)
	program := filepath.Join(h.Dir, "bin", name)
	run(t, append(os.Environ(), target...), "go", "build", "-C", testkit.Repo(t), "-o", program, "./cmd/vanzik")
	h.Program = h.Write("start", fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", emulator, program))
	testkit.Must(t, os.Chmod(h.Program, 0o755))
	return h
}

func TestWindows(t *testing.T) {
	h := emulated(t, "wine", "vanzik.exe", "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	prefix := filepath.Join(h.Dir, "wine")
	h.Env = append(h.Env, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=")
	t.Cleanup(func() {
		stop := exec.Command("wineserver", "--kill") // It ends this prefix's processes alone.
		stop.Env = h.Env
		_ = stop.Run()
	})
	run(t, h.Env, "wine", "wineboot", "--init")
	disk := filepath.Join(prefix, "drive_c")
	run(t, h.Env, "x86_64-w64-mingw32-gcc", "-shared", "-o", filepath.Join(disk, "windows", "system32", "bcryptprimitives.dll"),
		"testdata/bcryptprimitives.c", "-ladvapi32")

	profiles, _ := filepath.Glob(filepath.Join(disk, "users", "*", "AppData"))
	home, err := filepath.Rel(h.Dir, filepath.Dir(profiles[len(profiles)-1]))
	testkit.Must(t, err)
	m := machine{h, home, func(path string) string {
		return "C:" + strings.ReplaceAll(strings.TrimPrefix(path, disk), "/", `\`)
	}}
	m.Project = filepath.Join(h.Dir, home, "my project")
	testkit.Must(t, os.Mkdir(m.Project, 0o755))

	m.install(t)
	// Wine cannot reserve the memory that SQLite asks for, so the hook decides alone.
	m.guard(t, "PowerShell", "Remove-Item notes.txt", "--policy", m.native(filepath.Join(h.Dir, home, ".vanzik", "policy.yaml")))
}

func TestArm64(t *testing.T) {
	h := emulated(t, "qemu-aarch64", "vanzik", "GOARCH=arm64", "CGO_ENABLED=0")
	m := machine{h, ".", func(path string) string { return path }}
	m.NoServer()
	m.install(t)
	m.StartServer()
	m.guard(t, "Bash", "rm notes.txt")
	if log := m.MustRun("audit", "export").Stdout; strings.Count(log, `"DENY"`) == 0 {
		t.Errorf("the denial is not in the log:\n%s", log)
	}
	m.MustRun("audit", "verify")
}

// install connects every agent, and wants the settings back byte for byte.
func (m machine) install(t *testing.T) {
	const before = "{\r\n\t\"model\": \"opus\"\r\n}"
	settings := filepath.Join(m.home, ".claude", "settings.json")
	m.Write(settings, before)
	m.MustRun(append([]string{"connect"}, registry.IDs()...)...)
	if now := m.Read(settings); !strings.Contains(now, "hook claude-code") {
		t.Fatalf("after connect: %s", now)
	}
	m.MustRun(append([]string{"disconnect"}, registry.IDs()...)...)
	if now := m.Read(settings); now != before {
		t.Errorf("after disconnect: %q", now)
	}
	m.MustRun("connect", "claude-code")
}

// guard has the hook pass a call, deny one, and save what a third deletes for undo.
func (m machine) guard(t *testing.T, shell, deletion string, flags ...string) {
	hook := func(tool string, input map[string]string) testkit.Result {
		payload, _ := json.Marshal(map[string]any{
			"session_id": "s", "cwd": m.native(m.Project), "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input,
		})
		return m.Start(string(payload), append([]string{"hook", "claude-code"}, flags...)...).Wait()
	}
	if r := hook(shell, map[string]string{"command": "git status"}); r != (testkit.Result{}) {
		t.Errorf("an allowed call: %+v", r)
	}
	key := m.native(filepath.Join(m.Dir, m.home, ".ssh", "id_ed25519"))
	if r := hook("Read", map[string]string{"file_path": key}); !strings.Contains(r.Stdout, `"deny"`) {
		t.Errorf("reading a key: %+v", r)
	}

	const work = "an hour of work\r\n"
	notes := filepath.Join(m.Project, "notes.txt")
	testkit.Must(t, os.WriteFile(notes, []byte(work), 0o644))
	if r := hook(shell, map[string]string{"command": deletion}); r != (testkit.Result{}) {
		t.Errorf("deleting a file: %+v", r)
	}
	testkit.Must(t, os.Remove(notes))
	m.MustRun("undo", "last", "--yes")
	if now, err := os.ReadFile(notes); string(now) != work {
		t.Errorf("after undo: %q, %v", now, err)
	}
}
