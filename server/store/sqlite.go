package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/pressly/goose/v3"
)

// In WAL mode with synchronous=NORMAL, a commit survives the death of the
// process without waiting for the disk. Only checkpoints wait for it, and
// [Store.settleSQLite] makes them long before SQLite would by itself.
const sqlitePragmas = `
	PRAGMA busy_timeout = 3000;
	PRAGMA journal_mode = WAL;
	PRAGMA synchronous = NORMAL;
	PRAGMA cache_size = -1000;
	PRAGMA wal_autocheckpoint = 32000;
	PRAGMA journal_size_limit = 100000000;`

func (s *Store) openSQLite(path string) error {
	if scheme, _, ok := strings.Cut(path, "://"); ok {
		return fmt.Errorf("unknown kind of database %q: give a postgres:// URL, or the path of a SQLite file", scheme)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// SQLite would make the file readable by everyone.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "mode=rw"}
	if runtime.GOOS != "windows" { // The write-ahead log gets the database's mode.
		name.RawQuery += "&modeof=" + strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	}
	s.db, err = driver.Open(name.String(), func(conn *sqlite3.Conn) error {
		return cmp.Or(fts5.Register(conn), conn.Exec(sqlitePragmas))
	})
	if err != nil {
		return err
	}
	opened, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Each connection has a page cache of its own, so there are few, and idle ones go.
	s.db.SetMaxOpenConns(4)
	s.db.SetMaxIdleConns(3)
	s.db.SetConnMaxIdleTime(30 * time.Second)
	s.dialect = dialect{
		name: goose.DialectSQLite3, identity: path, skip: "*.postgres.sql",
		param: "?", begin: "BEGIN IMMEDIATE", settle: s.settleSQLite,
		searchTerms: `SELECT id FROM audit_terms CROSS JOIN audit WHERE id = audit_terms.rowid AND audit_terms MATCH $1
			AND audit_terms.rowid BETWEEN $2 AND $3 AND made_at >= $4 AND made_at < $5 ORDER BY audit_terms.rowid DIRECTION LIMIT $6`,
		shrink: s.shrinkSQLite, and: " AND ", or: " OR ", word: `"%s"`, prefix: "*",
		tidy:   "INSERT INTO audit_terms (audit_terms, rank) VALUES ('merge', 16)",
		writer: "PRAGMA temp_store = MEMORY", // for the journals of single statements
		present: func() error {
			now, err := os.Stat(path)
			if _, walErr := os.Stat(path + "-wal"); err != nil || walErr != nil || !os.SameFile(now, opened) {
				return fmt.Errorf("the database %s was removed or replaced: restart the server", path)
			}
			return nil
		},
	}
	return nil
}

const checkpoint = "PRAGMA wal_checkpoint(PASSIVE)"

// longLog is the number of pages from which the write-ahead log is made to start over.
const longLog = 12000

// settleSQLite gets the write-ahead log onto the disk, beside the commits.
//
// That log starts over only after a checkpoint that no commit has overtaken. If
// the load never pauses, only the writer can make such a one, and checks wait for it.
func (s *Store) settleSQLite(ctx context.Context) error {
	type progress struct{ busy, pages, moved int }
	q := s.reader(ctx)
	log, err := one(q, func(p *progress) []any { return []any{&p.busy, &p.pages, &p.moved} }, checkpoint)
	if err == nil && log.pages >= longLog {
		err = q.exec(checkpoint) // This leaves the writer little to move.
		s.checkpointDue.Store(true)
	}
	// The first write after a checkpoint waits for the disk too, so it is not left to a check.
	return errors.Join(err, s.probe())
}
