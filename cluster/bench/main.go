//go:build unix

// Bench measures package cluster on real PostgreSQL, with each replica in a
// process of its own. It fails if a fire time is lost or doubled.
//
//	cluster/postgres.sh go -C cluster run ./bench [-due N] [-stored N] [-lone N] [burst] [added] [idle] [faults]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

type sizes struct{ due, stored, lone int }

// A trial has a schema, and replicas on it.
type trial struct {
	sizes
	out       io.Writer
	pool      *pgxpool.Pool
	scheduler *cluster.Scheduler // not running
	dir       string
	replicas  []*replica
}

var trials = map[string]func(*trial, context.Context) error{"burst": (*trial).burst, "added": (*trial).added, "idle": (*trial).idle, "faults": (*trial).faults}

func run(ctx context.Context, name string, n sizes, out io.Writer) (err error) {
	if trials[name] == nil {
		return fmt.Errorf("no trial is called %q: there are burst, added, idle and faults", name)
	}
	t := &trial{sizes: n, out: out}
	t.pool, err = pgtest.Open(ctx, 0)
	if err != nil {
		return err
	}
	defer t.pool.Close()
	t.dir, err = os.MkdirTemp("", "cronexpr-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	defer t.killAll()
	t.scheduler, err = cluster.New(t.pool, cluster.Config{})
	if err != nil {
		return err
	}
	var settings string
	err = t.pool.QueryRow(ctx, `SELECT string_agg(name || '=' || current_setting(name), ', ' ORDER BY name) FROM pg_settings
		WHERE name IN ('server_version', 'fsync', 'synchronous_commit', 'full_page_writes', 'shared_buffers')`).Scan(&settings)
	if err != nil {
		return err
	}
	t.printf("== %s (%s)", name, settings)
	if err := t.scheduler.Migrate(ctx); err != nil {
		return err
	}
	return trials[name](t, ctx)
}

func (t *trial) printf(format string, args ...any) { fmt.Fprintf(t.out, format+"\n", args...) }

func main() {
	serveIfReplica()
	var n sizes
	flag.IntVar(&n.due, "due", 100_000, "schedules that are due at once")
	flag.IntVar(&n.stored, "stored", 1_000_000, "schedules in the table of the idle trial")
	flag.IntVar(&n.lone, "lone", 300, "lone fire times to time")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"burst", "added", "idle", "faults"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, name := range names {
		if err := run(ctx, name, n, os.Stdout); err != nil {
			log.Fatal(err)
		}
	}
}
