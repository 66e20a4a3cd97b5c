//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

// idle measures what a large table costs while little in it is due.
func (t *trial) idle(ctx context.Context) error {
	small, err := pgtest.Open(ctx, 0)
	if err != nil {
		return err
	}
	defer small.Close()
	if err := errors.Join(fill(ctx, small, 1000), fill(ctx, t.pool, t.stored)); err != nil {
		return err
	}
	var polls [2][]time.Duration // taken in turns, so that both meet the same noise
	tables := [2]*table.Table{table.New(small, ""), table.New(t.pool, "")}
	for i := range 2000 {
		start := time.Now()
		now, _, err := tables[i%2].Clock(ctx, start.Add(time.Duration(i/2%4)*time.Hour)) // every fourth also reads pg_locks
		if err != nil {
			return err
		}
		if err := tables[i%2].Tx(ctx, 0, func(tx table.Tx) error {
			_, err := tx.Peek(ctx, table.Range{FromDue: now.Add(-time.Second), Until: now.Add(time.Second / 4)}, 4)
			return err
		}); err != nil {
			return err
		}
		polls[i%2] = append(polls[i%2], time.Since(start))
	}
	t.printf("The median idle poll: %v with 1000 stored, %v with %d",
		percentile(polls[0], 50).Round(time.Microsecond), percentile(polls[1], 50).Round(time.Microsecond), t.stored)
	var size string
	if err := t.pool.QueryRow(ctx, "SELECT pg_size_pretty(pg_total_relation_size('cronexpr_schedule'))").Scan(&size); err != nil {
		return err
	}
	t.printf("The table and its indexes: %s", size)

	start := time.Now()
	if err := t.spawn(3, enqueuing); err != nil {
		return err
	}
	t.printf("From the start of three processes until all have polled: %v", time.Since(start).Round(time.Millisecond))
	delays, err := t.loneJobs(ctx)
	if err != nil {
		return err
	}
	t.printf("From a lone fire time until its job has committed, of %d: median %v, 99th percentile %v, longest %v", len(delays),
		percentile(delays, 50).Round(10*time.Microsecond), percentile(delays, 99).Round(10*time.Microsecond), slices.Max(delays).Round(10*time.Microsecond))
	t.printf("Peak memory of a replica: %s", t.peakMemory())
	return nil
}

// fill stores n schedules, none of which is due for two hours.
func fill(ctx context.Context, pool *pgxpool.Pool, n int) error {
	s, err := cluster.New(pool, cluster.Config{})
	soonest := time.Now().Add(2 * time.Hour)
	for first := 0; first < n && err == nil; first += 100_000 {
		var schedules []cluster.Schedule
		schedules, err = daily(first, min(first+100_000, n), func(i int) time.Time { return soonest.Add(time.Duration(i%72_000) * time.Second) })
		if err == nil {
			err = s.Put(ctx, schedules...)
		}
	}
	return err
}

// loneJobs times each job by a notification, which is sent only on commit.
func (t *trial) loneJobs(ctx context.Context) (delays []time.Duration, err error) {
	conn, err := t.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	_, err = conn.Exec(ctx, `LISTEN lone;
		CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_notify('lone', NEW.args->>'cron_at'); RETURN NULL; END $$;
		CREATE TRIGGER tell AFTER INSERT ON river_job FOR EACH ROW EXECUTE FUNCTION tell()`)
	if err != nil {
		return nil, err
	}
	const gap = 97 * time.Millisecond // in step with no poll
	schedules, first := make([]cluster.Schedule, t.lone), time.Now().Add(time.Second)
	for i := range schedules {
		schedules[i] = cluster.Schedule{Name: fmt.Sprint("lone/", i), Trigger: runner.Once(first.Add(time.Duration(i) * gap)), Args: report{}}
	}
	if err := t.scheduler.Put(ctx, schedules...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(t.lone)*gap+time.Minute)
	defer cancel()
	for range schedules {
		n, err := conn.Conn().WaitForNotification(ctx)
		if err != nil {
			return nil, err
		}
		at, err := time.Parse(time.RFC3339Nano, n.Payload)
		if err != nil {
			return nil, err
		}
		delays = append(delays, time.Since(at))
	}
	return delays, nil
}

func percentile(d []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(d))[(len(d)*p+99)/100-1]
}
