package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// Delete removes a schedule. Jobs that are already enqueued stay. Like every
// method that takes a name, it wraps [runner.ErrNotFound] if there is none.
//
// It refuses a [Job] that this replica has added, which would come back.
func (s *Scheduler) Delete(ctx context.Context, name string) error { return s.delete(ctx, nil, name) }

// DeleteTx is Delete in the caller's transaction.
func (s *Scheduler) DeleteTx(ctx context.Context, tx pgx.Tx, name string) error {
	if tx == nil {
		return errNilTx
	}
	return s.delete(ctx, tx, name)
}

func (s *Scheduler) delete(ctx context.Context, tx pgx.Tx, name string) error {
	return s.withRow(ctx, tx, name, func(b *batch, row *table.Row) error {
		if row.Args == nil && s.added(name) != nil {
			return errors.New("the program adds it, so it would come back: pause it, or remove it from the code")
		}
		e, _ := b.open(row) // one that cannot be read is deleted all the same
		b.miss(e, e.overdue(b.now), errors.New("its schedule was deleted first"))
		return b.tx.Delete(ctx, name)
	})
}

// Pause stops a schedule at once. Fire times that are overdue are missed, except
// that a [runner.Once] waits for Resume.
func (s *Scheduler) Pause(ctx context.Context, name string) error {
	return s.withRow(ctx, nil, name, func(b *batch, row *table.Row) error {
		if row.Paused {
			return nil
		}
		e, _ := b.open(row) // one that cannot be read is paused all the same
		missed := e.overdue(b.now)
		if !plan.LastOnce(e.trigger, e.Next, b.now).IsZero() {
			missed--
		}
		b.miss(e, missed, errors.New("its schedule was paused first"))
		e.Paused = true
		e.setNext(e.Next, b.now)
		return b.tx.Advance(ctx, []*table.Row{row})
	})
}

// Resume goes on with a paused schedule's next fire time from now. It makes up
// only a [runner.Once] whose instant has passed meanwhile, as the runner does.
func (s *Scheduler) Resume(ctx context.Context, name string) error {
	defer s.bulk.nudge()
	return s.withRow(ctx, nil, name, func(b *batch, row *table.Row) error {
		e, err := b.open(row)
		if err != nil || !e.Paused {
			return err
		}
		next := e.series().After(b.now)
		once := plan.LastOnce(e.trigger, e.Held, b.now)
		if !e.Held.IsZero() && !once.IsZero() && !once.Truncate(time.Microsecond).Equal(e.Last) {
			next, e.Since = once, b.now // with Since at now, a union's other parts do not catch up
		}
		e.Paused = false
		e.setNext(next, b.now)
		return b.tx.Write(ctx, []*table.Row{row})
	})
}

// RunNow enqueues an extra job, whose fire time is the present instant, and
// returns its ID. The schedule may be paused. Under SkipIfUnfinished it may fail with
// [runner.ErrBusy]. For a [Job], call it on a replica that has added the job.
func (s *Scheduler) RunNow(ctx context.Context, name string) (job int64, err error) {
	err = s.withRow(ctx, nil, name, func(b *batch, row *table.Row) error {
		e, err := b.openToRun(row)
		if err != nil {
			return err
		}
		busy, err := b.unfinished(ctx, e)
		if err != nil {
			return err
		}
		if busy[e.LastJob] {
			return runner.ErrBusy
		}
		jobs, err := b.insertAll(ctx, []request{e.request(b.now)})
		if err != nil {
			return err
		}
		e.Last, e.LastJob, job = b.now, jobs[0].id, jobs[0].id
		return b.tx.Advance(ctx, []*table.Row{row})
	})
	return job, err
}

const (
	// maxBackfill keeps a mistyped year from flooding the queue.
	maxBackfill = 100_000

	// backfillPriority is River's lowest, so that workers take live jobs first.
	backfillPriority = 4
)

// Backfill enqueues the fire times that the schedule's trigger has from from up
// to and including to, or up to now if that is earlier. It refuses more than
// 100,000, and returns how many jobs it inserted. They get River's lowest priority.
//
// A fire time whose job River still keeps gets no second one, so a call that
// failed part way can be repeated. Pause, CatchUp, Window and SkipIfUnfinished
// do not apply. For a [Job], call it on a replica that has added the job.
func (s *Scheduler) Backfill(ctx context.Context, name string, from, to time.Time) (inserted int, err error) {
	var e entry
	var times []time.Time
	err = s.withRow(ctx, nil, name, func(b *batch, row *table.Row) (err error) {
		if from.IsZero() || to.Before(from) {
			return fmt.Errorf("%w: %s to %s is not a span to backfill", ErrInvalid, from.Format(time.RFC3339), to.Format(time.RFC3339))
		}
		e, err = b.openToRun(row)
		if err != nil {
			return err
		}
		series := e.series()
		for at := series.From(from); !at.IsZero() && !at.After(to) && !at.After(b.now); at = series.After(at) {
			if len(times) == maxBackfill {
				return fmt.Errorf("%w: the span has more than %d fire times: backfill it in parts", ErrInvalid, maxBackfill)
			}
			times = append(times, at)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	// The row is not locked meanwhile, so the schedule goes on.
	for page := range slices.Chunk(times, bulkSize/10) {
		requests := make([]request, len(page))
		for i, at := range page {
			requests[i] = e.request(at)
			requests[i].priority = backfillPriority
		}
		var jobs []newJob
		err := s.inBatch(ctx, nil, func(b *batch) (err error) {
			b.now, err = b.tx.Now(ctx)
			if err == nil {
				jobs, err = b.insertAll(ctx, requests)
			}
			return err
		})
		if err != nil {
			return inserted, err
		}
		inserted += len(slices.DeleteFunc(jobs, func(job newJob) bool { return job.duplicate }))
	}
	return inserted, nil
}

// withRow calls f with a row that it has locked.
func (s *Scheduler) withRow(ctx context.Context, tx pgx.Tx, name string, f func(*batch, *table.Row) error) error {
	return s.inBatch(ctx, tx, func(b *batch) (err error) {
		var rows []*table.Row
		if checkName(name) == nil {
			rows, err = b.tx.Lock(ctx, name)
		}
		if err == nil && len(rows) == 0 {
			err = runner.ErrNotFound
		}
		if err == nil {
			b.now, err = b.tx.Now(ctx)
		}
		if err == nil {
			err = f(b, rows[0])
		}
		if err != nil {
			return fmt.Errorf("schedule %.100q: %w", name, err)
		}
		return nil
	})
}
