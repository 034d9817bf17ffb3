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
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/local/teamlink"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/dashboard"
	"github.com/vanzik/vanzik/server/people"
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
	// OIDC is the provider that people sign in through, if it has an issuer.
	OIDC people.Provider
	// Retention overrides the saved one.
	Retention time.Duration
	Getenv    func(string) string
	Log       *slog.Logger
	// Console is where console notifiers print.
	Console io.Writer
}

// Run serves until ctx ends, and then lets the requests under way finish.
func Run(ctx context.Context, opts Options) (err error) {
	if err := opts.Dir.Create(); err != nil {
		return err
	}
	lock, err := opts.Dir.LockServer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	// While the lock is held, others take the recorded process for this one.
	_ = opts.Dir.ForgetRunning()
	worked := tuneMemory(opts.Getenv)
	for restarted := false; ; restarted = true {
		at, err := listen(opts)
		if err != nil {
			return err
		}
		err = runOnce(ctx, opts, at, lock, worked)
		at.Close()
		if lock.Lost() {
			// This is no failure, or a service manager would start the server again.
			opts.Log.Warn("stopped", "reason", errFolderGone, "folder", opts.Dir)
			return nil
		}
		if !store.IsDamaged(err) || restarted && !at.served {
			return err
		}
		if err := setAside(opts, at, err); err != nil {
			return err
		}
		opts.Port = at.Addr().(*net.TCPAddr).Port
	}
}

// runOnce serves from one opening of the database.
func runOnce(ctx context.Context, opts Options, at *address, lock state.ServerLock, worked func()) (err error) {
	link := openLink(opts, at)
	srv, err := open(opts, at, link)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, srv.Close()) }()
	if link != nil {
		unlink, err := link.Start(srv.Store())
		if err != nil {
			return err
		}
		defer unlink()
	}
	defer mountTeam(srv, opts, at)()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	room := newBudget(descriptorLimit())
	dashboard.Mount(srv)
	if at.local {
		dashboard.MountOwnRules(srv, newOwnRules(opts))
	}
	defer keepSnapshots(ctx, srv, at.local, opts)()
	worked()
	defer srv.Store().Subscribe(func(store.Event) { worked() })()
	defer startNotifiers(srv, at.local, opts)()
	// Whoever sees the record or the socket takes the server for started, and may read its log at once.
	opts.Log.Info("listening", "url", at.public, "address", at.Addr().String(), "version", version.Version)
	if err := opts.Dir.SaveRunning(describe(at)); err != nil {
		opts.Log.Warn("cannot record where the server listens", "error", err)
	}
	defer hook.Serve(ctx, opts.Dir, srv.Checker(), room.hooks, opts.Log)()

	go every(ctx, watchEvery, func() {
		// A team's server goes on denying from its policy, and says why in its log.
		if lock.Lost() || isPersonal(opts, at) && srv.Store().Damage() != nil {
			stop()
		}
	})
	if at.local {
		entries := newEntryWatch(opts)
		go every(ctx, watchEvery, func() { entries.look(ctx) })
	}
	at.served = true
	if err := serve(ctx, at, srv.Handler(), room, worked, opts.Log); err != nil || !isPersonal(opts, at) {
		return err
	}
	return srv.Store().Damage()
}

// describe returns the record by which other commands find this process.
func describe(at *address) state.Running {
	program, _ := os.Executable()
	r := state.Running{PID: os.Getpid(), URL: at.own, Version: version.Version, Build: state.Build(program), Place: state.Here()}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" {
			r.Variables = append(r.Variables, name)
		}
	}
	return r
}

// open makes the server, and any of the state folder's files that it lacks.
func open(opts Options, at *address, link *teamlink.Link) (*server.Server, error) {
	files, err := prepare(opts)
	if err != nil {
		return nil, err
	}
	var team server.Team
	if link != nil {
		team = link
	}
	srv, err := server.New(server.Options{
		Store:      store.Options{Database: files.database, Key: files.auditKey, AnchorDir: string(opts.Dir)},
		PolicyFile: files.policy, LastGoodPolicy: opts.Dir.LastGoodPolicy(files.policy),
		HookKey: files.hookKey, AdminKey: files.adminKey,
		URL: at.public, Local: at.local, Hosts: at.hosts, Team: team,
		Observe:   policyfile.Observer(machine.Host(opts.Getenv), opts.Dir),
		InForce:   inForce(opts),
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

func serve(ctx context.Context, at *address, handler http.Handler, room *budget, worked func(), log *slog.Logger) error {
	web := &http.Server{
		// Long polls and event streams end with ctx, so shutdown need not wait for them.
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler:     room.shed(handler),
		ConnState: func(conn net.Conn, state http.ConnState) {
			room.count(conn, state)
			worked()
		},
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(at.accepting(room)) }()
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
