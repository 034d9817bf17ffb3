// Package pgdriver offers pgx's PostgreSQL connection to database/sql, for
// integers, booleans and text.
//
// pgx's own driver brings codecs for all of PostgreSQL's types. They would be a
// tenth of the program, and over a quarter of the interface tables that Go's
// runtime indexes whenever the hook starts.
package pgdriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// pingAfter is how long a connection may lie idle before it is tested.
	pingAfter = time.Second
	// closeTimeout bounds the farewell to a server that may not be listening.
	closeTimeout = 5 * time.Second
)

// ParseConfig reads a postgres:// URL. It ignores the options of pgx's own driver.
func ParseConfig(url string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	for _, option := range []string{"statement_cache_capacity", "description_cache_capacity", "default_query_exec_mode"} {
		delete(config.RuntimeParams, option)
	}
	return config, nil
}

// Open returns a pool of connections, each of which begins with the statements in setup.
func Open(config *pgconn.Config, setup string) *sql.DB {
	return sql.OpenDB(connector{config, setup})
}

type connector struct {
	config *pgconn.Config
	setup  string
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, c.config.Copy())
	if err != nil {
		return nil, err
	}
	if err := pg.Exec(ctx, c.setup).Close(); err != nil {
		return nil, errors.Join(err, pg.Close(ctx))
	}
	return &conn{pg: pg, usedAt: time.Now()}, nil
}

func (c connector) Driver() driver.Driver { return c }

func (c connector) Open(string) (driver.Conn, error) { return c.Connect(context.Background()) }

type conn struct {
	pg         *pgconn.PgConn
	usedAt     time.Time
	statements int // how many were prepared, to name the next
}

// retryable has database/sql try another connection if nothing was sent on this one.
func retryable(err error) error {
	if pgconn.SafeToRetry(err) && !pgconn.Timeout(err) {
		return driver.ErrBadConn
	}
	return err
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 { // Only such a query can hold several statements.
		return driver.ResultNoRows, retryable(c.pg.Exec(ctx, query).Close())
	}
	return affected(c.pg.ExecParams(ctx, query, encode(args), nil, nil, nil))
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return readRows(c.pg.ExecParams(ctx, query, encode(args), nil, nil, nil))
}

func affected(reader *pgconn.ResultReader) (driver.Result, error) {
	tag, err := reader.Close()
	return driver.RowsAffected(tag.RowsAffected()), retryable(err)
}

func (c *conn) Ping(ctx context.Context) error {
	if c.pg.Ping(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

// ResetSession keeps a connection that is broken, or inside a transaction, from being used again.
func (c *conn) ResetSession(ctx context.Context) error {
	const idle = 'I'
	if c.pg.IsClosed() || c.pg.TxStatus() != idle {
		return driver.ErrBadConn
	}
	rested := time.Since(c.usedAt)
	c.usedAt = time.Now()
	if rested > pingAfter {
		return c.Ping(ctx)
	}
	return nil
}

func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return c.pg.Close(ctx)
}

func (c *conn) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options != (driver.TxOptions{}) {
		return nil, errors.ErrUnsupported
	}
	return transaction{ctx, c.pg}, retryable(c.pg.Exec(ctx, "BEGIN").Close())
}

// transaction ends under the context that it began with. If that forestalls
// the rollback, [conn.ResetSession] keeps the connection from being used again.
type transaction struct {
	ctx context.Context
	pg  *pgconn.PgConn
}

func (t transaction) Commit() error {
	results, err := t.pg.Exec(t.ctx, "COMMIT").ReadAll()
	if err == nil && results[0].CommandTag.String() == "ROLLBACK" {
		return errors.New("the transaction had failed, and was rolled back")
	}
	return err
}

func (t transaction) Rollback() error { return t.pg.Exec(t.ctx, "ROLLBACK").Close() }

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	c.statements++
	described, err := c.pg.Prepare(ctx, "s"+strconv.Itoa(c.statements), query, nil)
	return statement{c.pg, described}, retryable(err)
}

type statement struct {
	pg        *pgconn.PgConn
	described *pgconn.StatementDescription
}

func (s statement) NumInput() int { return len(s.described.ParamOIDs) }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return affected(s.pg.ExecPrepared(ctx, s.described.Name, encode(args), nil, nil))
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return readRows(s.pg.ExecPrepared(ctx, s.described.Name, encode(args), nil, nil))
}

// database/sql calls neither Exec nor Query of a statement that takes a context.

func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }

func (s statement) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return s.pg.Deallocate(ctx, s.described.Name)
}
