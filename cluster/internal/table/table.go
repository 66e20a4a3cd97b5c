// Package table is all the SQL of package cluster. It knows nothing of triggers.
package table

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed queries.sql
var queries string

const (
	// Silence is how long a replica may hold rows and say nothing, beyond the
	// time that its transaction allows for the program's hooks.
	Silence = 5 * time.Second

	// label marks this package's own transactions, the only ones that it ends.
	label = "cronexpr cluster transaction"
)

// A Table is the schedules in one schema.
type Table struct {
	pool   *pgxpool.Pool
	db     database          // the pool, or one of its connections
	prefix string            // the quoted schema and a dot, or nothing
	sql    map[string]string // queries.sql, by name
}

type database interface {
	BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// New does not use the database. An empty schema means the search path.
func New(pool *pgxpool.Pool, schema string) *Table {
	t := &Table{pool: pool, db: pool, sql: map[string]string{}}
	if schema != "" {
		t.prefix = pgx.Identifier{schema}.Sanitize() + "."
	}
	of := func(row string, columns []string) string { return row + strings.Join(columns, ", "+row) }
	text := strings.NewReplacer("$schema.", t.prefix,
		"$columns", of("", columns), "$s.columns", of("s.", columns), "$excluded.columns", of("excluded.", columns),
		"$progress", of("", progressColumns), "$n.progress", of("n.", progressColumns)).Replace(queries)
	for _, section := range strings.Split(text, "-- name: ")[1:] {
		name := strings.Fields(section)[0]
		t.sql[name] = "-- " + section
	}
	return t
}

// Hold returns the table on one connection, until release is called. It waits
// for timeout, and up to a minute more if the program is using all of the pool.
func (t *Table) Hold(ctx context.Context, timeout time.Duration) (held *Table, release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Minute)
	defer cancel()
	timer := time.AfterFunc(timeout, func() {
		if stat := t.pool.Stat(); stat.AcquiredConns() < stat.MaxConns() {
			cancel()
		}
	})
	defer timer.Stop()
	conn, err := t.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("getting a connection: %w", err)
	}
	return &Table{t.pool, conn, t.prefix, t.sql}, conn.Release, nil
}

// A Tx is a transaction on a Table.
type Tx struct {
	pgx.Tx
	table *Table
}

// In returns the caller's own transaction as a Tx.
func (t *Table) In(tx pgx.Tx) Tx { return Tx{tx, t} }

// Tx calls f in a transaction, which the server ends if it is left idle for
// longer than idle and [Silence] together.
func (t *Table) Tx(ctx context.Context, idle time.Duration, f func(Tx) error) error {
	// At a stricter isolation level, losing a race would be an error. And the
	// planner must take the indexes even when its statistics predate a large Put.
	begin := fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL application_name = '%s'; SET LOCAL idle_in_transaction_session_timeout = %d;
		SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off`,
		label, (idle + Silence).Milliseconds())
	return pgx.BeginTxFunc(ctx, t.db, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error { return f(t.In(tx)) })
}

// EvictFrozen ends the transactions of replicas that stopped in mid-statement.
func (t *Table) EvictFrozen(ctx context.Context) error {
	_, err := t.db.Exec(ctx, t.sql["evict"], label, Silence)
	return err
}

// Class returns the class of err's SQLSTATE, or "" if it is not the server's.
func Class(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && len(e.Code) == 5 {
		return e.Code[:2]
	}
	return ""
}
