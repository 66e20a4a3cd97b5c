package runner

import (
	"log/slog"
	"time"
)

// When the wall clock is set back, the rule is that of Debian's cron, which
// counts in minutes. How far the clock is behind decides what fires again.
const (
	smallStep  = time.Minute   // less: nothing. From here on: a cadence, but no time of day
	correction = 3 * time.Hour // more: everything, as the old time was simply wrong
)

// watchClock compares the two clocks until the Runner stops. Timers count
// monotonic time, so only looking again reveals a step or a suspend. behind is
// how much the wall clock had yet to make up when it was last read.
func (r *Runner) watchClock(last reading, behind time.Duration) {
	time.AfterFunc(r.clock.poll, func() {
		if r.hasStopped() {
			return
		}
		now := r.clock.read()
		passed := now.on(wallClock).Sub(last.on(wallClock))
		step := passed - now.mono.Sub(last.mono)
		behind = max(behind-passed, 0)
		for i := range r.shards {
			r.shards[i].noteStep(step, behind)
		}
		if behind > correction {
			behind = 0
		}
		r.watchClock(now, behind)
	})
}

// noteStep takes the lock and acts on a step of the wall clock, which may be 0.
func (h *shard) noteStep(step, behind time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return
	}
	if step.Abs() >= time.Second && h == &h.shards[0] {
		h.logLater(slog.LevelWarn, "the clock has stepped, or the machine has slept", slog.Duration("by", step.Round(time.Millisecond)))
	}
	if -step >= smallStep {
		for _, e := range h.jobs {
			h.chores.push(func() { h.setBack(e, behind) })
		}
	}
	h.dispatch()
}

// setBack plans e again, now that the clock is that far behind where it was.
func (h *shard) setBack(e *entry, behind time.Duration) {
	if e.removed || !e.begun || h.closed {
		return
	}
	now := h.clock.read()
	if fired := h.lastFired(e); fired.After(now.on(wallClock)) {
		e.spend(fired)
		h.setFired(e, now.wall)
	}
	if behind > correction && !e.spent.IsZero() {
		e.ownRare().spent = time.Time{}
	}
	if e.clock == monoClock {
		if behind <= correction || !e.slot.IsZero() {
			return
		}
		e.settled = false // the wrong time may have taken it past its Until
	}
	fresh := *e.definition // a new pointer overtakes a timeline that has the old time
	h.begin(e, &fresh, now)
}

// trustedLastRun returns the LastRun of e, or zero if that is so far in the
// future that the clock must have been set back since.
func (h *shard) trustedLastRun(e *entry, now reading) time.Time {
	ahead := e.lastRun.Sub(now.on(wallClock))
	if ahead < smallStep {
		return e.lastRun
	}
	if ahead <= correction {
		e.spend(e.lastRun)
	}
	if !h.loggedLastRun.Swap(true) {
		h.logLater(slog.LevelWarn, "LastRun is in the future", slog.String("job", e.name), slog.Duration("by", ahead))
	}
	return time.Time{}
}

// spend keeps e's times of day from firing up to and including t.
func (e *entry) spend(t time.Time) { e.ownRare().spent = later(e.spent, t) }
