package runner

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// There is no scheduler goroutine. Entries wait in a queue for each clock, and one
// timer is set for the first of them.

const forever = time.Duration(math.MaxInt64)

// batch is how many jobs are fired in a row, before their runs have a turn.
const batch = 128

// enqueue makes e wait until wake, on its job's clock.
func (r *Runner) enqueue(e *entry, wake time.Time) {
	clock := e.job.rules.Clock
	e.setState(queued)
	r.queues[clock].Push(&e.item, e, wake.Sub(r.epoch.On(clock)))
	if r.queues[clock].First() == &e.item {
		r.setTimer()
	}
}

// setTimer sets the timer for the next job that is due. If that is removed, the timer
// goes off early, which does no harm.
func (r *Runner) setTimer() {
	if r.firing {
		return // fireBatch comes here when it is done
	}
	switch wait := r.untilDue(); {
	case wait == forever:
	case r.timer == nil:
		r.timer = r.after(wait, r.wake)
	default:
		r.timer.Reset(wait)
	}
}

// untilDue returns the time until the next job is due, which may be forever.
func (r *Runner) untilDue() time.Duration {
	wait, now := forever, r.now()
	for _, clock := range clocks {
		first, elapsed := r.queues[clock].First(), now.Since(r.epoch, clock)
		switch {
		case first == nil:
		case first.Due <= elapsed:
			return 0
		case first.Due-elapsed > 0: // else it overflowed
			wait = min(wait, first.Due-elapsed)
		}
	}
	return wait
}

var clocks = [...]timing.Clock{timing.Wall, timing.Mono}

func (r *Runner) wake() {
	if !r.firing {
		r.fireBatch()
	}
}

// fireBatch fires some of the jobs that are due. It leaves the rest to a task, which
// comes after the runs of these.
func (r *Runner) fireBatch() {
	r.firing = true
	now := r.now()
	for _, clock := range clocks {
		elapsed := now.Since(r.epoch, clock)
		for range batch {
			first := r.queues[clock].First()
			if first == nil || first.Due > elapsed {
				break
			}
			e := first.Value
			r.advance(e, now, true)
			if e.state == queued && e.item.Due <= elapsed {
				break // it is due again, and would overlap a run that has had no chance to start
			}
		}
	}
	if r.untilDue() == 0 {
		r.crew.Go(r.whileOpen(r.fireBatch))
		return
	}
	r.firing = false
	r.setTimer()
}

// after calls f with the lock when d has passed, unless the Runner has stopped. It
// does not need the lock itself.
func (r *Runner) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, r.whileOpen(f))
}

// whileOpen returns a function that takes the lock and calls f, unless the Runner has stopped.
func (r *Runner) whileOpen(f func()) func() {
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.closed {
			f()
		}
	}
}
