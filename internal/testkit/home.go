package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
)

// Home is a new user: an empty home folder with one project in it.
type Home struct {
	t       testing.TB
	Dir     string
	Project string // where commands run
	State   state.Dir
	Env     []string // the whole environment of commands; append to it freely
	Program string
}

// NewHome makes a user whose PATH has vanzik and the system's programs.
func NewHome(t testing.TB) *Home {
	t.Helper()
	program := Binary(t)
	dir, err := filepath.EvalSymlinks(TempDir(t))
	Must(t, err)
	h := &Home{t: t, Dir: dir, Project: filepath.Join(dir, "project"), State: state.Default(dir), Program: program}
	h.Env = []string{"HOME=" + dir, "USERPROFILE=" + dir, "PATH=" + Path(program), "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	Must(t, os.Mkdir(h.Project, 0o755))
	t.Cleanup(func() {
		if running, _ := h.State.Running(); running.PID != 0 {
			h.Program = program // The test's own may be gone by now.
			h.Run("server", "stop")
		}
	})
	return h
}

// Path returns a PATH with the folder of program and the system's own.
func Path(program string) string {
	return strings.Join([]string{filepath.Dir(program), "/usr/bin", "/bin"}, string(os.PathListSeparator))
}

// NoServer saves an address that nothing listens on, so that the default one
// is never tried.
func (h *Home) NoServer() {
	h.t.Helper()
	port := FreePort(h.t)
	Must(h.t, h.State.SaveConfig(state.Config{URL: fmt.Sprintf("http://127.0.0.1:%d", port), Port: port}))
}

// Write writes a file, named relative to the home folder, and returns its path.
func (h *Home) Write(name, content string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	Must(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(h.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read reads a file, named relative to the home folder.
func (h *Home) Read(name string) string {
	h.t.Helper()
	data, err := os.ReadFile(filepath.Join(h.Dir, name))
	Must(h.t, err)
	return string(data)
}

// Command prepares a vanzik command in the project.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.Program, args...)
	cmd.Dir, cmd.Env = h.Project, h.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs a vanzik command to its end.
func (h *Home) Run(args ...string) Result {
	h.t.Helper()
	return h.Start("", args...).Wait()
}

// MustRun is [Home.Run] for a command that has to succeed.
func (h *Home) MustRun(args ...string) Result {
	h.t.Helper()
	r := h.Run(args...)
	if r.Exit != 0 {
		h.t.Fatalf("vanzik %s: exit %d\n%s%s", strings.Join(args, " "), r.Exit, r.Stdout, r.Stderr)
	}
	return r
}

// Process is a running command. It is killed when the test ends.
type Process struct {
	*os.Process
	// Wait waits for the command's end. It can be called more than once.
	Wait func() Result
}

// Start starts a vanzik command with the given standard input.
func (h *Home) Start(stdin string, args ...string) Process {
	h.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	Must(h.t, cmd.Start())
	p := Process{cmd.Process, sync.OnceValue(func() Result {
		_ = cmd.Wait() // The exit status says it all.
		return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	})}
	h.t.Cleanup(p.Stop)
	return p
}

// Stop kills the command and waits for it.
func (p Process) Stop() {
	_ = p.Kill() // It may have ended already.
	p.Wait()
}

// Server is a running `vanzik server`.
type Server struct {
	Process
	URL string
}

// StartServer runs the server, on a free port unless flags name one, and
// returns once it answers.
func (h *Home) StartServer(flags ...string) Server {
	h.t.Helper()
	s := Server{Process: h.Start("", append([]string{"server", "--port", strconv.Itoa(FreePort(h.t))}, flags...)...)}
	ended := make(chan Result, 1)
	go func() { ended <- s.Wait() }()
	Eventually(h.t, "the server answers", func() bool {
		if len(ended) > 0 {
			h.t.Fatalf("the server stopped: %+v", <-ended)
		}
		running, _ := h.State.Running()
		if running.PID != s.Pid {
			return false
		}
		s.URL = running.URL
		resp, err := http.Get(s.URL + "/health")
		return err == nil && resp.Body.Close() == nil
	})
	return s
}

// Pending waits until n approvals are pending, and returns their ids.
func (h *Home) Pending(n int) []string {
	h.t.Helper()
	var pending []struct{ ID string }
	Eventually(h.t, fmt.Sprintf("%d approvals are pending", n), func() bool {
		Must(h.t, json.Unmarshal([]byte(h.MustRun("approvals", "--json").Stdout), &pending))
		return len(pending) == n
	})
	ids := make([]string, n)
	for i, p := range pending {
		ids[i] = p.ID
	}
	return ids
}
