//go:build linux || darwin

package relay

import (
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/testkit"
)

const payload = `{"hook_event_name":"PreToolUse","cwd":"/p","tool_name":"Bash","tool_input":{"command":"cat ~/.ssh/id"}}`

func TestRelayRunsBeforeTheLibraries(t *testing.T) {
	h := testkit.NewHome(t)
	h.StartServer()
	h.Env = append(h.Env, "GODEBUG=inittrace=1")
	r := h.Start(payload, "hook", "claude-code").Wait()
	if !strings.Contains(r.Stdout, `"deny"`) {
		t.Fatalf("got %+v", r)
	}
	// The relay exits inside its init, so the trace lists only what ran before it.
	for line := range strings.Lines(r.Stderr) {
		name := strings.Fields(line)[1]
		if runtime.GOOS == "linux" && (name == "syscall" || strings.HasPrefix(name, "github.com/")) {
			t.Errorf("initialised before package first: %s", line)
		}
		if name == "net" || name == "net/http" || strings.Contains(name, "cobra") || strings.Contains(name, "prometheus") || strings.HasSuffix(name, "/relay") {
			t.Errorf("initialised before the relay answered: %s", line)
		}
	}
}

// The relay works in buffers of a fixed size, and must go on in others when those are full.
func TestRequestAndReplyLargerThanTheBuffers(t *testing.T) {
	h := testkit.NewHome(t)
	testkit.Must(t, h.State.Create())
	variable := "QWEN_HOME=/" + strings.Repeat("v", len(request))
	h.Env = append(h.Env, variable)
	input, output := strings.Repeat("in ", 200_000), strings.Repeat("out ", len(scratch))
	listener, err := net.Listen("unix", h.State.Path(Socket))
	testkit.Must(t, err)
	defer listener.Close()
	received := make(chan []byte, 1)
	go func() {
		defer close(received)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			all, _ := io.ReadAll(conn)
			_, _ = conn.Write(AppendFrame(nil, AppendFrame([]byte{Final, 0}, []byte(output))))
			received <- all
		}
	}()
	if r := h.Start(input, "hook", "claude-code").Wait(); r.Stdout != output {
		t.Fatalf("got %d bytes of %d, and %q", len(r.Stdout), len(output), r.Stderr)
	}
	head, rest, _ := CutFrame(<-received)
	if fields := strings.Split(string(head), "\x00"); !slices.Contains(fields, variable) || !slices.Contains(fields, "claude-code") {
		t.Errorf("the header is %.200q", fields)
	}
	if string(rest) != input {
		t.Errorf("the server got %d bytes of %d", len(rest), len(input))
	}
}

// A server of another version declines, and the hook asks it over HTTP instead.
func TestHookIsRightWhateverTheSocketSays(t *testing.T) {
	for name, reply := range map[string][]byte{
		"declines": AppendFrame(nil, []byte{Declined}),
		"hangs up": nil,
		"babbles":  []byte("HTTP/1.1 400 Bad Request\r\n\r\n"),
		"cut off":  AppendFrame(nil, []byte{Final, 0, 9}),
	} {
		t.Run(name, func(t *testing.T) {
			h := testkit.NewHome(t)
			h.StartServer()
			socket := h.State.Path(Socket)
			testkit.Must(t, os.Remove(socket))
			listener, err := net.Listen("unix", socket)
			testkit.Must(t, err)
			defer listener.Close()
			go func() {
				if conn, err := listener.Accept(); err == nil {
					_, _ = conn.Write(reply)
					conn.Close()
				}
			}()
			if r := h.Start(payload, "hook", "claude-code").Wait(); !strings.Contains(r.Stdout, "deny:filesystem:") {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestServerOfAnotherVersion(t *testing.T) {
	h := testkit.NewHome(t)
	current := h.Program
	h.Program = filepath.Join(t.TempDir(), "vanzik")
	build := exec.Command("go", "build", testkit.PureGo, "-ldflags", "-X github.com/vanzik/vanzik/internal/base/version.Version=0.0.1", "-o", h.Program, "./cmd/vanzik")
	build.Dir = testkit.Repo(t)
	testkit.Must(t, build.Run())
	h.NoServer()
	h.MustRun("server", "start")

	h.Program = current
	if r := h.Start(payload, "hook", "claude-code").Wait(); !strings.Contains(r.Stdout, "deny:filesystem:") {
		t.Errorf("got %+v", r)
	}
	h.MustRun("setup", "--yes")
	if running, _ := h.State.Running(); running.Version == "0.0.1" {
		t.Error("setup left the old server running")
	}
}

// The relay must carry every variable that the hook reads, and no other.
func TestVariablesAreThoseThatTheHookReads(t *testing.T) {
	read := map[string]bool{"HOME": true}
	host := agents.Host{OS: "linux", Home: t.TempDir(), Getenv: func(name string) string {
		read[name] = true
		return ""
	}}
	_, err := state.HookEndpoint(host.Home, "", host.Getenv)
	testkit.Must(t, err)
	policyfile.Observer(host, state.Default(host.Home))(engine.Request{Scope: engine.ScopeFilesystem, Path: "/a"})
	for _, agent := range registry.All() {
		for _, input := range []string{payload, `{"tool_name":"exec"}`, `{"tool_name":"db-drop"}`, `{"tool_name":"mcp__db__drop"}`} {
			received, err := registry.Receive(agent, []byte(input), host)
			testkit.Must(t, err)
			_, _ = received.Translate() // Only what it reads matters.
		}
	}
	for _, name := range registry.Variables() {
		read[name] = true
	}
	if want, got := slices.Sorted(maps.Keys(read)), slices.Sorted(slices.Values(variables[:])); !slices.Equal(got, want) {
		t.Errorf("the relay carries %v\nthe hook reads %v", got, want)
	}
}

func TestManagedFolderIsTheStatePackages(t *testing.T) {
	if managedDir != string(state.Managed()) {
		t.Errorf("%s, but %s", managedDir, state.Managed())
	}
	if Socket != state.SocketFile {
		t.Errorf("%s, but %s", Socket, state.SocketFile)
	}
}
