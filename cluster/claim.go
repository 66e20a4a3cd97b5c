package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/guard"
	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// claim locks a batch from the head of r and enqueues its due fire times. It
// returns what is left of r, and whether it handled any row.
func (w *sweeper) claim(ctx context.Context, r table.Range) (rest table.Range, handled bool, err error) {
	err = w.transact(ctx, w.patience, func(ctx context.Context, b *batch) error {
		rows, cut, err := b.tx.ClaimDue(ctx, r, w.limit, batchBytes)
		if err != nil || len(rows) == 0 {
			rest = table.Range{Alone: r.Alone, FromDue: r.Until.Add(time.Microsecond), Until: r.Until}
			return err
		}
		if cut {
			w.limit = len(rows)
		}
		rest = r.Past(rows[len(rows)-1])
		b.now, err = b.tx.Now(ctx)
		if err != nil {
			return err
		}

		// A row that this replica cannot handle is left for one that can.
		var mine, stranded []entry
		for _, row := range rows {
			if e, err := b.openToRun(row); err == nil {
				mine = append(mine, e)
			} else if isStranded(row, r.Until) {
				b.reportError(e, fmt.Errorf("no replica has taken it, and this one cannot: %w", err))
				stranded = append(stranded, e)
			}
		}
		handled = len(mine) > 0
		changed, ok, err := w.enqueue(ctx, b, mine)
		if err != nil {
			return err
		}
		if !ok {
			rest = r
		}
		return b.tx.Advance(ctx, rowsOf(append(changed, stranded...)))
	})
	if err != nil {
		w.limit = max(1, w.limit/2) // in case the batch was too much for the database
	}
	return rest, handled, err
}

// isStranded reports whether a stored schedule is late and its row has no error to
// say why. A Job is never stranded: once it is removed from the program, its row is
// late for good.
func isStranded(row *table.Row, now time.Time) bool {
	return row.Args != nil && row.Error == "" && now.Sub(row.Due) > lateAfter
}

// enqueue inserts the jobs that are due for entries, and returns those whose
// Progress has changed. If a job cannot be inserted then none is, and ok is
// false. Batches are smaller for a while after that, which singles out a faulty
// schedule even when the error does not say which it is.
func (w *sweeper) enqueue(ctx context.Context, b *batch, entries []entry) (changed []entry, ok bool, err error) {
	steps, requests, err := b.plan(ctx, entries, w.limit)
	if err != nil {
		return nil, false, err
	}
	result, err := b.insert(ctx, requests, w.patience)
	if err != nil {
		return nil, false, err
	}
	if result.Err != nil {
		w.limit = max(1, len(requests)/4)
		if result.Item == guard.Nobody {
			return nil, false, nil
		}
		culprit := requests[result.Item].Tick
		s := steps[slices.IndexFunc(steps, func(s step) bool { return s.Name == culprit.Name })]
		w.blame(b, s, culprit.At, result.Err)
		return []entry{s.entry}, false, nil
	}

	w.limit = min(w.size, w.limit+w.limit/4+1)
	b.advance(steps, result.Value)
	for _, s := range steps {
		switch {
		case len(s.times) == 0 && s.Alone: // no job was inserted, so it may still be failing
		case w.isAlone && result.Spent >= bulkPatience/2:
			s.Failures = 0
			b.reportError(s.entry, errSlow)
		default:
			s.clearFailure()
		}
	}
	return entries, true, nil
}

var errSlow = errors.New("its Args or River's hooks are slow, so it is enqueued apart from other schedules")

// blame deals with the step whose job for the fire time at could not be inserted.
func (w *sweeper) blame(b *batch, s step, at time.Time, err error) {
	defer w.alone.nudge()
	if !at.Equal(s.times[0]) || !w.isAlone && errors.Is(err, guard.ErrStalled) {
		s.Alone, s.Due = true, b.now // to be tried one fire time at a time, and with more patience
		return
	}
	b.recordMissed(s)
	s.setNext(at, b.now)
	b.fail(s.entry, fmt.Errorf("fire time %s: will retry: %w", at.Format(time.RFC3339Nano), err))

	// The fault may be this fire time's alone, so the pause must not delay the next.
	if next := s.series().After(b.now); !next.IsZero() && next.Before(s.Due) {
		s.Due = plan.Later(next, b.now.Add(shortestPause))
	}
}
