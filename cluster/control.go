package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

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
	return s.with(ctx, tx, name, func(b *batch, row *table.Row) error {
		if row.Args == nil && s.added(name) != nil {
			return errors.New("the program adds it, so it would come back: pause it, or remove it from the code")
		}
		return b.tx.Delete(ctx, name)
	})
}

// Pause stops a schedule's ticks at once, those that are overdue too.
func (s *Scheduler) Pause(ctx context.Context, name string) error {
	return s.with(ctx, nil, name, func(b *batch, row *table.Row) error {
		row.Paused, row.Next, row.Due = true, time.Time{}, time.Time{}
		return b.tx.Advance(ctx, []*table.Row{row})
	})
}

// Resume goes on with a paused schedule's next tick from now. It makes up none.
func (s *Scheduler) Resume(ctx context.Context, name string) error {
	defer s.bulk.nudge()
	return s.with(ctx, nil, name, func(b *batch, row *table.Row) error {
		e, err := b.open(row)
		if err != nil || !e.Paused {
			return err
		}
		e.Paused = false
		e.setNext(e.series().After(b.Now), b.Now)
		return b.tx.Advance(ctx, []*table.Row{row})
	})
}

// RunNow enqueues an extra job, whose tick is the present instant, and returns
// its ID. The schedule may be paused. Under SkipIfUnfinished it may fail with
// [runner.ErrBusy]. For a [Job], call it on a replica that has added the job.
func (s *Scheduler) RunNow(ctx context.Context, name string) (job int64, err error) {
	err = s.with(ctx, nil, name, func(b *batch, row *table.Row) error {
		e, err := b.openToRun(row)
		if err != nil {
			return err
		}
		if busy, err := b.unfinished(ctx, e); err != nil {
			return err
		} else if busy[e.LastJob] {
			return runner.ErrBusy
		}
		jobs, err := b.insertAll(ctx, []request{e.request(b.Now)})
		if err != nil {
			return err
		}
		e.Last, e.LastJob, job = b.Now, jobs[0], jobs[0]
		return b.tx.Advance(ctx, []*table.Row{row})
	})
	return job, err
}

// maxBackfill keeps a mistyped year from flooding the queue.
const maxBackfill = 100_000

// Backfill enqueues the ticks that the schedule's trigger has from from up to
// and including to, or up to now if that is earlier. It returns how many they
// are, and refuses more than 100,000.
//
// A tick whose job River still keeps gets no second one, so a call that failed
// part way can be repeated. Pause, CatchUp, Window and SkipIfUnfinished do not
// apply. For a [Job], call it on a replica that has added the job.
func (s *Scheduler) Backfill(ctx context.Context, name string, from, to time.Time) (int, error) {
	var e entry
	var ticks []time.Time
	err := s.with(ctx, nil, name, func(b *batch, row *table.Row) (err error) {
		if from.IsZero() || to.Before(from) {
			return fmt.Errorf("%w: %s to %s is not a span to backfill", ErrInvalid, from.Format(time.RFC3339), to.Format(time.RFC3339))
		}
		if e, err = b.openToRun(row); err != nil {
			return err
		}
		series := e.series()
		for at := series.From(from); !at.IsZero() && !at.After(to) && !at.After(b.Now); at = series.After(at) {
			if ticks = append(ticks, at); len(ticks) > maxBackfill {
				return fmt.Errorf("%w: the span has more than %d ticks: backfill it in parts", ErrInvalid, maxBackfill)
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	// The row is free meanwhile, so its regular ticks go on.
	done := 0
	for page := range slices.Chunk(ticks, bulkSize/10) {
		requests := make([]request, len(page))
		for i, at := range page {
			requests[i] = e.request(at)
		}
		err := s.do(ctx, nil, func(b *batch) (err error) {
			if b.Now, err = b.tx.Now(ctx); err == nil {
				_, err = b.insertAll(ctx, requests)
			}
			return err
		})
		if err != nil {
			return done, err
		}
		done += len(page)
	}
	return done, nil
}

// with calls f with a row that it has locked.
func (s *Scheduler) with(ctx context.Context, tx pgx.Tx, name string, f func(*batch, *table.Row) error) error {
	return s.do(ctx, tx, func(b *batch) (err error) {
		var rows []table.Row
		if checkName(name) == nil {
			rows, err = b.tx.Lock(ctx, name)
		}
		if err == nil && len(rows) == 0 {
			err = runner.ErrNotFound
		}
		if err == nil {
			b.Now, err = b.tx.Now(ctx)
		}
		if err == nil {
			err = f(b, &rows[0])
		}
		if err != nil {
			return fmt.Errorf("schedule %.100q: %w", name, err)
		}
		return nil
	})
}

// openToRun is open for a row that this replica must make a job of.
func (b *batch) openToRun(row *table.Row) (entry, error) {
	e, err := b.open(row)
	if err == nil && row.Args == nil {
		if e.job = b.added(row.Name); e.job == nil {
			err = errors.New("its Args are a function, which only a replica that has added the job can call")
		}
	}
	return e, err
}
