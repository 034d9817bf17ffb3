// Package daemon runs the server as a process: its state folder, its socket
// and its shutdown.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/dashboard"
	"github.com/vanzik/vanzik/server/store"
)

const shutdownTime = 10 * time.Second

// Options are the flags of `vanzik server`. Empty paths mean the state folder's files.
type Options struct {
	Dir  state.Dir
	Bind string
	Port int // 0 picks a free one
	// URL is where others reach the server, if not at Bind.
	URL             string
	TLSCert, TLSKey string
	Policy          string
	Database        string
	AuditKey        string
	// Retention overrides the saved one.
	Retention time.Duration
	Getenv    func(string) string
	Log       *slog.Logger
	// Console is where console notifiers print.
	Console io.Writer
}

// Run serves until ctx ends, and then lets the requests under way finish.
func Run(ctx context.Context, opts Options) (err error) {
	go tuneMemory(ctx, opts.Getenv)
	if err := opts.Dir.Create(); err != nil {
		return err
	}
	unlock, err := opts.Dir.LockServer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	at, err := listen(opts)
	if err != nil {
		return err
	}
	defer at.Close()
	srv, err := open(opts, at)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, srv.Close()) }()
	dashboard.Mount(srv)
	defer startNotifiers(srv, at.local, opts)()
	defer hook.Serve(ctx, opts.Dir, srv.Checker(), opts.Log)()

	program, _ := os.Executable()
	if err := opts.Dir.SaveRunning(state.Running{PID: os.Getpid(), URL: at.own, Version: version.Version, Build: state.Build(program)}); err != nil {
		return err
	}
	opts.Log.Info("listening", "url", at.public, "address", at.Addr().String(), "version", version.Version)
	return serve(ctx, at, srv.Handler(), opts.Log)
}

// open makes the server, and any of the state folder's files that it lacks.
func open(opts Options, at *address) (*server.Server, error) {
	files, err := prepare(opts)
	if err != nil {
		return nil, err
	}
	srv, err := server.New(server.Options{
		Store:      store.Options{Database: files.database, Key: files.auditKey, AnchorDir: string(opts.Dir)},
		PolicyFile: files.policy, HookKey: files.hookKey, AdminKey: files.adminKey,
		URL: at.public, Local: at.local, Hosts: at.hosts,
		Observe:   policyfile.Observer(machine.Host(opts.Getenv), opts.Dir),
		Retention: func() time.Duration { return cmp.Or(opts.Retention, savedRetention(opts)) },
		Version:   version.Version, Log: opts.Log,
	})
	switch wrongKey := errors.Is(err, store.ErrWrongKey); {
	case wrongKey && store.IsPostgres(files.database):
		return nil, hint.Wrap(err, "give every replica the same key, with --audit-key-file or VANZIK_AUDIT_KEY")
	case wrongKey:
		return nil, hint.Wrap(err, "put back the key that belongs to it (%s), or move the database away to start a new log", opts.Dir.Path(auditKeyFile))
	case store.IsMissing(err):
		return nil, hint.Wrap(err, "create an empty database of that name, as with `createdb`; Vanzik makes the tables")
	case err == nil && files.auditKey == "":
		opts.Log.Warn("the audit key is kept in the database, so whoever can write there can forge the log; see --audit-key-file")
	}
	return srv, err
}

func savedRetention(opts Options) time.Duration {
	config, err := opts.Dir.Config()
	keep, parseErr := api.ParseDuration(cmp.Or(config.Retention, "0"))
	if err := errors.Join(err, parseErr); err != nil {
		opts.Log.Warn("cannot read the saved retention; keeping all records", "error", err)
	}
	return keep
}

func serve(ctx context.Context, at *address, handler http.Handler, log *slog.Logger) error {
	web := &http.Server{
		// Long polls and event streams end with ctx, so shutdown need not wait for them.
		BaseContext:       func(net.Listener) context.Context { return ctx },
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(at) }()
	select {
	case err := <-failed:
		return fmt.Errorf("cannot serve: %w", err)
	case <-ctx.Done():
	}
	log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if err := web.Shutdown(grace); err != nil {
		log.Warn("closing connections that did not finish", "error", err)
	}
	return web.Close()
}
