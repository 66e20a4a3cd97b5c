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
// backlog, then in shard.waiting, then in shard.ready.
type run struct {
	entry     *entry
	scheduled time.Time
	manual    bool // from RunNow
}

// admit applies the overlap rule, and reports whether x was accepted.
func (h *shard) admit(x run) bool {
	e := x.entry
	switch {
	case e.active > 0 && e.overlap == Skip:
		h.skip(x, errOverlap)
		return false
	case e.waiting() >= MaxBacklog:
		h.skip(x, errOverflow)
		return false
	case e.active > 0 && e.overlap == Queue:
		e.history.troubled().backlog.push(x)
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

// waiting returns the number of runs that are accepted and not yet ready.
func (e *entry) waiting() int { return int(e.active-e.running) + e.backlog() }

func (e *entry) backlog() int {
	if e.history.trouble == nil {
		return 0
	}
	return e.history.backlog.len()
}

func (h *shard) skip(x run, why error) {
	h.announce(x.entry, Event{Outcome: Skipped, Scheduled: x.scheduled, Err: why})
}

// promote makes waiting runs ready, as far as MaxConcurrent allows.
func (h *shard) promote() {
	limit := h.config.MaxConcurrent
	for h.waiting.len() > 0 && (limit <= 0 || h.running < limit || h.closed) {
		x := h.waiting.pop()
		e := x.entry
		if h.closed || e.removed || e.paused && !x.manual {
			h.skip(x, errWithdrawn)
			h.retire(e)
			continue
		}
		h.running++
		e.running++
		h.ready.push(x)
	}
}

// retire ends an active run of e, and lets in whatever waited for that.
func (h *shard) retire(e *entry) {
	e.active--
	switch {
	case e.backlog() > 0 && (e.active == 0 || e.overlap == Allow):
		e.active++
		h.waiting.push(e.history.backlog.pop())
	case e.active == 0 && e.kind == kindDelay:
		h.restartDelay(e)
	}
}

// execute calls the job's function, reports how it went, and returns the time
// when it has. Reading the clock is a large part of what a quick run costs.
func (h *shard) execute(x run) (end reading) {
	e, s := x.entry, x.entry.definition
	var start reading
	h.call(func() error {
		labelled := pprof.WithLabels(h.ctx, pprof.Labels("job", s.name))
		pprof.SetGoroutineLabels(labelled)
		var ctx context.Context = &runContext{labelled, s, x.scheduled}
		if s.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, s.timeout)
			defer cancel()
		}
		start = h.clock.read()
		defer func() { end = h.clock.read() }()
		return s.run(ctx)
	}, func(err error) {
		defer func() {
			pprof.SetGoroutineLabels(context.Background())
			h.running--
			e.running--
			h.retire(e)
			h.promote()
		}()
		ev := Event{Job: s.name, Outcome: Ran, Scheduled: x.scheduled, Start: start.wall, Duration: end.mono.Sub(start.mono), Err: err}
		if err != nil {
			ev.Outcome = Failed
		}
		e.history.add(&ev)
		h.report(s, &ev)
		if err != nil || h.config.OnEvent != nil { // a handler has taken time
			end = h.clock.read()
		}
	})
	return end
}
