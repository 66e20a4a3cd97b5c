package timing

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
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

// A Watch finds clock steps, by comparing the two clocks from time to time.
type Watch struct {
	Last   Reading
	behind time.Duration // how far Last is behind the latest time that the wall clock has shown
}

// Look returns the step since the last look, if there was one of a second or more. If
// jobs must be rewound for it, it also returns how far the clock is behind.
func (w *Watch) Look(now Reading) (step, behind time.Duration) {
	passed := now.Since(w.Last, Wall)
	step = passed - now.Since(w.Last, Mono)
	behind = w.behind - step // steps add up until the clock has caught up
	w.Last, w.behind = now, max(w.behind-passed, 0)
	switch {
	case step.Abs() < time.Second:
		return 0, 0
	case step > 0 || behind < smallStep:
		return step, 0
	case behind > correction:
		w.behind = 0
	}
	return step, behind
}

// A Setback says how a clock that was set back affects a job. It is zero if none was.
type Setback struct {
	By      time.Duration
	Repeats bool // the job may now have a fire time a second time
}

// checkLastRun takes a last run in the future to mean that the clock has been set back since.
func (p *Position) checkLastRun(lastRun time.Time, now Reading) Setback {
	ahead := lastRun.Sub(now.On(Wall))
	if ahead < smallStep {
		return Setback{}
	}
	return Setback{ahead, p.moveBack(now.On(Wall), ahead)}
}

// Rewind follows a wall clock that is behind by this much, and reports whether the job
// must be planned again.
func (p *Position) Rewind(now Reading, behind time.Duration) (replan, repeats bool) {
	repeats = p.moveBack(now.On(Wall), behind)
	if p.rules.Clock == Mono && p.next.IsZero() && behind > correction { // the wrong time may have taken it past Until
		p.PassOver(now)
		return true, repeats
	}
	return p.rules.Clock == Wall, repeats
}

func (p *Position) moveBack(now time.Time, behind time.Duration) (repeats bool) {
	if behind > correction && p.fired.After(now) {
		p.fired = now
	}
	if p.rules.Clock == Mono || !p.cursor.After(now.Add(1)) {
		return false
	}
	p.cursor = now.Add(1)
	return behind > correction || slices.ContainsFunc(schedule.Parts(p.rules.Trigger), isCadence)
}

func isCadence(part schedule.Kind) bool { return part.Traits().Cadence }
