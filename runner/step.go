package runner

import (
	"log/slog"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// When the wall clock is set back, the rule is that of Debian's cron. What fires
// again depends on how far the clock is behind the latest time that it has shown:
//
//	under smallStep    nothing
//	up to correction   cadences, but no time of day
//	more               everything, as the old time was simply wrong
const (
	smallStep  = time.Minute
	correction = zone.Correction
)

// watchClock compares the two clocks until the Runner stops. Timers count monotonic
// time, so only looking again reveals a step or a suspend. At the last look, the
// wall clock was so far behind the latest time that it had shown.
func (r *Runner) watchClock(last reading, behind time.Duration) {
	r.after(r.clock.poll, func() { // whose end sets the timer by the new time
		now := r.clock.read()
		passed := now.since(last, wallClock)
		step := passed - now.since(last, monoClock)
		if step.Abs() >= time.Second {
			r.logLater(slog.LevelWarn, "the clock has stepped, or the machine has slept", slog.Duration("by", step.Round(time.Millisecond)))
		}
		total := behind - step // steps add up until the clock has caught up
		behind = max(behind-passed, 0)
		if step <= -time.Second && total >= smallStep {
			for _, e := range r.jobs {
				r.chores.push(func() { r.setBack(e, total) })
			}
			if total > correction {
				behind = 0
			}
		}
		r.watchClock(now, behind)
	})
}

// setBack plans e again, now that the wall clock is so far behind.
func (r *Runner) setBack(e *entry, behind time.Duration) {
	if e.state == removed {
		return
	}
	now := r.clock.read()
	r.rewind(e, now, behind)
	r.touch(e)
	switch {
	case e.job.clock == wallClock:
		r.plan(e, now)
	case e.state == ended && behind > correction: // the wrong time may have taken it past Until
		e.passOver(now)
		r.plan(e, now)
	}
}

// checkLastRun takes a last run in the future to mean that the clock has been set back since.
func (r *Runner) checkLastRun(e *entry, lastRun time.Time, now reading) {
	ahead := lastRun.Sub(now.on(wallClock))
	if ahead < smallStep {
		return
	}
	r.rewind(e, now, ahead)
	if !r.loggedLastRun { // after a restart, that of most jobs would be
		r.loggedLastRun = true
		r.logLater(slog.LevelWarn, "the last run is in the future", slog.String("job", e.job.Name), slog.Duration("by", ahead))
	}
}

func (r *Runner) rewind(e *entry, now reading, behind time.Duration) {
	repeats := e.rewind(now, behind)
	if j := e.job; repeats && j.OnRewind != nil {
		r.chores.push(func() { r.handle(j, func() { j.OnRewind(now.on(wallClock)) }) })
	}
}
