package undo_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

// fiveFiles returns a project in which the hook decides alone, and a command that destroys five files.
func fiveFiles(t *testing.T) (*user, string) {
	t.Parallel()
	u := newProject(t)
	u.NoServer()
	u.MustRun("connect", "claude-code")
	u.sh("mkdir src; for i in 1 2 3 4 5; do yes $i | head -c 40000 >src/$i; done")
	return u, "rm -r src"
}

// injected runs vanzik under strace, with a fault at the nth system call of a
// kind. It reports whether there was such a call.
func (u *user) injected(fault string, n int, stdin string, args ...string) (testkit.Result, bool) {
	log := filepath.Join(u.Dir, "strace.log")
	call, _, _ := strings.Cut(fault, ":")
	cmd := exec.Command("strace", append([]string{"-f", "-o", log, "-e", "trace=" + call, "-e", fmt.Sprintf("inject=%s:when=%d", fault, n), u.Program}, args...)...)
	var stdout strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = u.Project, u.Env, strings.NewReader(stdin), &stdout
	_ = cmd.Run() // How it ends is the result.
	traced := u.Read("strace.log")
	struck := strings.Contains(traced, "INJECTED") || strings.Contains(traced, "SIGKILL")
	if n == 1 && !struck {
		u.t.Fatalf("%s never struck", fault)
	}
	return testkit.Result{Stdout: stdout.String(), Exit: cmd.ProcessState.ExitCode()}, struck
}

func eachFault(t *testing.T, test func(t *testing.T, fault string)) {
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace")
	}
	t.Parallel()
	for _, fault := range []string{"/^rename:signal=KILL", "/^rename:error=ENOSPC"} {
		t.Run(fault[2:], func(t *testing.T) { test(t, fault) })
	}
}

func TestFaultAtEveryStepOfASnapshot(t *testing.T) {
	eachFault(t, func(t *testing.T, fault string) {
		u, command := fiveFiles(t)
		for n, struck := 1, true; struck; n++ {
			// New content each time, so that there is something to write.
			u.sh(fmt.Sprintf("for f in src/*; do echo %d >>$f; done", n))
			before := u.workingFiles()
			earlier := len(u.snapshots())
			var r testkit.Result
			r, struck = u.injected(fault, n, u.bash(command), "hook", "claude-code", "--fail-local")
			wantSame(t, "after the hook", u.workingFiles(), before)
			decision, _ := answer(r)
			saved := len(u.snapshots()) > earlier
			if decision == "" && !saved {
				t.Fatalf("fault %d: the call passed without a snapshot", n)
			}
			if saved { // A snapshot that is listed is whole.
				u.sh(command)
				u.MustRun("undo", "last", "--yes")
				wantSame(t, "after undo", u.workingFiles(), before)
			}
		}
	})
}

func TestFaultAtEveryStepOfARestore(t *testing.T) {
	eachFault(t, func(t *testing.T, fault string) {
		u, command := fiveFiles(t)
		before := u.workingFiles()
		u.wantAnswer(u.hook(command, "--fail-local"), "")
		id := u.snapshots()[0].Get("id").Str
		for n, struck := 1, true; struck; n++ {
			later := fmt.Sprintf("later work %d\n", n)
			u.sh("rm -r src")
			u.Write("project/src/3", later)
			_, struck = u.injected(fault, n, "", "undo", id, "--yes")
			if now := u.Read("project/src/3"); now != later && len(now) != 40000 {
				t.Fatalf("fault %d has left half a file", n)
			}
			u.MustRun("undo", id, "--yes")
			wantSame(t, "after a second run", u.workingFiles(), before)
			u.sh(fmt.Sprintf("grep -rqx %q ~/.vanzik/snapshots/objects", strings.TrimSpace(later)))
		}
	})
}

// smallDisk mounts a file system of one megabyte, and returns a function that fills it.
func smallDisk(t *testing.T, dir string) (fill func() (free func())) {
	testkit.Must(t, os.MkdirAll(dir, 0o700))
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m,mode=700"); err != nil {
		t.Skipf("cannot mount a small tmpfs (%v); the injected faults stand in", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return func() func() {
		ballast := filepath.Join(dir, "ballast")
		_ = os.WriteFile(ballast, make([]byte, 2<<20), 0o600) // It is meant to fail.
		info, err := os.Stat(ballast)
		testkit.Must(t, err)
		testkit.Must(t, os.Truncate(ballast, info.Size()-100_000)) // Room for two of the five files.
		return func() { testkit.Must(t, os.Remove(ballast)) }
	}
}

func TestFullDiskUnderTheStore(t *testing.T) {
	u, command := fiveFiles(t)
	free := smallDisk(t, u.State.Snapshots())()
	u.wantAnswer(u.hook(command, "--fail-local"), "deny", "the disk is full")
	if left := u.sh("find ~/.vanzik/snapshots -type f -size +8 ! -name ballast"); left != "" {
		t.Errorf("the failed snapshot has left %s", left)
	}
	free()
	u.wantAnswer(u.hook(command, "--fail-local"), "")
}

func TestFullDiskUnderTheProject(t *testing.T) {
	u, command := fiveFiles(t)
	u.sh("mv src ..")
	fill := smallDisk(t, u.Project)
	u.sh("mv ../src .; git init -q")
	before := u.workingFiles()
	u.agent(command, "--fail-local")
	free := fill()
	wantText(t, u.Run("undo", "last", "--yes").Stderr, "no space left", "nothing is lost")
	if half := u.sh("find src -type f ! -size 40000c"); half != "" {
		t.Errorf("the restore has left %s", half)
	}
	free()
	u.MustRun("undo", "last", "--yes") // It finishes the restore, and does not take it back.
	wantSame(t, "after undo", u.workingFiles(), before)
}

// So many files are copied by several workers.
func TestFaultAmongManyFiles(t *testing.T) {
	eachFault(t, func(t *testing.T, fault string) {
		u, command := fiveFiles(t)
		u.sh("for i in $(seq 6 100); do echo $i >src/$i; done")
		before := u.workingFiles()
		r, struck := u.injected(fault, 3, u.bash(command), "hook", "claude-code", "--fail-local")
		if decision, _ := answer(r); !struck || decision == "" || len(u.snapshots()) > 0 {
			t.Fatalf("struck is %v, and the hook answered %q", struck, decision)
		}
		u.agent(command, "--fail-local")
		if left := u.sh("find ~/.vanzik/snapshots -name '*draft*'"); left != "" {
			t.Errorf("these are left: %s", left)
		}
		u.MustRun("undo", "last", "--yes")
		wantSame(t, "after undo", u.workingFiles(), before)
	})
}
