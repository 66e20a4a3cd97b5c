package runner

import (
	"context"
	"errors"
	"runtime/pprof"
	"time"
)

// Why a run was skipped or missed.
var (
	errOverlap   = errors.New("an earlier run is still going")
	errOverflow  = errors.New("the backlog is full")
	errWithdrawn = errors.New("paused, removed or stopped while the run was waiting")
	errOverdue   = errors.New("the fire time is overdue")
)

// A run is one call of a job's function. On its way it may wait in the entry's
// backlog, then in Runner.waiting, then in Runner.ready.
type run struct {
	entry     *entry
	scheduled time.Time
	manual    bool // from RunNow
}

// admit applies the overlap rule, and reports whether x was accepted.
func (r *Runner) admit(x run) bool {
	e := x.entry
	switch {
	case e.active > 0 && e.overlap == Skip:
		r.skip(x, errOverlap)
		return false
	case e.queued() >= MaxBacklog:
		r.skip(x, errOverflow)
		return false
	case e.active > 0 && e.overlap == Queue:
		if e.backlog == nil {
			e.backlog = new(fifo[run])
		}
		e.backlog.push(x)
	default:
		if e.kind == kindDelay {
			r.dequeue(e) // the delay starts again when this run ends
		}
		e.active++
		r.waiting.push(x)
		r.promote()
	}
	return true
}

func (e *entry) queued() int { return int(e.active-e.running) + e.backlog.len() }

func (r *Runner) skip(x run, why error) {
	r.announce(x.entry, Event{Outcome: Skipped, Scheduled: x.scheduled, Err: why})
}

// promote makes waiting runs ready, as far as MaxConcurrent allows.
func (r *Runner) promote() {
	limit := r.config.MaxConcurrent
	for r.waiting.len() > 0 && (limit <= 0 || r.running < limit || r.closed) {
		x := r.waiting.pop()
		e := x.entry
		if r.closed || e.removed || e.paused && !x.manual {
			r.skip(x, errWithdrawn)
			r.retire(e, r.clock.read())
			continue
		}
		r.running++
		e.running++
		r.ready.push(x)
	}
}

// retire ends an active run of e, and lets in whatever waited for that.
func (r *Runner) retire(e *entry, end reading) {
	e.active--
	switch {
	case e.backlog != nil && (e.active == 0 || e.overlap == Allow):
		e.active++
		r.waiting.push(e.backlog.pop())
		if e.backlog.len() == 0 {
			e.backlog = nil
		}
	case e.active == 0 && e.kind == kindDelay:
		r.restartDelay(e, end)
	}
}

// execute calls the job's function, and reports how it went.
func (r *Runner) execute(x run) {
	e, s := x.entry, x.entry.spec
	var start, end reading
	r.call(func() error {
		ctx := pprof.WithLabels(&runContext{r.ctx, r, s.name, x.scheduled}, pprof.Labels("job", s.name))
		pprof.SetGoroutineLabels(ctx)
		if s.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, s.timeout)
			defer cancel()
		}
		start = r.clock.read()
		defer func() { end = r.clock.read() }()
		return s.run(ctx)
	}, func(err error) {
		defer func() {
			pprof.SetGoroutineLabels(context.Background())
			r.running--
			e.running--
			r.retire(e, end)
			r.promote()
		}()
		ev := Event{Job: s.name, Outcome: Ran, Scheduled: x.scheduled, Start: start.wall, Duration: end.mono.Sub(start.mono), Err: err}
		if err != nil {
			ev.Outcome = Failed
		}
		e.tally.add(&ev)
		r.report(s, &ev)
	})
}
