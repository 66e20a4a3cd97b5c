package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/guard"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

const (
	bulkSize = 1000

	// Patience is how long the program's Args and hooks may take over a batch.
	bulkPatience = 250 * time.Millisecond
	fullPatience = 10 * time.Second

	// pollPeriod bounds the wait for another replica's change. A tick that is
	// known by then is woken for exactly.
	pollPeriod = 250 * time.Millisecond
	beatPeriod = time.Second
	retryPause = 500 * time.Millisecond

	// attemptTimeout ends an attempt on a connection that has gone silent.
	attemptTimeout = 10 * time.Second
)

// A lane claims due rows, one transaction at a time. A replica has two: one
// takes rows in bulk, and the other takes singly those that are slow or failing,
// so that they hold up no others.
type lane struct {
	*Scheduler
	isAlone  bool
	size     int // the most ticks in a batch
	patience time.Duration
	agenda   agenda
	nudged   chan struct{}

	limit      int // size, or less after a failure
	clock      clock
	beaten     time.Time
	evicted    time.Time
	hasFailure bool
}

func (s *Scheduler) newLane(alone bool, size int, patience time.Duration) *lane {
	return &lane{Scheduler: s, isAlone: alone, size: size, limit: size, patience: patience, nudged: make(chan struct{}, 1)}
}

func (l *lane) run(ctx context.Context) {
	for ctx.Err() == nil {
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout+l.patience)
		pause, err := l.round(attempt)
		cancel()
		if l.note(err); err != nil {
			pause = retryPause
		}
		l.sleep(ctx, pause)
	}
}

// nudge cuts the lane's sleep short, after a change on this replica.
func (l *lane) nudge() {
	select {
	case l.nudged <- struct{}{}:
	default:
	}
}

func (l *lane) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-l.nudged:
	case <-ctx.Done():
	}
}

// note reports an outage when it starts, and not again until both lanes work.
func (l *lane) note(err error) {
	switch {
	case err != nil && !l.hasFailure:
		if l.failing.Add(1) == 1 {
			l.tell(report{"", fmt.Errorf("the database failed, will retry: %w", err)})
		}
	case err == nil && l.hasFailure:
		l.failing.Add(-1)
	}
	l.hasFailure = err != nil
}

// round claims a batch of what is due, and returns how long to sleep.
func (l *lane) round(ctx context.Context) (time.Duration, error) {
	poll, err := l.poll(ctx)
	if err != nil {
		return 0, err
	}
	if poll.SetBack { // a large table may take longer than attemptTimeout
		return 0, l.table.Rewind(context.WithoutCancel(ctx))
	}
	var stored, added int
	if poll.Due {
		stored, err = l.claimStored(ctx)
	}
	hasJobs := l.agenda.isDue(poll.Now)
	if err == nil && hasJobs {
		added, err = l.claimAdded(ctx)
	}
	if err != nil {
		l.limit = max(1, l.limit/2) // in case the batch was too much for attemptTimeout
		return 0, err
	}
	if (poll.Due || hasJobs) && time.Since(l.evicted) >= beatPeriod {
		l.evicted = time.Now()
		err = l.table.EvictFrozen(ctx)
	}
	if stored+added > 0 {
		return 0, err
	}
	return min(pollPeriod, l.clock.until(l.agenda.first()), l.clock.until(orNever(poll.Next))), err
}

// poll also sets the lane's clock, and shows that the replica is running.
func (l *lane) poll(ctx context.Context) (poll table.Poll, err error) {
	err = l.table.Tx(ctx, 0, func(tx table.Tx) (err error) {
		if poll, err = tx.Poll(ctx, l.isAlone); err != nil || poll.SetBack {
			return err
		}
		if l.clock.database.Sub(poll.Now) > table.Correction {
			l.agenda.reset()
		}
		l.clock = clock{time.Now(), poll.Now}
		// A tick is not missed if a replica is seen after it, so that goes before a claim.
		if l.isAlone || !poll.Due && !l.agenda.isDue(poll.Now) && time.Since(l.beaten) < beatPeriod {
			return nil
		}
		l.beaten = time.Now()
		return tx.Beat(ctx, l.id, l.clock.at(l.started))
	})
	return poll, err
}

// A clock is a reading of this machine's clock and of the database's.
type clock struct{ local, database time.Time }

// at returns a local time by the database's clock. It uses the monotonic one alone.
func (c clock) at(local time.Time) time.Time { return c.database.Add(local.Sub(c.local)) }

func (c clock) until(t time.Time) time.Duration { return t.Sub(c.at(time.Now())) }

// claim calls f in a transaction, and tells its reports if that commits.
func (l *lane) claim(ctx context.Context, f func(*batch) error) error {
	b := l.newBatch()
	err := l.table.Tx(ctx, l.patience, func(tx table.Tx) error { b.tx = tx; return f(b) })
	if err == nil {
		l.tell(b.reports...)
	}
	return err
}

func (l *lane) claimStored(ctx context.Context) (claimed int, err error) {
	err = l.claim(ctx, func(b *batch) error {
		rows, err := b.tx.ClaimDue(ctx, l.isAlone, l.limit)
		if claimed = len(rows); err != nil || claimed == 0 {
			return err
		}
		if err := b.look(ctx); err != nil {
			return err
		}
		var due, unreadable []entry
		for i := range rows {
			if e, err := b.open(&rows[i]); err != nil {
				b.fail(e, err)
				unreadable = append(unreadable, e)
			} else {
				due = append(due, e)
			}
		}
		moved, err := l.enqueue(ctx, b, due)
		if err != nil {
			return err
		}
		return b.tx.Advance(ctx, rowsOf(append(moved, unreadable...)))
	})
	return claimed, err
}

// enqueue gives entries the jobs that they are due, and returns those whose
// Progress has changed. After a fault that is at most one, and the lane takes
// smaller batches, which also finds a culprit that is not known.
func (l *lane) enqueue(ctx context.Context, b *batch, entries []entry) ([]entry, error) {
	steps, requests, err := b.steps(ctx, entries, l.limit)
	if err != nil {
		return nil, err
	}
	result, err := b.insert(ctx, requests, l.patience)
	if err != nil {
		return nil, err
	}
	if result.Err != nil {
		l.limit = max(1, len(requests)/4)
		if result.Item == guard.Nobody {
			return nil, nil
		}
		culprit := requests[result.Item].Tick
		s := steps[slices.IndexFunc(steps, func(s step) bool { return s.Name == culprit.Name })]
		l.blame(b, s, culprit.At, result.Err)
		return []entry{s.entry}, nil
	}
	l.limit = min(l.size, l.limit+l.limit/4+1)
	b.take(steps, result.Value)
	for _, s := range steps {
		switch {
		case len(s.ticks) == 0:
		case l.isAlone && result.Spent >= bulkPatience/2:
			if s.Error == "" {
				b.reports = append(b.reports, report{s.Name, errSlow})
			}
			s.Failures, s.Error = 0, errSlow.Error()
		default:
			s.mend()
		}
	}
	return entries, nil
}

var errSlow = errors.New("its Args or River's hooks are slow, so it is enqueued apart from other schedules")

// blame deals with the step whose tick could not be inserted.
func (l *lane) blame(b *batch, s step, tick time.Time, err error) {
	name := "tick " + tick.Format(time.RFC3339Nano)
	switch {
	case !tick.Equal(s.ticks[0]) || !l.isAlone && errors.Is(err, guard.ErrStalled):
		s.Alone = true // where it will be tried tick by tick, and given more time
	case errors.Is(err, errBadArgs) && CatchUp(s.CatchUp) != CatchUpAll:
		b.fail(s.entry, fmt.Errorf("%s: will retry until the next is due: %w", name, err))
		if next := orNever(s.series().After(tick)); !next.After(b.Now) {
			s.setNext(next, b.Now)
		} else if next.Before(s.Due) {
			s.Due = next
		}
	default:
		b.fail(s.entry, fmt.Errorf("%s: will retry: %w", name, err))
	}
}
