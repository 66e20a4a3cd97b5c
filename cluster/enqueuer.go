package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/runner"
)

// The pause after a failed attempt doubles from the first to the longest.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// An enqueuer inserts one Job's ticks, in order. The runner only wakes it, and
// never twice at once. It keeps its own place, so an outage of any number of
// ticks needs no backlog, and loses none to the limit on the runner's.
type enqueuer struct {
	*Scheduler
	job    Job
	ticks  ticks
	window time.Duration

	start  time.Time // of the first run
	joined bool      // owed has been set
	owed   time.Time // the first tick not yet dealt with; zero if there are no more
}

func (s *Scheduler) newEnqueuer(job Job) (e *enqueuer, err error) {
	if err := job.validate(); err != nil {
		return nil, err
	}
	e = &enqueuer{Scheduler: s, job: job, joined: job.Trigger.IsOff()}
	if e.ticks, err = ticksOf(job.Trigger); err != nil {
		return nil, err
	}
	if e.window, err = job.window(s.retention); err != nil {
		return nil, err
	}
	sample := e.ticks.after(e.now())
	if sample.IsZero() {
		sample = e.now().Truncate(time.Second)
	}
	_, err = e.args(Tick{job.Name, sample})
	return e, err
}

// args calls the job's Args and checks what it returns.
func (e *enqueuer) args(tick Tick) (args river.JobArgs, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &runner.PanicError{Value: v, Stack: debug.Stack()}
		}
	}()
	args = e.job.Args(tick)
	return args, e.checker.check(tick, args)
}

// now reads the wall clock alone: UTC drops the monotonic reading.
func (e *enqueuer) now() time.Time { return time.Now().Add(e.skew).UTC() }

// run enqueues ticks until none is due. It fails only if ctx ends.
func (e *enqueuer) run(ctx context.Context) error {
	woken := runner.ScheduledAt(ctx).Add(e.skew).UTC()
	if e.start.IsZero() {
		e.start = woken
	}
	if !e.joined {
		if err := e.join(ctx); err != nil {
			return err
		}
	}
	// The tick that woke it stays due even if the clock has stepped back.
	for !e.owed.IsZero() && (!e.owed.After(woken) || !e.owed.After(e.now())) {
		// Move on first, so that a River hook that panics does not hold up later ticks.
		tick := Tick{e.job.Name, e.owed}
		e.owed = e.ticks.after(tick.At)
		if err := e.enqueue(ctx, tick); err != nil {
			return err
		}
	}
	return nil
}

// join finds the first tick owed. That is the latest before the start, unless
// it is too late for it or no replica had the schedule then. Whether it already
// has a job is left to the database.
func (e *enqueuer) join(ctx context.Context) error {
	var since time.Time
	err := e.retry(ctx, "recording the schedule", func() (err error) {
		since, err = e.store.record(ctx, record{e.job.Name, e.ticks.series.String(), e.start})
		return err
	})
	if err != nil {
		return err
	}
	e.joined = true
	e.owed = e.ticks.latest(e.start)
	if e.owed.Before(since) || e.start.Sub(e.owed) >= e.window {
		e.owed = e.ticks.after(e.start)
	}
	return nil
}

// enqueue inserts the job of tick, or reports why it gave up.
func (e *enqueuer) enqueue(ctx context.Context, tick Tick) error {
	name := "tick " + tick.At.Format(time.RFC3339Nano)
	drop := func(why error) { e.onError(tick.Name, fmt.Errorf("gave up on %s: %w", name, why)) }
	args, err := e.args(tick)
	if err != nil {
		drop(err)
		return nil
	}
	return e.retry(ctx, "inserting "+name, func() error {
		oldest := e.now().Add(-e.window)
		if !tick.At.After(oldest) {
			e.giveUp(tick.At, e.ticks.latest(oldest))
			return nil
		}
		// The deadline keeps an insert that hangs from landing after the window.
		ctx, cancel := context.WithTimeout(ctx, tick.At.Sub(oldest))
		defer cancel()
		err := e.store.insert(ctx, args)
		if errors.Is(err, errUnstorable) { // a retry would only hold up later ticks
			drop(err)
			return nil
		}
		return err
	})
}

// giveUp passes over a series of ticks in one step, however many they are.
func (e *enqueuer) giveUp(first, last time.Time) {
	e.owed = e.ticks.after(last)
	e.onError(e.job.Name, fmt.Errorf("gave up on the ticks from %s to %s: they are older than the Window of %v",
		first.Format(time.RFC3339Nano), last.Format(time.RFC3339Nano), e.window))
}

// retry calls attempt until it succeeds or ctx ends.
func (e *enqueuer) retry(ctx context.Context, what string, attempt func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			e.onError(e.job.Name, fmt.Errorf("%s, will retry: %w", what, err))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("stopped while %s: %w", what, err)
		}
	}
}
