package runner

import (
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
//
// The functions that every run passes through keep few variables. A job that blocks
// then fits the stack that a goroutine starts with, and a crowd of them need not
// wait while their stacks are copied.
func (r *Runner) execute(x *run) {
	var ev Event
	ev.Job, ev.Scheduled = x.job.Name, x.fireTime
	r.call(func() { r.invoke(x, &ev) }, func(err error) { r.finish(x, &ev, err) })
}

// invoke times the job's function. It is called without the lock.
func (r *Runner) invoke(x *run, ev *Event) {
	pprof.SetGoroutineLabels(x.Context)
	ev.Start = time.Now()
	defer func() { ev.Duration = time.Since(ev.Start) }()
	if x.job.Timeout > 0 || r.config.Wrap != nil {
		ev.Err = r.runGuarded(x, ev.Start)
	} else {
		ev.Err = x.job.Run(x)
	}
}

// finish counts and reports a run that has returned, or else was cut short by err.
func (r *Runner) finish(x *run, ev *Event, err error) {
	defer r.release(x) // also if a handler calls Goexit
	if err != nil {
		ev.Err = err
	}
	ev.Outcome = Ran
	if ev.Err != nil {
		ev.Outcome = Failed
	}
	x.count(ev)
	if ev.Err != nil || r.config.OnEvent != nil { // else report has nothing to do, and would only grow the stack
		r.report(x.job, ev)
	}
}

// runGuarded calls the job's function under its Timeout and Config.Wrap.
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
