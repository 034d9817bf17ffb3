package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/vanzik/vanzik/server/internal/pgdriver"
)

// relay carries events between replicas, by LISTEN and NOTIFY.
type relay struct {
	config  *pgconn.Config
	channel string
	origin  string // names this replica
}

// notice is the payload of a NOTIFY.
type notice struct {
	Origin, Tenant, ID string
	Kind               EventKind
}

// The planner cannot know how often terms occur together, or where in the log.
// So the store chooses between these two plans, and each OFFSET 0 keeps the
// planner from turning one into the other.
const (
	postgresPage = ` CROSS JOIN LATERAL (SELECT id FROM audit WHERE id = rowid AND made_at >= $4 AND made_at < $5 OFFSET 0) made`
	postgresScan = `SELECT id FROM (SELECT rowid, terms FROM audit_terms WHERE rowid BETWEEN $2 AND $3 ORDER BY rowid DIRECTION OFFSET 0) near` +
		postgresPage + ` WHERE terms @@ $1::text::tsquery ORDER BY rowid DIRECTION LIMIT $6`
	postgresSearch = `SELECT id FROM (SELECT rowid FROM (
			SELECT rowid FROM audit_terms WHERE terms @@ $1::text::tsquery AND rowid BETWEEN $2 AND $3 OFFSET 0
		) matches ORDER BY rowid DIRECTION OFFSET 0) sorted` + postgresPage + ` ORDER BY rowid DIRECTION LIMIT $6`
)

func (s *Store) openPostgres(url string) error {
	config, err := pgdriver.ParseConfig(url)
	if err != nil {
		return err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = writeTimeout
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	// A replica that freezes or is cut off must not keep a tenant's lock.
	// No one plan suits both rare and common search terms. And every query has
	// an index, which the planner would pass over for terms that it thinks common.
	s.db = pgdriver.Open(config, `SET idle_in_transaction_session_timeout = '5s'; SET plan_cache_mode = force_custom_plan;
		SET enable_seqscan = off; SET jit = off`)
	s.db.SetMaxOpenConns(12)
	s.db.SetMaxIdleConns(12)
	schema := config.RuntimeParams["search_path"]
	s.relay = &relay{config: config, channel: "vanzik_" + digest(schema), origin: rand.Text()}
	s.dialect = dialect{
		name: goose.DialectPostgres, skip: "*.sqlite.sql", migrate: []goose.ProviderOption{goose.WithSessionLocker(locker)},
		identity: fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database),
		param:    "$", begin: "BEGIN ISOLATION LEVEL READ COMMITTED", lock: " FOR UPDATE",
		searchTerms: postgresSearch, scanTerms: postgresScan,
		shrink: func(ctx context.Context) error { return s.reader(ctx).exec("VACUUM audit, audit_terms") },
		and:    " & ", or: " | ", word: `'%s'`, prefix: ":*",
		writer: "RESET plan_cache_mode", present: func() error { return nil },
	}
	if schema != "" {
		s.dialect.identity += "?search_path=" + schema
	}
	return nil
}

// leastCopied is the number of records from which COPY costs less than INSERT.
const leastCopied = 128

// copyRecords writes the transaction's records with COPY. JSON holds nothing that [storable] would change.
func (tx *Tx) copyRecords() error {
	return pgdriver.Copy(tx.ctx, tx.conn, "audit (id, made_at, logged_at, record, mac)", tx.records)
}

// IsMissing reports whether err is PostgreSQL's for a database that was never created.
func IsMissing(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "3D000"
}

// notify queues events for the other replicas, who get them on commit.
func (r *relay) notify(q querier, events []Event) error {
	var payloads []string
	seen := map[notice]bool{}
	for _, e := range events {
		if n := (notice{r.origin, e.Tenant, e.ID, e.Kind}); !seen[n] {
			seen[n] = true
			payloads = append(payloads, encode(n))
		}
	}
	if len(payloads) == 0 {
		return nil
	}
	return q.exec("SELECT pg_notify($1, payload) FROM json_array_elements_text($2::json) AS payload", r.channel, encode(payloads))
}

// listen passes the other replicas' events to subscribers until ctx ends.
func (s *Store) listen(ctx context.Context) {
	for {
		err := s.receive(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
			s.log.Warn("not hearing from other replicas; reconnecting", "error", err)
		}
	}
}

func (s *Store) receive(ctx context.Context) error {
	config := s.relay.config.Copy()
	config.OnNotification = func(_ *pgconn.PgConn, received *pgconn.Notification) {
		var n notice
		if json.Unmarshal([]byte(received.Payload), &n) == nil && n.Origin != s.relay.origin {
			s.Publish(Event{Kind: n.Kind, Tenant: n.Tenant, ID: n.ID})
		}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := conn.Exec(ctx, "LISTEN "+s.relay.channel).Close(); err != nil {
		return err
	}
	s.Publish(Event{Kind: Missed})
	for err == nil {
		err = conn.WaitForNotification(ctx)
	}
	return err
}
