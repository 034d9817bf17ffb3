package setup

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/state"
)

const defaultPort = 8080

// ChoosePort settles the local server's port in config. A port that the user
// asked for must be free; the saved or default one gives way to any free one.
func ChoosePort(dir state.Dir, config *state.Config, asked int) error {
	current := runningPort(dir)
	port := cmp.Or(asked, current, config.Port, defaultPort)
	if port != current {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil && asked != 0 {
			return hint.Wrap(fmt.Errorf("cannot use port %d: %w", port, err), "choose another, or leave --port out")
		} else if err != nil {
			if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
				return err
			}
		}
		port = listener.Addr().(*net.TCPAddr).Port
		listener.Close()
	}
	config.Port, config.URL = port, "http://127.0.0.1:"+strconv.Itoa(port)
	return nil
}

// runningPort returns the port of the folder's server, or 0 when it is not running.
func runningPort(dir state.Dir) int {
	running, _ := dir.Running()
	address, err := url.Parse(running.URL)
	if err != nil || !dir.ServerRuns() {
		return 0
	}
	port, _ := strconv.Atoi(address.Port())
	return port
}

// ensureServer leaves the server as config asks: running from this build of
// the program, on the saved port, or not at all when a team's server is used.
func ensureServer(ctx context.Context, svc autostart.Service, config state.Config) error {
	if config.Remote || config.NoService {
		if err := svc.Unregister(ctx); err != nil {
			return err
		}
	} else if err := svc.Register(ctx); err != nil {
		return hint.Wrap(err, "to do without a service, run `vanzik setup --no-service`")
	}
	running, err := svc.Dir.Running()
	if err != nil {
		return err
	}
	if config.Remote || isOutdated(svc, running, config) {
		if err := svc.Stop(ctx); err != nil || config.Remote {
			return err
		}
	}
	return svc.Start(ctx)
}

// isOutdated reports whether the server runs from another build, or on another port.
func isOutdated(svc autostart.Service, running state.Running, config state.Config) bool {
	return running.Build != state.Build(svc.Program) || runningPort(svc.Dir) != config.Port
}
