package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

const (
	// pollPeriod bounds the wait for another replica's change. A sweeper that
	// sees a fire time within that period wakes exactly for it.
	pollPeriod = 250 * time.Millisecond
	retryPause = 500 * time.Millisecond

	// syncPeriod is how often a replica checks the clock, and compares its Jobs
	// with their rows.
	syncPeriod = 5 * time.Second

	// fullPeriod is the time between sweeps that start at the head of the queue,
	// to find rows that are stranded or were changed by hand.
	fullPeriod = 30 * time.Second

	// turnLength is how long a sweeper that has more to do keeps its connection.
	turnLength = 2 * time.Second

	// attemptTimeout ends an attempt on a connection that has gone silent.
	attemptTimeout = 10 * time.Second
)

// A sweeper goes through the rows that are due, oldest first, and enqueues those
// that this replica can handle. A replica has two: one takes rows in bulk, and
// the other takes singly those that are slow or failing, so that they hold up
// no others.
type sweeper struct {
	*Scheduler
	isAlone  bool
	size     int           // the most fire times in a batch
	patience time.Duration // how long the program's Args and hooks may take over a batch
	nudged   chan struct{}

	held  *table.Table // on the connection of the present turn
	limit int          // size, or less after a failure

	// floor is where a sweep starts: this replica can handle no row that is due
	// earlier. That avoids the rows that only other replicas can handle, and the old
	// versions of rows, which stay in the index while any transaction is open.
	floor time.Time

	lastSync, lastFull time.Time // by the database's clock, as floor is
	lastEvict          time.Time
	hasFailure         bool // its last attempt to use the database failed
}

func (s *Scheduler) newSweeper(alone bool, size int, patience time.Duration) *sweeper {
	return &sweeper{Scheduler: s, isAlone: alone, size: size, limit: size, patience: patience, nudged: make(chan struct{}, 1)}
}

func (w *sweeper) run(ctx context.Context) {
	for ctx.Err() == nil {
		pause, err := w.turn(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) { // it was waiting for a connection
			return
		}
		w.reportOutage(err)
		if err != nil {
			pause = retryPause
		}
		w.sleep(ctx, pause)
	}
}

// nudge cuts the sweeper's sleep short, after a change on this replica.
func (w *sweeper) nudge() {
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

func (w *sweeper) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.nudged:
	case <-ctx.Done():
	}
}

// reportOutage reports an outage when it starts, and not again until both sweepers work.
func (w *sweeper) reportOutage(err error) {
	switch {
	case err != nil && !w.hasFailure:
		failing := w.failing.Add(1)
		if failing == 1 {
			w.tell(report{Event: Event{Outcome: Failed, Err: fmt.Errorf("the database failed, will retry: %w", err)}})
		}
	case err == nil && w.hasFailure:
		w.failing.Add(-1)
	}
	w.hasFailure = err != nil
}

// turn takes a connection and sweeps until nothing is due, or for about
// turnLength, so that it seldom waits for a busy pool. It returns how long to sleep.
func (w *sweeper) turn(ctx context.Context) (time.Duration, error) {
	held, release, err := w.table.Hold(ctx, attemptTimeout)
	if err != nil {
		return 0, err
	}
	defer release()
	w.held = held
	for started := time.Now(); ; {
		pause, err := w.sweep(ctx)
		if err != nil || pause > 0 || ctx.Err() != nil || time.Since(started) >= turnLength {
			return pause, err
		}
	}
}

// sweep deals with what is due at its start, and returns how long to sleep.
func (w *sweeper) sweep(ctx context.Context) (time.Duration, error) {
	attempt, cancel := newAttempt(ctx, 0)
	now, quiet, err := w.held.Clock(attempt, w.floor.Add(time.Second))
	cancel()
	started := time.Now()
	if err == nil {
		err = w.upkeep(ctx, now)
	}
	if err != nil {
		return 0, err
	}

	pause := pollPeriod
	var oldest time.Time // when the first row for this replica became due
	rest := table.Range{Alone: w.isAlone, FromDue: w.floor, Until: now}
	for ctx.Err() == nil {
		row, err := w.find(ctx, rest)
		if err != nil {
			return 0, err
		}
		if row == nil {
			break
		}
		if row.Due.After(now) {
			pause = min(pause, row.Due.Sub(now))
			break
		}
		if oldest.IsZero() {
			oldest = row.Due
			// If another replica has the row locked, look again: soon at first, as
			// that one may be unable to handle it, and then less and less often.
			pause = min(pause, max(now.Sub(oldest), 10*time.Millisecond))
		}
		var handled bool
		rest, handled, err = w.claim(ctx, rest.At(row))
		if err != nil {
			return 0, err
		}
		if handled {
			pause = 0
		}
	}

	if floor := cmp.Or(oldest, now); quiet || floor.Before(w.floor) {
		w.floor = floor
	}
	if !oldest.IsZero() {
		err = w.evictFrozen(ctx)
	}
	return pause - time.Since(started), err
}

// upkeep stores new Jobs before a sweep. Every syncPeriod it also checks the clock
// and all Jobs, and every fullPeriod it resets floor.
func (w *sweeper) upkeep(ctx context.Context, now time.Time) error {
	if now.Sub(w.lastFull).Abs() >= fullPeriod {
		w.floor, w.lastFull = time.Time{}, now
	}
	all := now.Sub(w.lastSync).Abs() >= syncPeriod
	if all {
		attempt, cancel := newAttempt(ctx, 5*time.Minute) // after a correction it rewrites the table
		defer cancel()
		if err := w.held.CheckClock(attempt); err != nil {
			return err
		}
		w.lastSync = now
	}
	if w.isAlone {
		return nil
	}
	return w.syncJobs(ctx, w.jobsToSync(all), now)
}

// find returns the first row of r, or of the pollPeriod after it, that this
// replica has to deal with. It returns nil if there is none.
func (w *sweeper) find(ctx context.Context, r table.Range) (*table.Row, error) {
	now := r.Until
	r.Until = now.Add(pollPeriod)
	for limit := 4; ; limit = min(4*limit, bulkSize) { // the first row is nearly always the one
		var rows []*table.Row
		err := w.transact(ctx, 0, func(ctx context.Context, b *batch) (err error) {
			rows, err = b.tx.Peek(ctx, r, limit)
			return err
		})
		if err != nil {
			return nil, err
		}
		b := w.newBatch()
		for _, row := range rows {
			if _, err := b.openToRun(row); err == nil || isStranded(row, now) {
				return row, nil
			}
			r = r.Past(row)
		}
		if len(rows) < limit {
			return nil, nil
		}
	}
}

// evictFrozen frees the rows of replicas that stopped in mid-statement.
func (w *sweeper) evictFrozen(ctx context.Context) error {
	if time.Since(w.lastEvict) < time.Second {
		return nil
	}
	w.lastEvict = time.Now()
	attempt, cancel := newAttempt(ctx, 0)
	defer cancel()
	return w.held.EvictFrozen(attempt)
}

// newAttempt returns a context for one use of the database. It outlasts ctx, so
// that a replica that is told to stop finishes the batch in hand.
func newAttempt(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout+extra)
}

// transact calls f in a transaction whose timeouts are longer by patience, for the
// program's Args and hooks. If it commits, the batch's reports go to the handlers.
func (w *sweeper) transact(ctx context.Context, patience time.Duration, f func(context.Context, *batch) error) error {
	ctx, cancel := newAttempt(ctx, patience)
	defer cancel()
	b := w.newBatch()
	err := w.held.Tx(ctx, patience, func(tx table.Tx) error {
		b.tx = tx
		return f(ctx, b)
	})
	if err == nil {
		w.tell(b.reports...)
	}
	return err
}
