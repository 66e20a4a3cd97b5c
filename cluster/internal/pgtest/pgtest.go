// Package pgtest gives tests the PostgreSQL server that test.sh started.
package pgtest

import (
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Schema makes an empty schema, and returns a pool whose connections have it as
// their search path. It skips the test if there is no server.
func Schema(t *testing.T) *pgxpool.Pool {
	t.Helper()
	url := os.Getenv("CRONEXPR_TEST_DATABASE_URL")
	if url == "" {
		t.Skip("needs PostgreSQL: run cluster/test.sh, which starts a throwaway one")
	}
	schema := "test_" + strings.ToLower(rand.Text()[:10])
	pool, err := pgxpool.New(t.Context(), url+"&search_path="+schema)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	if _, err := pool.Exec(t.Context(), "CREATE SCHEMA "+schema); err != nil {
		t.Fatal(err)
	}
	return pool
}

// Crash stops the server with no checkpoint and no goodbye to its clients,
// calls outage, and starts the server again. The test must not be parallel.
func Crash(t *testing.T, outage func()) {
	t.Helper()
	control := func(args ...string) {
		if out, err := exec.Command(os.Getenv("CRONEXPR_TEST_PG_CTL"), args...).CombinedOutput(); err != nil {
			t.Fatalf("pg_ctl %s: %v\n%s", args[0], err, out)
		}
	}
	control("stop", "--mode=immediate")
	defer control("start")
	outage()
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
