package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime/pprof"
	"time"
)

// A run is one call of a job's function. On its way it may wait for an earlier run
// and for a place (see overlap.go), for the disk (save.go) and for a worker.
type run struct {
	context.Context

	entry    *entry
	job      *job
	fireTime time.Time // on the wall clock
	extra    bool      // it was asked for, and is not from the trigger
	orphan   bool      // its job has been removed
	held     bool      // it has had to wait for a file that could not be written
}

func (e *entry) newRun(fireTime time.Time) *run {
	return &run{Context: e.job.ctx, entry: e, job: e.job, fireTime: fireTime}
}

// execute calls the job's function, and reports how that went.
func (r *Runner) execute(x *run) {
	ev := Event{Job: x.job.Name, Outcome: Ran, Scheduled: x.fireTime}
	r.call(func() {
		pprof.SetGoroutineLabels(x.Context)
		start := r.clock.read()
		ev.Start = start.wall
		defer func() { ev.Duration = time.Since(start.mono) }() // this reads one clock, not both
		ev.Err = r.runGuarded(x, start.wall)
	}, func(err error) {
		defer r.release(x) // also if a handler calls Goexit
		ev.Err = cmp.Or(err, ev.Err)
		if ev.Err != nil {
			ev.Outcome = Failed
		}
		x.count(&ev)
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
	return r.after(limit, func() {
		err := fmt.Errorf("the run has not returned %v after its Timeout of %v: %w", limit-timeout, timeout, context.DeadlineExceeded)
		r.announce(x, Event{Outcome: Failed, Start: start, Duration: limit, Err: err})
	})
}
