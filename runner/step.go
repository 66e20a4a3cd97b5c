package runner

import (
	"log/slog"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// pollInterval returns how often to look for a clock step, or 0 for never. Under
// testing/synctest there is one clock, with no monotonic part, and it cannot step.
// Not polling it lets a test pass a year in milliseconds.
func pollInterval() time.Duration {
	if t := time.Now(); t == t.Round(0) { //nolint:staticcheck // Equal would ignore the monotonic part.
		return 0
	}
	return time.Second
}

// watchClock compares the two clocks until the Runner stops. Timers count monotonic
// time, so only looking again reveals a step or a suspend.
func (r *Runner) watchClock(watch timing.Watch) {
	r.after(r.poll, func() {
		now := r.now()
		step, behind := watch.Look(now)
		if step != 0 {
			r.logLater(slog.LevelWarn, "the clock has stepped, or the machine has slept", slog.Duration("by", step.Round(time.Millisecond)))
		}
		if behind > 0 {
			r.setBack(now, behind)
		}
		r.setTimer(&r.agendas[timing.Wall])
		r.watchClock(watch)
	})
}

// setBack plans the jobs again, now that the wall clock is behind by this much.
func (r *Runner) setBack(now timing.Reading, behind time.Duration) {
	for _, e := range r.jobs {
		if e.state == removed {
			continue
		}
		replan, repeats := e.position.Rewind(now, behind)
		r.touch(e)
		r.tellSetback(e.job, timing.Setback{Repeats: repeats}, now)
		if replan {
			r.plan(e, now)
		}
	}
}

// tellSetback calls the job's OnRewind, and logs a last run that lies in the future.
func (r *Runner) tellSetback(j *job, s timing.Setback, now timing.Reading) {
	if s.Repeats && j.onRewind != nil {
		r.mu.Go(func() { r.handle(j, func() { j.onRewind(now.On(timing.Wall)) }) })
	}
	if s.By > 0 && !r.loggedLastRun { // once only: after a restart it would be logged for most jobs
		r.loggedLastRun = true
		r.logLater(slog.LevelWarn, "the last run is in the future", slog.String("job", j.name), slog.Duration("by", s.By))
	}
}
