// Package store keeps the server's state in SQLite or PostgreSQL: the audit
// log, approvals, limits, tenants and keys. Both databases run the same SQL,
// apart from the few fragments in a dialect.
//
// Every change goes through [Store.Write], which holds its tenant's lock in the
// database. So what a function reads there is still true when it commits, on
// any number of replicas.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
)

// A function given to [Store.Write] may return these, wrapped or not, without
// undoing what it has written.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
)

// Options says where a store is.
type Options struct {
	// Database is a postgres:// URL, or the path of a SQLite file.
	Database string
	// Key seals the audit log. Without one, a key is made and kept in the database.
	Key string
	// AnchorDir is a folder for a note of the log's length, by which
	// [Store.Verify] notices a database that was put back to an earlier state.
	AnchorDir string
	Log       *slog.Logger
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db      *sql.DB
	dialect dialect
	log     *slog.Logger

	key           []byte
	keyInDatabase bool
	hashers       sync.Pool
	anchor        *anchor

	writes, chores chan *write

	failure atomic.Pointer[error] // of the last commit
	damage  atomic.Pointer[error] // of the first commit that found the file corrupt
	// checkpointDue has the writer make a SQLite checkpoint before its next commit.
	checkpointDue atomic.Bool
	// unprepared is set until the disk has room for what opening needs to write.
	unprepared *Options

	backlog backlog
	diffs   sync.Map // by approval, without replicas
	events  subscribers
	relay   *relay // nil without replicas

	stop    context.CancelFunc
	closing <-chan struct{}
	workers sync.WaitGroup
}

// dialect is all that differs between the two databases.
type dialect struct {
	name     goose.Dialect
	identity string // tells databases apart; holds no password
	skip     string // the other database's migrations
	migrate  []goose.ProviderOption
	param    string // what precedes a parameter's number
	writer   string // sets up the connection that writes
	begin    string
	lock     string // ends a SELECT that locks its rows
	// searchTerms selects the first $6 ids from $2 to $3 that match the full-text
	// query $1, and were made from $4 until $5. scanTerms, if there is one, does
	// the same without the index.
	searchTerms, scanTerms string

	and, or string // operators of that query
	word    string // formats a term of it
	prefix  string // follows a term that is the start of a word
	tidy    string // follows each batch of terms
	// settle, if there is one, does work that a commit would otherwise wait for.
	settle func(context.Context) error
	// shrink frees the space of removed records.
	shrink func(context.Context) error
	// present fails if commits would succeed although the database is gone.
	present func() error
}

// quote returns terms as parts of a full-text query.
func (d dialect) quote(terms ...string) []string {
	quoted := make([]string, len(terms))
	for i, term := range terms {
		quoted[i] = fmt.Sprintf(d.word, term)
	}
	return quoted
}

// IsPostgres reports whether database names a PostgreSQL server.
func IsPostgres(database string) bool {
	return strings.HasPrefix(database, "postgres://") || strings.HasPrefix(database, "postgresql://")
}

// Open opens a database, and creates or upgrades its tables. A SQLite database
// with a key also opens on a full disk: its writes then fail until there is room.
func Open(ctx context.Context, opts Options) (*Store, error) {
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Store{log: opts.Log, writes: make(chan *write), chores: make(chan *write), stop: stop, closing: background.Done()}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.backlog.wake = make(chan struct{}, 1)
	open := s.openSQLite
	if IsPostgres(opts.Database) {
		open = s.openPostgres
	}
	if err := open(opts.Database); err != nil {
		stop()
		return nil, err
	}
	s.key, s.keyInDatabase = []byte(opts.Key), opts.Key == ""
	var err error
	if s.anchor, err = loadAnchor(opts.AnchorDir, s.dialect.identity); err == nil {
		err = s.prepare(ctx, opts)
	}
	if lacksRoom(err) && !s.keyInDatabase {
		s.log.Error("cannot write the database; the disk may be full", "error", err)
		s.unprepared = &opts
		s.failure.Store(&err)
	} else if err != nil {
		stop()
		return nil, errors.Join(fmt.Errorf("%s: %w", s.dialect.identity, err), s.db.Close())
	}
	s.workers.Go(func() { s.commitWrites(background) })
	s.workers.Go(func() { s.keepUp(background) })
	if s.relay != nil {
		s.workers.Go(func() { s.listen(background) })
	}
	return s, nil
}

//go:embed migrations
var migrations embed.FS

func (s *Store) prepare(ctx context.Context, opts Options) error {
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := s.loadKey(ctx, opts.Key); err != nil {
		return err
	}
	if err := s.createLocalTenant(ctx); err != nil {
		return err
	}
	if s.relay == nil {
		s.makeShrinkable(ctx)
	}
	return s.noteUnindexed(ctx)
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	foreign, err := fs.Glob(files, s.dialect.skip)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect.name, s.db, files,
		append(s.dialect.migrate, goose.WithExcludeNames(foreign), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	// UpTo takes the migration lock before it looks at any table.
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	if _, err := provider.UpTo(ctx, known); err != nil {
		return err
	}
	current, err := provider.GetDBVersion(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("a newer Vanzik wrote this database (schema %d; this one knows %d): upgrade Vanzik", current, known)
	}
	return err
}

// Check returns why nothing can be written at present, or nil.
func (s *Store) Check(ctx context.Context) error {
	if s.failure.Load() == nil {
		return errors.Join(s.db.PingContext(ctx), s.dialect.present())
	}
	return s.probe()
}

// Close finishes the writes under way, and closes the database.
func (s *Store) Close() error {
	s.stop()
	s.workers.Wait()
	return errors.Join(s.anchor.save(), s.db.Close())
}
