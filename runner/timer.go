package runner

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/queue"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// There is no scheduler goroutine. A timer starts a round, which fires each job that is
// due once, a batch at a time. The next round waits until their runs have begun. Else a
// quick job that is due again would be skipped for a run that has had no chance.

const forever = time.Duration(math.MaxInt64)

// batchSize is how many jobs are fired, or stored, in one hold of the lock.
const batchSize = 512

// An agenda holds the entries that wait for a fire time on one clock.
type agenda struct {
	queue.ByDue[*entry]
	clock   timing.Clock
	timer   *time.Timer
	unbegun int // batches of runs that have yet to begin
}

func (r *Runner) agendaOf(e *entry) *agenda { return &r.agendas[e.job.rules.Clock] }

// enqueue makes e wait until wake, on its job's clock. The caller sees to the timer.
func (r *Runner) enqueue(e *entry, wake time.Time) {
	a := r.agendaOf(e)
	e.setState(queued)
	a.Push(&e.item, e, wake.Sub(r.epoch.On(a.clock)))
}

// setTimerFor sets the timer if e is now the first of its agenda.
func (r *Runner) setTimerFor(e *entry) {
	if a := r.agendaOf(e); a.First() == &e.item {
		r.setTimer(a)
	}
}

// setTimer sets the timer for the first entry of a. If that is removed, the timer goes
// off early, which does no harm.
func (r *Runner) setTimer(a *agenda) {
	first := a.First()
	if first == nil {
		return
	}
	wait := r.epoch.On(a.clock).Add(first.Due).Sub(r.now().On(a.clock))
	if a.timer == nil {
		a.timer = r.after(wait, func() { r.fireRound(a) })
	} else {
		a.timer.Reset(wait)
	}
}

// fireRound fires the entries of a that are due, or else sets its timer. It lets go of
// the lock between batches, so that the runs of one begin while it fires the next.
func (r *Runner) fireRound(a *agenda) {
	if a.unbegun > 0 || r.closed {
		return
	}
	now := r.now()
	upTo := now.Since(r.epoch, a.clock)
	isDue := func() bool { return !r.closed && a.First() != nil && a.First().Due <= upTo }
	if !isDue() {
		r.setTimer(a)
		return
	}
	a.unbegun++ // so that no other round starts meanwhile
	for n := 1; isDue(); n++ {
		e := a.First().Value
		r.advance(e, now, true)
		if e.state == queued {
			upTo = min(upTo, e.item.Due-1)
		}
		if n%batchSize == 0 {
			r.endBatch(a)
			r.mu.Unlock()
			r.mu.Lock()
			now = r.now()
			upTo = min(upTo, now.Since(r.epoch, a.clock)) // in case the clock was set back
		}
	}
	r.endBatch(a)
	a.unbegun--
}

// endBatch holds back the next round until the tasks that are now waiting have begun.
func (r *Runner) endBatch(a *agenda) {
	a.unbegun++
	r.mu.Go(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		a.unbegun--
		r.fireRound(a)
	})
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
