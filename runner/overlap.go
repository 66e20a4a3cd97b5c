package runner

import (
	"fmt"
	"slices"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// This file decides when a run may begin, by its job's Overlap and by MaxConcurrent.

// Why a run is skipped.
var (
	errOverlap   = fmt.Errorf("%w: an earlier run is still going", ErrBusy)
	errOverflow  = fmt.Errorf("%w: the backlog is full", ErrBusy)
	errWithdrawn = fmt.Errorf("%w: it was paused or removed while the run waited", ErrBusy)
	errStopped   = fmt.Errorf("%w: the %w while the run waited", ErrBusy, ErrClosed)
)

// admit applies the job's Overlap, and reports whether x was accepted.
func (r *Runner) admit(x *run) bool {
	e := x.entry
	switch {
	case len(e.runs) > 0 && e.job.overlap == Skip && !x.waitsAnyway():
		r.skip(x, errOverlap)
		return false
	case len(e.waiting()) >= MaxBacklog:
		r.skip(x, errOverflow)
		return false
	}
	e.runs = append(e.runs, x)
	if e.job.rules.IsDelay && e.state == queued {
		e.setState(delayed) // the delay starts again when this run ends
	}
	r.lineUp(e)
	r.promote()
	return true
}

// waitsAnyway reports whether x, from the trigger, waits for an earlier run even under
// Skip. A new job is not to blame for the run of a removed one.
func (x *run) waitsAnyway() bool {
	return !x.extra && (!x.entry.hasOwnRuns() || x.rules.HasNoLaterChance(x.fireTime))
}

func (r *Runner) skip(x *run, why error) { r.announce(x, Event{Outcome: Skipped, Err: why}) }

// wantsPlace reports whether e has a run that waits for nothing but a place.
func (e *entry) wantsPlace() bool {
	return len(e.waiting()) > 0 && (e.running == 0 || e.job.overlap == Allow)
}

// lineUp puts e in the line for a place, if it wants one.
func (r *Runner) lineUp(e *entry) {
	if e.wantsPlace() && !e.inLine {
		e.inLine = true
		r.line.Push(e)
	}
}

func (r *Runner) hasPlace() bool {
	limit := r.config.MaxConcurrent
	return (limit <= 0 || r.running < limit) && (r.file == nil || !r.file.holding)
}

// promote gives the free places to the jobs whose turn it is.
func (r *Runner) promote() {
	for len(r.line) > 0 && (r.hasPlace() || r.closed) {
		e := r.line.Pop()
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
			r.beginOnceSynced(x)
		} else {
			r.begin(x)
		}
	}
}

// withdraw skips a run that has no place. Its fire time has not been dealt with
// after all: Resume runs it if it is a Once, and so does the next Open.
func (r *Runner) withdraw(x *run, why error) {
	r.skip(x, why)
	x.takeBack(&x.entry.position, r.now())
	r.retire(x)
}

// takeBack moves p to before the fire time of x, if that is one of the job's own.
func (x *run) takeBack(p *timing.Position, now timing.Reading) {
	if !x.extra && !x.orphan {
		p.TakeBack(x.fireTime, &x.rules, now)
	}
}

// release frees the place of a run that is over.
func (r *Runner) release(x *run) {
	e := x.entry
	r.running--
	e.running--
	if e.job.rules.IsDelay && r.started && !x.orphan {
		e.position.RestartDelay(r.now())
	}
	r.retire(x)
	r.promote()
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
		r.plan(e, r.now())
	}
}
