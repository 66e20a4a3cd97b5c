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
)

// burst times many schedules that are due at once, beside River alone.
func (t *trial) burst(ctx context.Context) error {
	one, err := t.riverAlone(ctx, 1)
	if err != nil {
		return err
	}
	three, err := t.riverAlone(ctx, 3)
	if err != nil {
		return err
	}
	t.printf("River's InsertMany of %d unique jobs, 1,000 a call: %.2f s on one connection, %.2f s on three", t.due, one.Seconds(), three.Seconds())
	result := func(what string, d time.Duration) {
		t.printf("%s: %.2f s, which is %.2f and %.2f times those", what, d.Seconds(), d.Seconds()/one.Seconds(), d.Seconds()/three.Seconds())
	}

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

// riverAlone times the same jobs into an empty table, and empties it again.
func (t *trial) riverAlone(ctx context.Context, connections int) (time.Duration, error) {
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
				_, errs[c] = t.scheduler.Client().InsertMany(ctx, batches[i])
			}
		})
	}
	inserters.Wait()
	took := time.Since(start)
	_, err := t.pool.Exec(ctx, "TRUNCATE river_job; CHECKPOINT")
	return took, errors.Join(append(errs, err)...)
}
