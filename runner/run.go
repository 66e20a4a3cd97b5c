package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"time"
)

// Why a run did not take place.
var (
	errOverlap   = fmt.Errorf("%w: an earlier run is still going", ErrBusy)
	errOverflow  = fmt.Errorf("%w: the backlog is full", ErrBusy)
	errWithdrawn = fmt.Errorf("%w: it was paused or removed while the run waited", ErrBusy)
	errStopped   = fmt.Errorf("%w: the %w while the run waited", ErrBusy, ErrClosed)
	errNoPlace   = fmt.Errorf("%w: no place is free", ErrBusy)
	errOverdue   = errors.New("the fire time is overdue")
)

// A run is one call of a job's function. On its way it may wait in four lines: the
// entry's backlog, for an earlier run; Runner.waiting, for a place; file.unsaved,
// to be written; and crew.ready, for a worker.
type run struct {
	context.Context

	entry      *entry
	job        *job
	fireTime   time.Time // on the wall clock
	generation uint32
	extra      bool // it was asked for, and is not from the trigger
	begun      bool // the file says so, or is about to
	held       bool // it has had to wait for a file that could not be written
}

func (e *entry) newRun(fireTime time.Time) *run {
	return &run{Context: e.ctx, entry: e, job: e.job, fireTime: fireTime, generation: e.generation}
}

func (e *entry) extraRun(now reading) *run {
	x := e.newRun(now.wall)
	x.extra = true
	return x
}

// isOrphan reports whether x is of a job that has been removed.
func (x *run) isOrphan() bool { return x.generation != x.entry.generation }

// admit applies an overlap rule, and reports whether x was accepted.
func (r *Runner) admit(x *run, overlap Overlap) bool {
	e := x.entry
	busy := e.active > 0
	switch {
	case busy && overlap == Skip:
		r.skip(x, errOverlap)
		return false
	case e.waiting() >= MaxBacklog:
		r.skip(x, errOverflow)
		return false
	case !busy:
		r.letIn(x)
	default:
		e.ownRare().backlog.push(x) // even under Allow, so that a job's runs begin in order
		if overlap == Allow {
			r.crowded[e] = true
		}
	}
	e.track(x)
	if e.job.isDelay && e.state == queued {
		e.setState(delayed) // the delay starts again when this run ends
	}
	r.promote()
	return true
}

// letIn puts x in the line for a place.
func (r *Runner) letIn(x *run) {
	x.entry.active++
	r.waiting.push(x)
}

func (r *Runner) skip(x *run, why error) { r.announce(x, Event{Outcome: Skipped, Err: why}) }

func (r *Runner) hasPlace() bool {
	if r.file != nil && r.file.holding {
		return false
	}
	return r.config.MaxConcurrent <= 0 || r.running < r.config.MaxConcurrent
}

// hasRoomToOverlap keeps a quarter of the places from runs that overlap their own
// job. Else one frequent job whose runs hang would soon have them all.
func (r *Runner) hasRoomToOverlap() bool {
	limit := r.config.MaxConcurrent
	return limit <= 0 || r.running+len(r.waiting) < limit-limit/4
}

// promote gives places to waiting runs, as far as MaxConcurrent allows.
func (r *Runner) promote() {
	if len(r.crowded) > 0 {
		r.letOverlap()
	}
	for len(r.waiting) > 0 && (r.hasPlace() || r.closed) {
		x := r.waiting.pop()
		switch e := x.entry; {
		case r.closed:
			r.withdraw(x, errStopped)
		case x.isOrphan(), e.state == paused && !x.extra:
			r.withdraw(x, errWithdrawn)
		default:
			r.running++
			e.running++
			x.job = e.job // it may have been replaced meanwhile
			if e.ledger != nil {
				r.file.unsaved.push(x)
			} else {
				r.ready.push(x)
			}
		}
	}
}

// letOverlap lets in the runs that were waiting for room to overlap.
func (r *Runner) letOverlap() {
	for e := range r.crowded {
		for len(e.backlog) > 0 && e.job.Overlap == Allow {
			if !r.hasRoomToOverlap() {
				return
			}
			r.letIn(e.backlog.pop())
		}
		delete(r.crowded, e)
	}
}

// withdraw skips a run that was waiting for a place. Its fire time has not been dealt
// with after all: Resume runs it if it is a Once, and so does the next Open.
func (r *Runner) withdraw(x *run, why error) {
	e := x.entry
	if x.isOrphan() {
		e.orphans--
	}
	r.skip(x, why)
	e.position = e.without(x, r.clock.read())
	r.untrack(x)
	r.retire(e)
}

// retire ends an active run of e, and lets in whatever waited for that.
func (r *Runner) retire(e *entry) {
	e.active--
	switch {
	case len(e.backlog) > 0 && (e.active == 0 || e.job.Overlap == Allow):
		r.letIn(e.backlog.pop())
	case e.active > 0:
	case e.state == removed:
		r.forget(e)
	case e.state == delayed:
		r.plan(e, r.clock.read())
	}
}

// execute calls the job's function, and reports how that went.
func (r *Runner) execute(x *run) {
	ev := Event{Job: x.job.Name, Outcome: Ran, Scheduled: x.fireTime}
	r.call(func() {
		pprof.SetGoroutineLabels(x.Context)
		start := r.clock.read()
		ev.Start = start.wall
		defer func() { ev.Duration = r.clock.read().since(start, monoClock) }()
		ev.Err = r.runGuarded(x, start.wall)
	}, func(err error) {
		defer r.release(x) // also if a handler calls Goexit
		ev.Err = cmp.Or(err, ev.Err)
		if ev.Err != nil {
			ev.Outcome = Failed
		}
		if !x.isOrphan() {
			x.entry.record(&ev)
		}
		r.report(x.job, &ev)
	})
}

// runGuarded calls the job's function under its Timeout and Config.Wrap. It is
// called without the lock.
func (r *Runner) runGuarded(x *run, start time.Time) error {
	var ctx context.Context = x
	if x.job.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, x.job.Timeout)
		defer cancel()
		defer r.watchForHang(x, start).Stop()
	}
	if r.config.Wrap != nil {
		return r.config.Wrap(ctx, x.job.runCatching)
	}
	return x.job.Run(ctx)
}

// release frees the place of a run that is over.
func (r *Runner) release(x *run) {
	e := x.entry
	r.running--
	e.running--
	if e.job.isDelay && r.started && (!x.isOrphan() || !e.isHeir) {
		// An extra run must not bring forward a first fire time that is further off.
		e.cursor = later(e.cursor, r.clock.read().mono.Add(e.job.period))
	}
	r.untrack(x)
	r.retire(e)
	r.promote()
}

// runCatching makes a panic an error, for a Wrap to count or retry like any other.
func (j *job) runCatching(ctx context.Context) (err error) {
	defer func() { err = orPanic(err, recover()) }()
	return j.Run(ctx)
}

// watchForHang reports x as failed if it does not heed its Timeout. Nothing can
// end a goroutine, so the run goes on, and still counts for Overlap.
func (r *Runner) watchForHang(x *run, start time.Time) *time.Timer {
	timeout := x.job.Timeout
	limit := timeout + min(timeout, r.config.StopTimeout, forever-timeout)
	return time.AfterFunc(limit, func() {
		r.mu.Lock()
		defer r.unlock()
		if !r.closed {
			err := fmt.Errorf("the run has not returned %v after its Timeout of %v: %w", limit-timeout, timeout, context.DeadlineExceeded)
			r.announce(x, Event{Outcome: Failed, Start: start, Duration: limit, Err: err})
		}
	})
}
