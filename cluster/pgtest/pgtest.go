// Package pgtest gives each test a schema of its own with River's tables, and
// if it likes a database clock that it sets itself.
//
// The server is the one that the environment variable CRONEXPR_TEST_DATABASE_URL
// names. The script cluster/postgres.sh starts a throwaway one and sets it.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// ErrNoServer means that the environment names no server.
var ErrNoServer = errors.New("needs PostgreSQL: set CRONEXPR_TEST_DATABASE_URL, or run under cluster/postgres.sh, which starts a throwaway one")

// River returns a pool on a new schema that has River's tables. It skips the
// test if there is no server, and drops the schema when the test ends.
func River(t *testing.T) *pgxpool.Pool {
	t.Helper()
	return Schema(t, 0)
}

// WithClock is [River] with a database clock that stands at start until the
// test sets it. A running cluster.Scheduler goes by that clock alone, and sees a
// change within a quarter of a second.
func WithClock(t *testing.T, start time.Time) (pool *pgxpool.Pool, setClock func(time.Time)) {
	t.Helper()
	pool = River(t)
	exec := func(sql string, args ...any) {
		t.Helper()
		if _, err := pool.Exec(t.Context(), sql, args...); err != nil {
			t.Fatal(err)
		}
	}
	// These hide PostgreSQL's own functions, which come last in the search path.
	exec(`CREATE TABLE pgtest_clock AS SELECT now() AS at;
		CREATE FUNCTION now() RETURNS timestamptz STABLE LANGUAGE sql AS 'SELECT at FROM pgtest_clock';
		CREATE FUNCTION clock_timestamp() RETURNS timestamptz STABLE LANGUAGE sql AS 'SELECT at FROM pgtest_clock'`)
	setClock = func(now time.Time) {
		t.Helper()
		exec("UPDATE pgtest_clock SET at = $1", now)
	}
	setClock(start)
	return pool, setClock
}

// Schema is [River] with River's migrations only up to a version, as for [Open].
func Schema(t *testing.T, riverVersion int) *pgxpool.Pool {
	t.Helper()
	pool, schema, err := open(t.Context(), riverVersion)
	if errors.Is(err, ErrNoServer) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		pool.Close()
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
		if err == nil {
			_, err = conn.Exec(ctx, "DROP SCHEMA "+schema+" CASCADE")
			err = errors.Join(err, conn.Close(ctx))
		}
		if err != nil {
			t.Logf("the schema %s is left behind: %v", schema, err)
		}
	})
	return pool
}

// Open is for code that has no [testing.T], such as an Example. It makes a schema
// with River's migrations up to a version, which is 0 for all and -1 for none,
// and never drops it. The pool's connections have it as their search path.
func Open(ctx context.Context, riverVersion int) (*pgxpool.Pool, error) {
	pool, _, err := open(ctx, riverVersion)
	return pool, err
}

func open(ctx context.Context, riverVersion int) (pool *pgxpool.Pool, schema string, err error) {
	server := os.Getenv("CRONEXPR_TEST_DATABASE_URL")
	if server == "" {
		return nil, "", ErrNoServer
	}
	// The search path goes in the string, so that a test can hand that to a child process.
	separator := " " // between settings such as host=localhost
	if strings.Contains(server, "://") {
		separator = "?"
		if strings.Contains(server, "?") {
			separator = "&"
		}
	}
	schema = "test_" + strings.ToLower(rand.Text()[:10])
	pool, err = pgxpool.New(ctx, server+separator+"search_path="+schema+",pg_catalog")
	if err != nil {
		return nil, "", err
	}
	_, err = pool.Exec(ctx, "CREATE SCHEMA "+schema)
	if err == nil && riverVersion >= 0 {
		err = migrate(ctx, pool, riverVersion)
	}
	if err != nil {
		pool.Close()
		return nil, "", err
	}
	return pool, schema, nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool, version int) error {
	m, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = m.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: version})
	}
	return err
}

// Wait polls until done returns true, and fails the test after two minutes. That
// is far more than River needs to elect a leader and rescue a job.
func Wait(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}
