package runner

import (
	"context"
	"fmt"
	"runtime/pprof"
	"time"
)

// A run is one call of a job's function. On its way it may wait for an earlier run
// and for a place (see overlap.go), for the disk (save.go) and for its task.
type run struct {
	*job // its Context makes the run a context.Context

	entry    *entry
	fireTime time.Time // on the wall clock
	extra    bool      // it was asked for, and is not from the trigger
	orphan   bool      // its job has been removed
	held     bool      // it has had to wait for a file that could not be written
}

func (e *entry) newRun(fireTime time.Time) *run {
	return &run{job: e.job, entry: e, fireTime: fireTime}
}

// begin has a task call the job's function, and report how that went.
func (r *Runner) begin(x *run) {
	r.mu.Go(func() {
		pprof.SetGoroutineLabels(x.Context)
		start := time.Now()
		guard(func() error { return r.invoke(x, start) }, func(err error) { r.finish(x, start, err) })
	})
}

// invoke calls the job's function under its Timeout and Config.Wrap, without the lock.
func (r *Runner) invoke(x *run, start time.Time) error {
	var ctx context.Context = x
	if x.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, x.timeout)
		defer cancel()
		defer r.watchForHang(x, start).Stop()
	}
	if r.config.Wrap != nil {
		return r.config.Wrap(ctx, x.runCatching)
	}
	return x.run(ctx)
}

// finish is called without the lock. It counts a run that has ended, reports it, and
// then frees its place.
func (r *Runner) finish(x *run, start time.Time, err error) {
	took := time.Since(start)
	if err == nil && r.config.OnEvent == nil { // there is nobody to report to, and so no Event to allocate
		r.mu.Post(func() {
			x.count(x.ended(start, took, nil))
			r.release(x)
		})
		return
	}
	ev := x.ended(start, took, err)
	r.mu.Post(func() { x.count(ev) })
	defer r.mu.Post(func() { r.release(x) }) // also if a handler calls Goexit
	r.report(x.job, ev)
}

// ended returns the event of a run that returned err.
func (x *run) ended(start time.Time, took time.Duration, err error) *Event {
	ev := &Event{Job: x.name, Outcome: Ran, Scheduled: x.fireTime, Start: start, Duration: took, Err: err}
	if err != nil {
		ev.Outcome = Failed
	}
	return ev
}

// runCatching makes a panic an error, for a Wrap to count or retry like any other.
func (j *job) runCatching(ctx context.Context) (err error) {
	guard(func() error { return j.run(ctx) }, func(result error) { err = result })
	return err
}

// watchForHang reports x as failed if it does not heed its Timeout. Nothing can
// end a goroutine, so the run goes on, and still counts for Overlap.
func (r *Runner) watchForHang(x *run, start time.Time) *time.Timer {
	timeout := x.timeout
	limit := timeout + min(timeout, r.config.StopTimeout, forever-timeout)
	return r.after(limit, func() {
		err := fmt.Errorf("the run has not returned %v after its Timeout of %v: %w", limit-timeout, timeout, context.DeadlineExceeded)
		r.announce(x, Event{Outcome: Failed, Start: start, Duration: limit, Err: err})
	})
}
