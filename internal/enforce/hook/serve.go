package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// Server is the server that hooks are answered from.
type Server interface {
	api.Checker
	api.Recorder
}

// Serve starts to answer relays on the socket in dir, and to pass on what hooks
// decided while the server was away. Only the folder's owner can connect, so no
// key is needed. Without the socket hooks are merely slower.
//
// At most so many workers answer at once, and more relays wait in the socket's
// queue. A worker that accepts and answers by itself saves each call a handover
// between threads.
//
// The function that it returns stops both, and waits for the calls under way.
func Serve(ctx context.Context, dir state.Dir, server Server, workers int, log *slog.Logger) (stop func()) {
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	flushSpoolBriefly(ctx, dir, server)
	running.Go(func() { flushSpoolOften(ctx, dir, server, log) })
	if runtime.GOOS != "windows" {
		if listener, err := listen(dir.Path(relay.Socket)); err != nil {
			log.Warn("hooks will use HTTP, which is slower", "error", err)
		} else {
			context.AfterFunc(ctx, func() { listener.Close() })
			// A call that has arrived is answered even during shutdown.
			calls := context.WithoutCancel(ctx)
			seen := newTwins()
			handle := func(conn net.Conn) { answer(calls, conn, dir, server, seen, log) }
			working := &crew{limit: workers}
			working.hire = func() { running.Go(func() { accept(listener, working, handle, log) }) }
			working.start()
		}
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func accept(listener net.Listener, working *crew, handle func(net.Conn), log *slog.Logger) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			log.Warn("cannot accept a hook", "error", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		working.begin()
		handle(conn)
		if !working.finish() {
			return
		}
	}
}

func listen(path string) (net.Listener, error) {
	// The caller holds the folder's lock, so a socket here is a dead server's.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func answer(ctx context.Context, conn net.Conn, dir state.Dir, server api.Checker, seen *twins, log *slog.Logger) {
	defer conn.Close()
	defer func() {
		if p := recover(); p != nil {
			log.Error("a hook's call failed", "panic", p)
		}
	}()
	_ = conn.SetReadDeadline(time.Now().Add(relay.InputTimeout))
	request := buffers.Get().(*bytes.Buffer)
	request.Reset()
	if !readRequest(conn, request) {
		return
	}
	// A relay that is gone has nobody to tell, and its approvals lapse.
	_, _ = conn.Write(relay.AppendFrame(nil, respond(ctx, request.Bytes(), dir, server, seen)))
	buffers.Put(request)
}

// readRequest reports whether a whole request arrived, within its limit.
func readRequest(conn net.Conn, request *bytes.Buffer) bool {
	const usual, limit = 64 << 10, relay.MaxRelayed + 1
	_, err := request.ReadFrom(io.LimitReader(conn, usual))
	if err == nil && request.Len() == usual {
		// Growing step by step would leave several times its size to the collector.
		request.Grow(limit - usual + bytes.MinRead)
		_, err = request.ReadFrom(io.LimitReader(conn, limit-usual))
	}
	return err == nil && request.Len() < limit
}

// respond returns the reply to a relay. It declines whatever is out of the
// ordinary, since the hook's own process knows how to report that.
func respond(ctx context.Context, request []byte, dir state.Dir, server api.Checker, seen *twins) []byte {
	declined := []byte{relay.Declined}
	header, raw, _ := relay.CutFrame(request)
	fields := strings.Split(string(header), "\x00")
	if len(fields) < 5 || fields[0] != version.Version {
		return declined
	}
	end := slices.Index(fields[3:], "") + 3
	if end < 3 {
		return declined
	}
	cwd, entry, args, environ := fields[1], fields[2:end], fields[3:end], fields[end+1:]
	host := remoteHost(cwd, environ)
	config, ours := dir.Serves(host.Home, state.Managed(), host.Getenv)
	if !ours {
		return declined
	}
	in := &invocation{endpoint: state.Endpoint{Dir: dir, Config: config}}
	if hookargs.Has(args, hookargs.EndedFlag) {
		if x, ok := newExtra(args[0], raw, host, in.endpoint); ok && x.box.isFollowed(x.call) {
			return declined
		}
		return final(agents.Reply{})
	}
	var err error
	if in.agent, in.mode, err = hookargs.ParseArgs(args); err != nil {
		return declined
	}
	decide := func() []byte { return in.relayed(ctx, raw, host, server) }
	reply, shared := seen.once(strings.Join(entry, " "), append([]string{in.agent.Info().ID, cwd}, environ...), raw, decide)
	if shared && reply[0] != relay.Final {
		return decide() // Each hook needs a claim of its own on an approval.
	}
	return reply
}

// relayed decides a call, and returns the reply to its relay.
func (in *invocation) relayed(ctx context.Context, raw []byte, host agents.Host, server api.Checker) []byte {
	declined := []byte{relay.Declined}
	if in.translate(raw, host) != nil {
		return declined
	}
	reply, held, err := in.begin(ctx, server)
	if err != nil {
		return declined
	}
	if held != nil {
		body, _ := json.Marshal(held) // Plain strings always encode.
		return append([]byte{relay.Held}, body...)
	}
	return final(reply)
}

func final(reply agents.Reply) []byte {
	return append(relay.AppendFrame([]byte{relay.Final, byte(reply.Exit)}, reply.Stdout), reply.Stderr...) //nolint:gosec // An exit status.
}

// remoteHost is the machine as the relay's process sees it.
func remoteHost(cwd string, environ []string) agents.Host {
	getenv := func(name string) string {
		for _, variable := range environ {
			if key, value, _ := strings.Cut(variable, "="); key == name {
				return value
			}
		}
		return ""
	}
	return agents.Host{OS: runtime.GOOS, Home: getenv("HOME"), Dir: cwd, Getenv: getenv}
}
