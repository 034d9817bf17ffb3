package pgdriver_test

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/internal/pgdriver"
)

// open returns a pool of one connection, to a schema with the table t.
func open(t *testing.T) (db *sql.DB, url string) {
	t.Parallel()
	url = testdb.Postgres(t)
	testdb.Exec(t, url, "CREATE TABLE t (n BIGINT, s TEXT)")
	config, err := pgdriver.ParseConfig(url + "&default_query_exec_mode=exec&statement_cache_capacity=0")
	testkit.Must(t, err)
	db = pgdriver.Open(config, "SET jit = off; SET enable_seqscan = off")
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db, url
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	db, _ := open(t)
	const query = "SELECT $1::bigint, $2::text, $3::boolean, $4::int"
	prepared, err := db.Prepare(query)
	testkit.Must(t, err)
	defer prepared.Close()
	for _, want := range [][]any{
		{int64(math.MinInt64), "", true, int64(0)},
		{int64(math.MaxInt64), "'; \\ \"é漢\"\r\n$2", false, int64(-1)},
		{nil, nil, nil, nil},
	} {
		for _, row := range []func() *sql.Row{
			func() *sql.Row { return db.QueryRow(query, want...) },
			func() *sql.Row { return prepared.QueryRow(want...) },
		} {
			got := make([]any, 4)
			testkit.Must(t, row().Scan(&got[0], &got[1], &got[2], &got[3]))
			if !slices.Equal(got, want) {
				t.Errorf("got %#v, want %#v", got, want)
			}
		}
	}
	if _, err := db.Exec("SELECT $1::text", []byte("a")); err == nil {
		t.Error("bytes were taken for text")
	}
}

func TestCopiedRowsAreWhatAnotherDriverReads(t *testing.T) {
	db, url := open(t)
	conn, err := db.Conn(t.Context())
	testkit.Must(t, err)
	defer conn.Close()
	want := [][]any{{int64(-5), ""}, {int64(1 << 40), "a\t\\N\n\\.\né"}}
	testkit.Must(t, pgdriver.Copy(t.Context(), conn, "t", want))
	other := testdb.Open(t, url)
	defer other.Close()
	for _, row := range want {
		var text string
		testkit.Must(t, other.QueryRow("SELECT s FROM t WHERE n = $1", row[0]).Scan(&text))
		if text != row[1] {
			t.Errorf("got %q, want %q", text, row[1])
		}
	}
}

func TestFailedTransactionDoesNotCommit(t *testing.T) {
	db, _ := open(t)
	tx, err := db.Begin()
	testkit.Must(t, err)
	_, err = tx.Exec("INSERT INTO t VALUES ($1, 'a')", 1)
	testkit.Must(t, err)
	if _, err := tx.Exec("SELECT 1/0"); err == nil || tx.Commit() == nil {
		t.Error("a failure went unreported")
	}
	if err := db.QueryRow("SELECT n FROM t").Scan(new(int)); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("got %v", err)
	}
}

func TestCommitThatWaitsEndsWithItsContext(t *testing.T) {
	db, url := open(t)
	testdb.Exec(t, url, "ALTER TABLE t ADD UNIQUE (n) INITIALLY DEFERRED")
	other := testdb.Open(t, url)
	defer other.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rival, err := other.Begin()
	testkit.Must(t, err)
	defer func() { testkit.Must(t, rival.Rollback()) }()
	tx, err := db.BeginTx(ctx, nil)
	testkit.Must(t, err)
	for _, each := range []*sql.Tx{rival, tx} {
		_, err = each.Exec("INSERT INTO t VALUES (1, 'a')")
		testkit.Must(t, err)
	}
	var process int
	testkit.Must(t, tx.QueryRow("SELECT pg_backend_pid()").Scan(&process))

	ended := make(chan error, 1)
	go func() { ended <- tx.Commit() }()
	testkit.Eventually(t, "the commit waits for its rival", func() (waits bool) {
		testkit.Must(t, other.QueryRow("SELECT cardinality(pg_blocking_pids($1)) > 0", process).Scan(&waits))
		return waits
	})
	cancel()
	testkit.Eventually(t, "the commit gives up", func() bool { return len(ended) > 0 })
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPoolReplacesBrokenConnections(t *testing.T) {
	db, url := open(t)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := db.ExecContext(ctx, "SELECT pg_sleep(60)"); !errors.Is(err, context.DeadlineExceeded) && !os.IsTimeout(err) {
		t.Errorf("a slow query gave %v", err)
	}

	var process string
	testkit.Must(t, db.QueryRow("SELECT pg_backend_pid()").Scan(&process))
	testdb.Exec(t, url, "SELECT pg_terminate_backend("+process+", 60000)")
	time.Sleep(1100 * time.Millisecond) // Only a connection that has rested is tested.
	var jit string
	testkit.Must(t, db.QueryRow("SHOW jit").Scan(&jit))
	if jit != "off" {
		t.Errorf("the new connection was not set up: jit is %s", jit)
	}
}
