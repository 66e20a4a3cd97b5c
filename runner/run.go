package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"time"
)

// Why a run was skipped or missed.
var (
	errOverlap   = fmt.Errorf("%w: an earlier run is still going", ErrBusy)
	errOverflow  = fmt.Errorf("%w: the backlog is full", ErrBusy)
	errWithdrawn = fmt.Errorf("%w: it was paused or removed while the run waited", ErrBusy)
	errStopped   = fmt.Errorf("%w: the %w while the run waited", ErrBusy, ErrClosed)
	errOverdue   = errors.New("the fire time is overdue")
)

// A run is one call of a job's function. On its way it may wait in the entry's
// backlog, then in shard.waiting, then in shard.ready.
type run struct {
	context.Context // the Runner's, with the job's pprof label; set once the run is ready

	entry     *entry
	job       *definition
	scheduled time.Time
	life      uint32
	manual    bool // from RunNow
}

func (e *entry) runFor(scheduled time.Time) *run {
	return &run{entry: e, job: e.definition, scheduled: scheduled, life: e.life}
}

// orphaned reports whether x is of a job that has been removed.
func (x *run) orphaned() bool { return x.life != x.entry.life }

// admit applies an overlap rule, and reports whether x was accepted.
func (h *shard) admit(x *run, overlap Overlap) bool {
	e := x.entry
	switch {
	case e.active > 0 && overlap == Skip:
		h.skip(x, errOverlap)
		return false
	case e.waiting() >= MaxBacklog:
		h.skip(x, errOverflow)
		return false
	case e.active > 0 && overlap == Queue:
		e.ownRare().backlog.push(x)
	default:
		if e.kind == kindDelay {
			h.dequeue(e) // the delay starts again when this run ends
		}
		e.active++
		h.waiting.push(x)
		h.promote()
	}
	return true
}

func (h *shard) skip(x *run, why error) { h.announce(x, Event{Outcome: Skipped, Err: why}) }

// promote makes waiting runs ready, as far as MaxConcurrent allows.
func (h *shard) promote() {
	limit := h.config.MaxConcurrent
	for h.waiting.len() > 0 && (limit <= 0 || h.running < limit || h.closed) {
		x := h.waiting.pop()
		switch e := x.entry; {
		case h.closed:
			h.skip(x, errStopped)
			h.retire(e)
		case x.orphaned() || e.paused && !x.manual:
			h.skip(x, errWithdrawn)
			h.keepForResume(x)
			h.retire(e)
		default:
			h.running++
			e.running++
			x.job = e.definition // it may have been replaced meanwhile
			x.Context = h.labelled(e)
			h.ready.push(x)
		}
	}
}

// retire ends an active run of e, and lets in whatever waited for that.
func (h *shard) retire(e *entry) {
	e.active--
	switch {
	case e.backlog.len() > 0 && (e.active == 0 || e.overlap == Allow):
		e.active++
		h.waiting.push(e.backlog.pop())
	case e.active > 0:
	case e.removed:
		h.forget(e)
	case e.kind == kindDelay:
		h.restartDelay(e)
	}
}

// execute is call for the job's function, in one small frame: a job that blocks
// keeps the smallest stack, and the collector has little of it to scan.
func (h *shard) execute(x *run) {
	h.leave()
	pprof.SetGoroutineLabels(x.Context)
	start, err := h.clock.read(), errGoexit
	defer func() { h.finish(x, &start, orPanic(err, recover())) }()
	if x.job.timeout > 0 || h.config.Wrap != nil {
		err = h.runGuarded(x, start.wall)
	} else {
		err = x.job.run(x)
	}
}

// runGuarded calls the job's function under its Timeout and Config.Wrap. It is
// called without the lock.
func (h *shard) runGuarded(x *run, start time.Time) error {
	var ctx context.Context = x
	if x.job.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, x.job.timeout)
		defer cancel()
		defer h.watchForHang(x, start).Stop()
	}
	if h.config.Wrap != nil {
		return h.config.Wrap(ctx, x.job.runCatching)
	}
	return x.job.run(ctx)
}

// finish takes the lock, and ends a run once its handlers have returned.
func (h *shard) finish(x *run, start *reading, err error) {
	e, ev := x.entry, Event{x.job.name, Ran, x.scheduled, start.wall, h.clock.since(start.mono), err}
	if err != nil {
		ev.Outcome = Failed
	}
	h.mu.Lock()
	defer func() {
		h.running--
		e.running--
		h.retire(e)
		h.promote()
	}()
	if !x.orphaned() {
		e.record(&ev)
	}
	h.report(x.job, &ev)
}

// runCatching makes a panic an error, for a Wrap to count or retry like any other.
func (s *definition) runCatching(ctx context.Context) (err error) {
	defer func() { err = orPanic(err, recover()) }()
	return s.run(ctx)
}

// watchForHang reports x as failed if it does not heed its Timeout. Nothing can
// end a goroutine, so the run goes on, and still counts for Overlap.
func (h *shard) watchForHang(x *run, start time.Time) *time.Timer {
	timeout := x.job.timeout
	limit := timeout + min(timeout, h.config.StopTimeout, forever-timeout)
	return time.AfterFunc(limit, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if !h.closed {
			err := fmt.Errorf("the run has not returned %v after its Timeout of %v: %w", limit-timeout, timeout, context.DeadlineExceeded)
			h.announce(x, Event{Outcome: Failed, Start: start, Duration: limit, Err: err})
			h.dispatch()
		}
	})
}
