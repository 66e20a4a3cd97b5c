package runner

import (
	"fmt"
	"slices"
)

// This file decides when a run may begin, by its job's Overlap and by MaxConcurrent.

// Why a run is skipped.
var (
	errOverlap   = fmt.Errorf("%w: an earlier run is still going", ErrBusy)
	errOverflow  = fmt.Errorf("%w: the backlog is full", ErrBusy)
	errWithdrawn = fmt.Errorf("%w: it was paused or removed while the run waited", ErrBusy)
	errStopped   = fmt.Errorf("%w: the %w while the run waited", ErrBusy, ErrClosed)
)

// admit applies an overlap rule, and reports whether x was accepted.
func (r *Runner) admit(x *run, overlap Overlap) bool {
	e := x.entry
	switch {
	case len(e.runs) > 0 && overlap == Skip:
		r.skip(x, errOverlap)
		return false
	case len(e.waiting()) >= MaxBacklog:
		r.skip(x, errOverflow)
		return false
	}
	e.runs = append(e.runs, x)
	if e.job.isDelay && e.state == queued {
		e.setState(delayed) // the delay starts again when this run ends
	}
	r.lineUp(e)
	r.promote()
	return true
}

func (r *Runner) skip(x *run, why error) { r.announce(x, Event{Outcome: Skipped, Err: why}) }

// wantsPlace reports whether e has a run that waits for nothing but a place.
func (e *entry) wantsPlace() bool {
	return len(e.waiting()) > 0 && (e.running == 0 || e.job.Overlap == Allow)
}

// lineUp puts e in the line for a place, if it wants one.
func (r *Runner) lineUp(e *entry) {
	if e.wantsPlace() && !e.inLine {
		e.inLine = true
		r.line.push(e)
	}
}

func (r *Runner) hasPlace() bool {
	limit := r.config.MaxConcurrent
	return (limit <= 0 || r.running < limit) && (r.file == nil || !r.file.holding)
}

// promote gives the free places to the jobs whose turn it is.
func (r *Runner) promote() {
	for len(r.line) > 0 && (r.hasPlace() || r.closed) {
		e := r.line.pop()
		e.inLine = false
		if e.wantsPlace() { // it may have been removed or replaced meanwhile
			r.takeTurn(e.waiting()[0])
		}
	}
}

// takeTurn gives x a place, or skips it if it is no longer wanted.
func (r *Runner) takeTurn(x *run) {
	e := x.entry
	switch {
	case r.closed:
		r.withdraw(x, errStopped)
	case e.state == paused && !x.extra:
		r.withdraw(x, errWithdrawn)
	default:
		r.running++
		e.running++
		x.job = e.job // it may have been replaced meanwhile
		r.lineUp(e)
		if r.file != nil {
			r.store(e)
			r.file.unsynced.push(x)
		} else {
			r.ready.push(x)
		}
	}
}

// withdraw skips a run that has no place. Its fire time has not been dealt with
// after all: Resume runs it if it is a Once, and so does the next Open.
func (r *Runner) withdraw(x *run, why error) {
	r.skip(x, why)
	x.entry.position = x.entry.without(x, r.clock.read())
	r.retire(x)
}

// release frees the place of a run that is over.
func (r *Runner) release(x *run) {
	e := x.entry
	r.running--
	e.running--
	if e.job.isDelay && r.started && !x.orphan {
		r.restartDelay(e)
	}
	r.retire(x)
	r.promote()
}

// restartDelay counts a fixed delay from now. An extra run must not bring forward a
// first fire time that is further off.
func (r *Runner) restartDelay(e *entry) {
	e.cursor = later(e.cursor, r.clock.read().mono.Add(e.job.period))
}

// retire drops x from its job's runs, and sees to whatever waited for that.
func (r *Runner) retire(x *run) {
	e := x.entry
	i := slices.Index(e.runs, x)
	e.runs = slices.Delete(e.runs, i, i+1)
	r.touch(e)
	r.lineUp(e)
	switch {
	case e.state == removed:
		r.forget(e)
	case e.state == delayed && !e.hasOwnRuns():
		r.plan(e, r.clock.read())
	}
}
