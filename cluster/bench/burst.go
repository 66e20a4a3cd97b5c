//go:build unix

package main

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// burst times many schedules that are due at once, beside River alone.
func (t *trial) burst(ctx context.Context) error {
	insert := func(jobs []river.InsertManyParams) error {
		_, err := t.scheduler.Client().InsertMany(ctx, jobs)
		return err
	}
	one, err := t.timeBatches(ctx, 1, insert)
	if err != nil {
		return err
	}
	three, err := t.timeBatches(ctx, 3, insert)
	if err != nil {
		return err
	}
	t.printf("River's InsertMany of %d unique jobs, 1,000 a call: %.2f s on one connection, %.2f s on three", t.due, one.Seconds(), three.Seconds())
	result := func(what string, d time.Duration) {
		t.printf("%s: %.2f s, which is %.2f and %.2f times those", what, d.Seconds(), d.Seconds()/one.Seconds(), d.Seconds()/three.Seconds())
	}
	floor, err := t.floor(ctx)
	if err != nil {
		return err
	}
	result("The floor, which also locks and moves a row for each job, on three", floor)

	if err := t.spawn(3, enqueuing); err != nil {
		return err
	}
	at, put, err := t.putDue(ctx, 2*one)
	if err != nil {
		return err
	}
	result("Put", put)
	if err := t.drained(ctx, at); err != nil {
		return err
	}
	result("Enqueued by three replicas", time.Since(at))
	t.printf("Peak memory of a replica: %s", t.peakMemory())

	same, err := daily(0, t.due, func(int) time.Time { return at })
	if err != nil {
		return err
	}
	start := time.Now()
	if err := t.scheduler.Put(ctx, same...); err != nil {
		return err
	}
	result("Put again, unchanged", time.Since(start))
	return t.oneJobEach(ctx, at)
}

// floor times the least that any scheduler with this table must do. It moves the
// rows on by one statement, reads none of them, and has its jobs ready.
func (t *trial) floor(ctx context.Context) (time.Duration, error) {
	schedules, err := daily(0, t.due, func(int) time.Time { return time.Now().Add(time.Hour).Truncate(time.Hour) })
	if err == nil {
		err = t.scheduler.Put(ctx, schedules...)
	}
	if err != nil {
		return 0, err
	}
	took, err := t.timeBatches(ctx, 3, func(jobs []river.InsertManyParams) error {
		return table.New(t.pool, "").Tx(ctx, time.Minute, func(tx table.Tx) error {
			_, err := tx.Exec(ctx, `UPDATE cronexpr_schedule SET last_at = next_at, next_at = next_at + '1 day', due_at = due_at + '1 day'
				WHERE ctid = ANY(ARRAY(SELECT ctid FROM cronexpr_schedule WHERE alone = false AND due_at IS NOT NULL
					ORDER BY due_at, name LIMIT $1 FOR UPDATE SKIP LOCKED))`, len(jobs))
			if err == nil {
				_, err = t.scheduler.Client().InsertManyTx(ctx, tx.Tx, jobs)
			}
			return err
		})
	})
	if err == nil {
		_, err = t.pool.Exec(ctx, "TRUNCATE cronexpr_schedule; CHECKPOINT")
	}
	return took, err
}

// timeBatches times the insert of a burst's jobs into an empty table, and empties it again.
func (t *trial) timeBatches(ctx context.Context, connections int, insert func([]river.InsertManyParams) error) (time.Duration, error) {
	at := time.Now().Truncate(time.Second).UTC()
	unique := &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ExcludeKind: true, ByState: rivertype.JobStates()}}
	jobs := make([]river.InsertManyParams, t.due)
	for i := range jobs {
		jobs[i] = river.InsertManyParams{Args: report{cluster.Tick{Name: customer(i), At: at}, i}, InsertOpts: unique}
	}
	batches, errs := slices.Collect(slices.Chunk(jobs, 1000)), make([]error, connections)
	start := time.Now()
	var inserters sync.WaitGroup
	for c := range connections {
		inserters.Go(func() {
			for i := c; i < len(batches) && errs[c] == nil; i += connections {
				errs[c] = insert(batches[i])
			}
		})
	}
	inserters.Wait()
	took := time.Since(start)
	_, err := t.pool.Exec(ctx, "TRUNCATE river_job; CHECKPOINT")
	return took, errors.Join(append(errs, err)...)
}
