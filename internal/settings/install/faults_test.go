//go:build e2e && linux

package install_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

// snapshot maps the user's files and folders to their contents. Vanzik's own folder is left out.
func snapshot(t *testing.T, h *testkit.Home) map[string]string {
	files := map[string]string{}
	testkit.Must(t, filepath.WalkDir(h.Dir, func(path string, _ fs.DirEntry, err error) error {
		if path == string(h.State) {
			return filepath.SkipDir
		}
		data, _ := os.ReadFile(path)
		files[strings.TrimPrefix(path, h.Dir)] = string(data)
		return err
	}))
	return files
}

// TestFaultAtEveryStep has strace kill each command, or fill the disk, at each
// system call that writes. Every file must be the old one or the new one, a rerun
// must finish the job, and the undo must still be exact.
func TestFaultAtEveryStep(t *testing.T) {
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace")
	}
	const connect = "connect claude-code cursor"
	for _, c := range []struct{ before, command string }{
		{"version", connect}, {"version", "apply"}, {connect, "disconnect"}, {connect, "uninstall --yes"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			prepare := func(t *testing.T) (h *testkit.Home, original map[string]string) {
				h = testkit.NewHome(t)
				h.Write(".claude/settings.json", "{\r\n\t\"hooks\": { }\r\n}")
				h.Write("project/.vanzik.yaml", "agents: [claude-code, cursor]\nscope: user\n")
				original = snapshot(t, h)
				h.MustRun(strings.Fields(c.before)...)
				return h, original
			}
			args := strings.Fields(c.command)
			h, _ := prepare(t)
			old := snapshot(t, h)
			h.MustRun(args...)
			finished := snapshot(t, h)

			faults := 0
			for _, fault := range []string{
				"mkdirat:signal=KILL", "write:signal=KILL", "fchmod:signal=KILL", "fsync:signal=KILL", "renameat:signal=KILL", "unlinkat:signal=KILL",
				"mkdirat:error=ENOSPC", "write:error=ENOSPC", "fsync:error=ENOSPC", "renameat:error=ENOSPC",
			} {
				for n := 1; ; n++ {
					h, original := prepare(t)
					log := filepath.Join(t.TempDir(), "log")
					call, _, _ := strings.Cut(fault, ":")
					strace := exec.Command("strace", append([]string{"-f", "-o", log, "-e", "trace=" + call, "-e", fmt.Sprintf("inject=%s:when=%d", fault, n), h.Program}, args...)...)
					strace.Dir, strace.Env = h.Project, h.Env
					_ = strace.Run()
					if trace, _ := os.ReadFile(log); !strings.Contains(string(trace), "INJECTED") && !strings.Contains(string(trace), "killed by SIGKILL") {
						break
					}
					faults++

					now := snapshot(t, h)
					for _, name := range []string{"/.claude/settings.json", "/.cursor/hooks.json"} {
						if now[name] != old[name] && now[name] != finished[name] {
							t.Fatalf("%s #%d left %s as %q", fault, n, name, now[name])
						}
					}
					if h.MustRun(args...); !maps.Equal(snapshot(t, h), finished) {
						t.Fatalf("after %s #%d a rerun gave\n%q\nwant\n%q", fault, n, snapshot(t, h), finished)
					}
					if h.MustRun("uninstall", "--yes", "--purge"); !maps.Equal(snapshot(t, h), original) {
						t.Fatalf("after %s #%d the undo gave\n%q\nwant\n%q", fault, n, snapshot(t, h), original)
					}
				}
			}
			if t.Logf("%d faults", faults); faults < 10 {
				t.Error("too few faults were injected")
			}
		})
	}
}
