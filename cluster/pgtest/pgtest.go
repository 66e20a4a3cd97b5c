// Package pgtest gives this repository's tests and benchmark the throwaway
// PostgreSQL of cluster/postgres.sh. It is outside internal/ only so that the
// interop module can share it, and may change in any release.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// ErrNoServer means that the program was not started by the script.
var ErrNoServer = errors.New("needs PostgreSQL: run it under cluster/postgres.sh or cluster/test.sh, which start a throwaway one")

// Open makes a schema with River's migrations up to a version, which is 0 for
// all and -1 for none. The pool's connections have it as their search path.
func Open(ctx context.Context, riverVersion int) (*pgxpool.Pool, error) {
	url := os.Getenv("CRONEXPR_TEST_DATABASE_URL")
	if url == "" {
		return nil, ErrNoServer
	}
	schema := "test_" + strings.ToLower(rand.Text()[:10])
	pool, err := pgxpool.New(ctx, url+"&search_path="+schema)
	if err != nil {
		return nil, err
	}
	if _, err = pool.Exec(ctx, "CREATE SCHEMA "+schema); err == nil && riverVersion >= 0 {
		var m *rivermigrate.Migrator[pgx.Tx]
		if m, err = rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)}); err == nil {
			_, err = m.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion})
		}
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// Schema is [Open] for a test, which it skips if there is no server.
func Schema(t *testing.T, riverVersion int) *pgxpool.Pool {
	t.Helper()
	pool, err := Open(t.Context(), riverVersion)
	if errors.Is(err, ErrNoServer) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

// River returns a pool on a new schema that has River's tables.
func River(t *testing.T) *pgxpool.Pool {
	t.Helper()
	return Schema(t, 0)
}

// Crash stops the server with no checkpoint and no goodbye to its clients,
// calls outage, and starts the server again. No other test may be running.
func Crash(outage func()) (err error) {
	control := func(args ...string) error {
		if out, err := exec.Command(os.Getenv("CRONEXPR_TEST_PG_CTL"), args...).CombinedOutput(); err != nil {
			return fmt.Errorf("pg_ctl %s: %w\n%s", args[0], err, out)
		}
		return nil
	}
	if err := control("stop", "--mode=immediate"); err != nil {
		return err
	}
	defer func() { err = control("start") }()
	outage()
	return nil
}

// Wait polls until done returns true. Its deadline is far beyond what River
// needs to elect a leader and rescue a job, even on a busy machine.
func Wait(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}
