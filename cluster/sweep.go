package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

const (
	// pollPeriod bounds the wait for another replica's change. A fire time that
	// is known by then is woken for exactly.
	pollPeriod = 250 * time.Millisecond
	retryPause = 500 * time.Millisecond

	// fullPeriod is the time between sweeps that start at the head of the queue.
	fullPeriod = 30 * time.Second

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
	restart  atomic.Bool // the next sweep must start at the head of the queue

	limit int // size, or less after a failure

	// No row that is due before floor is this replica's to handle. Starting there
	// avoids those of other replicas, and the old versions of rows, which stay in
	// the index for as long as any transaction in the database is open.
	floor  time.Time
	isFull bool // this sweep ignores floor, to find rows that are stranded or were changed by hand

	lastFull   time.Time // by the database's clock, as floor is
	lastEvict  time.Time
	hasFailure bool
}

func (s *Scheduler) newSweeper(alone bool, size int, patience time.Duration) *sweeper {
	return &sweeper{Scheduler: s, isAlone: alone, size: size, limit: size, patience: patience, nudged: make(chan struct{}, 1)}
}

func (w *sweeper) run(ctx context.Context) {
	for ctx.Err() == nil {
		pause, err := w.sweep(ctx)
		w.note(err)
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

// note reports an outage when it starts, and not again until both sweepers work.
func (w *sweeper) note(err error) {
	switch {
	case err != nil && !w.hasFailure:
		if w.failing.Add(1) == 1 {
			w.tell(report{Event: Event{Outcome: Failed, Err: fmt.Errorf("the database failed, will retry: %w", err)}})
		}
	case err == nil && w.hasFailure:
		w.failing.Add(-1)
	}
	w.hasFailure = err != nil
}

// sweep deals with what is due at its start, and returns how long to sleep.
func (w *sweeper) sweep(ctx context.Context) (time.Duration, error) {
	now, quiet, err := w.begin(ctx)
	started := time.Now()
	if err == nil && !w.isAlone {
		err = w.syncJobs(ctx, now)
	}
	if err != nil {
		return 0, err
	}

	pause := pollPeriod
	var oldest time.Time // when the first row for this replica became due
	rest := table.Range{Alone: w.isAlone, Until: now}
	if !w.isFull {
		rest.FromDue = w.floor
	}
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

	w.isFull = false
	if floor := cmp.Or(oldest, now); quiet || floor.Before(w.floor) {
		w.floor = floor
	}
	if !oldest.IsZero() {
		err = w.evictFrozen(ctx)
	}
	return pause - time.Since(started), err
}

// begin reads the database's clock, and decides whether the sweep is a full one.
func (w *sweeper) begin(ctx context.Context) (now time.Time, quiet bool, err error) {
	attempt, cancel := newAttempt(ctx, 0)
	defer cancel()
	now, quiet, err = w.table.Clock(attempt, w.floor.Add(time.Second))
	if err != nil {
		return now, false, err
	}
	if now.Sub(w.lastFull).Abs() >= fullPeriod {
		// After a correction, a large table may take longer than an attempt may.
		long, cancel := newAttempt(ctx, 5*time.Minute)
		defer cancel()
		if err := w.table.CheckClock(long); err != nil {
			return now, false, err
		}
		w.isFull, w.lastFull = true, now
	}
	if w.restart.Swap(false) {
		w.isFull = true
	}
	return now, quiet, nil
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
	return w.table.EvictFrozen(attempt)
}

// newAttempt returns a context for one use of the database. It outlasts ctx, so
// that a replica that is told to stop finishes the batch in hand.
func newAttempt(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout+extra)
}

// transact calls f in a transaction that allows for patience with the program's
// code, and tells the batch's reports if that commits.
func (w *sweeper) transact(ctx context.Context, patience time.Duration, f func(context.Context, *batch) error) error {
	ctx, cancel := newAttempt(ctx, patience)
	defer cancel()
	b := w.newBatch()
	err := w.table.Tx(ctx, patience, func(tx table.Tx) error {
		b.tx = tx
		return f(ctx, b)
	})
	if err == nil {
		w.tell(b.reports...)
	}
	return err
}
