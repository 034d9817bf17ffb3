package autostart

import (
	"context"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/state"
)

// revivePatience is how long a hook waits for the server that it started.
const revivePatience = 5 * time.Second

// A hook has its agent's environment, with API keys and whatever a repository
// set. A server that it starts gets only these, and the plugins' variables.
var (
	// keptVariables are as they were when the user started the server.
	keptVariables = []string{
		"PATH", "LANG", "TZ", "TMPDIR", "XDG_CONFIG_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	}
	// sessionVariables lead to the desktop, and can change at each sign-in. Windows needs the last four.
	sessionVariables = []string{
		"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "SystemRoot", "TEMP", "APPDATA", "PATHEXT",
	}
)

// wanted describes the server that is about to start, for [Revive].
func (s Service) wanted() state.Wanted {
	w := state.Wanted{Place: state.Here(), Env: map[string]string{}}
	w.Manual = s.Getenv("VANZIK_DATABASE") != "" || s.Getenv("VANZIK_AUDIT_KEY") != ""
	for _, name := range slices.Concat(keptVariables, registry.Variables()) {
		if value := s.Getenv(name); value != "" {
			w.Env[name] = value
		}
	}
	return w
}

// Revive starts the folder's server from this program, if it was started on
// this host and has gone without `vanzik server stop`. It returns once a server
// that is starting listens. Of many callers at once, one starts it.
func Revive(ctx context.Context, dir state.Dir, home string, getenv func(string) string) error {
	wanted, ok := dir.Wanted()
	// A damaged record names no host. The server's lock still keeps a second one from running.
	elsewhere := wanted.Host != "" && !wanted.SameHost(state.Here())
	if !ok || wanted.Manual || elsewhere || listens(dir) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, revivePatience)
	defer cancel()
	lock := flock.New(dir.Path("start.lock"))
	defer lock.Close()
	first, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !first {
		// Whatever became of the other's attempt would become of this one.
		_, err := lock.TryRLockContext(ctx, 5*time.Millisecond)
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s := Service{OS: runtime.GOOS, Home: home, UID: os.Getuid(), Dir: dir, Program: program}
	s.Getenv = func(name string) string { return wanted.Env[name] }
	if dir.ServerRuns() {
		return s.awaitListening(ctx, nil)
	}
	if _, still := dir.Wanted(); !still {
		return nil
	}
	s.clearTheWay()
	if m, ok := s.registered(); ok && m.start != nil && runAll(ctx, m.resume) == nil {
		return s.awaitListening(ctx, nil)
	}
	ended, err := s.detach(cleanEnvironment(home, wanted, getenv), portFlags(dir)...)
	if err != nil {
		return err
	}
	return s.awaitListening(ctx, ended)
}

// listens reports whether the folder's server is ready. On a full disk it
// cannot record that, and only its socket shows it.
func listens(dir state.Dir) bool {
	if !dir.ServerRuns() {
		return false
	}
	if running, _ := dir.Running(); running.PID != 0 {
		return true
	}
	conn, err := net.DialTimeout("unix", dir.Path(state.SocketFile), time.Second)
	return err == nil && conn.Close() == nil
}

func cleanEnvironment(home string, wanted state.Wanted, getenv func(string) string) []string {
	env := []string{"HOME=" + home, "USERPROFILE=" + home}
	for _, name := range slices.Concat(keptVariables, registry.Variables()) {
		if value := wanted.Env[name]; value != "" {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range sessionVariables {
		if value := getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// portFlags moves the server if another program has taken its port meanwhile.
func portFlags(dir state.Dir) []string {
	config, err := dir.Config()
	if err == nil && config.Port != 0 {
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(config.Port)); err == nil {
			err = listener.Close()
		}
	}
	if err != nil {
		return []string{"--port", "0"}
	}
	return nil
}
