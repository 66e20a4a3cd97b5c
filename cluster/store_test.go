package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

func online(t *testing.T, pool *pgxpool.Pool, config *river.Config) *Scheduler {
	t.Helper()
	s, err := New(pool, Config{River: config, OnError: func(_ string, err error) { t.Error(err) }})
	must(t, err)
	return s
}

func column[T any](t *testing.T, pool *pgxpool.Pool, query string) []T {
	t.Helper()
	rows, err := pool.Query(t.Context(), query)
	must(t, err)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	must(t, err)
	return values
}

func updateOne(t *testing.T, pool *pgxpool.Pool, query string) {
	t.Helper()
	tag, err := pool.Exec(t.Context(), query)
	must(t, err)
	if tag.RowsAffected() != 1 {
		t.Fatalf("%s: %v", query, tag)
	}
}

// enqueued returns the tick of each job, in order.
func enqueued(t *testing.T, pool *pgxpool.Pool) []time.Time {
	t.Helper()
	return column[time.Time](t, pool, "SELECT (args->>'cron_at')::timestamptz FROM river_job WHERE args ? 'cron_at' ORDER BY 1")
}

func wantEnqueued(t *testing.T, pool *pgxpool.Pool, want ...time.Time) {
	t.Helper()
	if got := enqueued(t, pool); !slices.EqualFunc(got, want, time.Time.Equal) {
		t.Fatalf("jobs are for %v\nwant %v", got, want)
	}
}

var someTick = Tick{"report", jan(1, 9, 0, 0)}

// Replicas of two releases run side by side in a deployment. If either this
// package or River changed a key, they would each enqueue a job.
func TestKeysAreAStoredFormat(t *testing.T) {
	c := offline(t, Config{}).checker
	schedule := func(text string) record {
		k, err := ticksOf(parse(t, text))
		must(t, err)
		return record{"report", k.series.String(), time.Now()}
	}
	for want, args := range map[string]river.JobArgs{
		`{"cron_at":"2000-01-01T09:00:00Z","cron_name":"report"}`:                           report{someTick, "note"},
		`{"cron_name":"report","cron_schedule":"CRON_TZ=Europe/Paris 0 9 * * *"}`:           schedule("CRON_TZ=Europe/Paris 0 9 * * *"),
		`{"cron_name":"report","cron_schedule":"@every 1h30m0s from 2026-01-01T00:00:00Z"}`: schedule("@every 90m from 2026-01-01T01:00:00+01:00"),
	} {
		key, err := c.key(args)
		must(t, err)
		if [sha256.Size]byte(key) != sha256.Sum256([]byte("&args="+want)) {
			t.Errorf("the key of %+v is not made from %s", args, want)
		}
	}
}

func TestUniqueInEveryState(t *testing.T) {
	t.Parallel()
	pool := pgtest.River(t)
	s := online(t, pool, nil)
	must(t, s.store.insert(t.Context(), report{Tick: someTick}))
	for _, state := range rivertype.JobStates() {
		updateOne(t, pool, fmt.Sprintf(`UPDATE river_job SET state = '%s',
			finalized_at = CASE WHEN '%[1]s' IN ('cancelled', 'completed', 'discarded') THEN now() END`, state))
		must(t, s.store.insert(t.Context(), report{Tick: someTick}))
		if n := len(enqueued(t, pool)); n != 1 {
			t.Fatalf("%d jobs after one was %s", n, state)
		}
	}
}

type urgent struct{ Tick }

func (urgent) Kind() string { return "urgent" }

func (urgent) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "fast", MaxAttempts: 3, UniqueOpts: river.UniqueOpts{ByQueue: true}}
}

func TestUniqueOnNameAndInstantAlone(t *testing.T) {
	t.Parallel()
	pool := pgtest.River(t)
	s := online(t, pool, nil)
	for _, args := range []river.JobArgs{
		urgent{someTick},
		report{someTick, "another kind, queue and payload"},
		urgent{Tick{"other", someTick.At}},
		report{Tick: Tick{"report", someTick.At.Add(time.Millisecond)}},
	} {
		must(t, s.store.insert(t.Context(), args))
	}
	got := column[string](t, pool, "SELECT concat_ws(' ', args->>'cron_name', queue, max_attempts) FROM river_job ORDER BY id")
	if want := []string{"report fast 3", "other fast 3", "report default 25"}; !slices.Equal(got, want) {
		t.Errorf("got jobs %q, want %q", got, want)
	}
}

func TestRiverSchemaIsUsed(t *testing.T) {
	t.Parallel()
	pool := pgtest.River(t)
	s := online(t, pgtest.Schema(t, -1), &river.Config{Schema: column[string](t, pool, "SELECT current_schema()")[0]})
	must(t, s.Add(reportJob(t, secondly)))
	start(t, s)
	pgtest.Wait(t, "a job", func() bool { return len(enqueued(t, pool)) > 0 })
}

// A replica that keeps its connection and says no more is, to the server, a
// machine that lost power.
func TestReplicaThatVanishesBeforeCommitBlocksNoOther(t *testing.T) {
	t.Parallel()
	pool := pgtest.River(t)
	inserted, release, result := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	vanished := online(t, pool, &river.Config{Middleware: afterInsert(func(*rivertype.JobInsertResult) {
		close(inserted)
		<-release
	})})
	go func() { result <- vanished.store.insert(t.Context(), report{someTick, "vanished"}) }()
	<-inserted
	other := online(t, pool, nil)
	defer func() {
		close(release)
		if <-result == nil {
			t.Error("the vanished replica's insert was committed")
		}
	}()
	pgtest.Wait(t, "the other's insert", func() bool { return other.store.insert(t.Context(), report{someTick, "other"}) == nil })
	if got := column[string](t, pool, "SELECT args->>'note' FROM river_job"); !slices.Equal(got, []string{"other"}) {
		t.Errorf("got the jobs of %q", got)
	}
}

func afterInsert(f func(*rivertype.JobInsertResult)) []rivertype.Middleware {
	return []rivertype.Middleware{river.JobInsertMiddlewareFunc(func(ctx context.Context, _ []*rivertype.JobInsertParams,
		insert func(context.Context) ([]*rivertype.JobInsertResult, error),
	) ([]*rivertype.JobInsertResult, error) {
		results, err := insert(ctx)
		for _, result := range results {
			f(result)
		}
		return results, err
	})}
}

func TestCatchUpOutlivesTheCleaner(t *testing.T) {
	t.Parallel()
	pool := pgtest.River(t)
	const week = 7 * 24 * time.Hour
	due := time.Now().Add(-time.Hour).Truncate(time.Second)
	job := reportJob(t, "-")
	job.Trigger = runner.FixedRate(week).From(due.Add(-10 * week))

	// visit is the short life of a replica, some time ago.
	visit := func(ago time.Duration) {
		s := online(t, pool, nil)
		s.skew = -ago
		must(t, s.Add(job))
		stop := start(t, s)
		pgtest.Wait(t, "the first run", func() bool { return s.runner.Jobs()[0].Ran > 0 })
		must(t, stop())
	}
	visit(4 * week) // the first deployment, an hour after a tick
	wantEnqueued(t, pool)
	if got := column[string](t, pool, "SELECT kind || ' ' || state FROM river_job"); !slices.Equal(got, []string{"cronexpr_schedule pending"}) {
		t.Errorf("the record is %q", got)
	}
	visit(3 * week)
	wantEnqueued(t, pool, due.Add(-3*week))

	updateOne(t, pool, "UPDATE river_job SET state = 'completed', finalized_at = now() - interval '3 weeks' WHERE kind = 'report'")
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc[report](nil))
	cleaner := online(t, pool, &river.Config{Workers: workers, Queues: map[string]river.QueueConfig{"idle": {MaxWorkers: 1}}}).Client()
	must(t, cleaner.Start(t.Context()))
	t.Cleanup(func() { <-cleaner.Stopped() })
	pgtest.Wait(t, "River to delete the old job", func() bool { return len(enqueued(t, pool)) == 0 })

	for range 3 {
		visit(0)
		wantEnqueued(t, pool, due)
	}
}

func TestUnstorableTickHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	pool, reports := pgtest.River(t), make(chan error, 100)
	s, err := New(pool, Config{OnError: func(_ string, err error) { reports <- err }})
	must(t, err)
	job, calls := reportJob(t, secondly), 0
	job.Args = func(k Tick) river.JobArgs {
		if calls++; calls == 2 { // the first is Add's
			return report{k, "\x00"}
		}
		return report{Tick: k}
	}
	must(t, s.Add(job))
	start(t, s)
	wantError(t, <-reports, "PostgreSQL cannot store the job")
	pgtest.Wait(t, "a later tick", func() bool { return len(enqueued(t, pool)) > 0 })
}

func TestMissingTablesAreNamed(t *testing.T) {
	t.Parallel()
	_, err := online(t, pgtest.Schema(t, -1), nil).store.record(t.Context(), record{Name: "report"})
	wantError(t, err, "run River's migrations")
}
