package runner

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// There is no scheduler goroutine. Entries wait in a queue for each clock, and one
// timer is set for the first of them.

const forever = time.Duration(math.MaxInt64)

// batch is how many jobs are fired in a row, before their runs begin.
const batch = 128

var clocks = [...]timing.Clock{timing.Wall, timing.Mono}

// enqueue makes e wait until wake, on its job's clock. The caller sees to the timer.
func (r *Runner) enqueue(e *entry, wake time.Time) {
	clock := e.job.rules.Clock
	e.setState(queued)
	r.queues[clock].Push(&e.item, e, wake.Sub(r.epoch.On(clock)))
}

// setTimerFor sets the timer if e is now the first in its queue.
func (r *Runner) setTimerFor(e *entry) {
	if r.queues[e.job.rules.Clock].First() == &e.item {
		r.setTimer()
	}
}

// setTimer sets the timer for the next job that is due. If that is removed, the timer
// goes off early, which does no harm.
func (r *Runner) setTimer() {
	switch wait := r.untilDue(); {
	case wait == forever:
	case r.timer == nil:
		r.timer = time.AfterFunc(wait, r.fireDue)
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

// fireDue takes the lock, and fires the jobs that are due. It lets go after each batch,
// so that the runs of those begin.
func (r *Runner) fireDue() {
	for more := true; more; {
		r.mu.Lock()
		more = !r.closed && r.fireBatch()
		r.mu.Unlock()
	}
}

// fireBatch fires some jobs, and reports whether the caller must go on with more.
func (r *Runner) fireBatch() (more bool) {
	now, isDueAgain := r.now(), false
	for _, clock := range clocks {
		q, upTo := &r.queues[clock], now.Since(r.epoch, clock)
		for n := 0; q.First() != nil && q.First().Due <= upTo; n++ {
			if n == batch {
				more = true
				break
			}
			e := q.First().Value
			r.advance(e, now, true)
			if e.state == queued && e.item.Due <= upTo {
				isDueAgain, upTo = true, e.item.Due-1
			}
		}
	}
	if isDueAgain { // firing it now would overlap a run that has had no chance to begin
		r.mu.Go(r.fireDue)
		return false
	}
	if !more {
		r.setTimer()
	}
	return more
}

// after calls f with the lock when d has passed, unless the Runner has stopped. It
// does not need the lock itself.
func (r *Runner) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.closed {
			f()
		}
	})
}
