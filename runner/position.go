package runner

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// A position is how far a job has got through its fire times. Whatever happens to
// a job (a Replace, a pause, a clock step) first moves its position, by a function
// of this file. None of them calls the user's code. A planner then finds the next
// fire time from the position alone.
type position struct {
	// cursor is on the job's clock. The fire times before it have been dealt with.
	// A trigger on the monotonic clock has no instants of its own, so there the
	// cursor is itself the next fire time.
	cursor time.Time

	// fired is the latest wall time that the job has fired for. It is after the
	// cursor only if the clock has been set back.
	fired time.Time

	// notBefore is the end of InitialDelay, on the monotonic clock. Jitter counts from
	// there at the earliest, which spreads out jobs that are overdue when they start.
	notBefore time.Time
}

// countFromNow starts a trigger that the job has not had before. old is the job
// that it replaces, or nil.
func (e *entry) countFromNow(old *job, now reading) {
	j, before, wasHeld := e.job, e.cursor, e.notBefore.After(now.mono)
	e.notBefore = now.mono.Add(j.InitialDelay)
	if j.clock == monoClock {
		e.cursor = e.notBefore
		if j.Trigger.WaitsFirst() {
			first := j.Trigger.Until(time.Time{}).Next(now.on(wallClock).Add(j.InitialDelay))
			e.cursor = now.fromWall(monoClock, first)
		}
		return
	}
	wall := now.on(wallClock)
	e.cursor = wall
	if j.period == 0 {
		e.cursor = wall.Add(1) // strictly after now, like Next; only a rate fires at once
	}
	if old != nil && old.clock == wallClock {
		e.cursor = later(e.cursor, before) // after a small step back, repeat nothing
		if reached(e.next, wall) && !wasHeld {
			e.cursor = e.next // it was about to fire, which the new trigger may too
		}
	}
	// A Once that has passed runs late, unless the job has had it already.
	at := j.Trigger.lastOnce(later(wall, e.fired))
	hadIt := old != nil && old.Trigger.isOnceAt(at) && at.Before(before)
	if !at.IsZero() && !hadIt && !j.onceIsOld {
		e.position = e.backTo(at, wallClock)
	}
}

// sameGrid reports whether two triggers differ in their bounds at most. The start
// of a rate is more than a bound, as it places the fire times.
func sameGrid(t, u Trigger) bool {
	unbounded := func(t Trigger) Trigger {
		if t.Rate() == 0 {
			t = t.From(time.Time{})
		}
		return t.Until(time.Time{})
	}
	return unbounded(t).Equal(unbounded(u))
}

// rebound follows a change of bounds. It passes over what the old ones kept out,
// which was never due.
func (e *entry) rebound(old Trigger, now reading) {
	oldFrom, oldUntil := old.Bounds()
	from, until := e.job.Trigger.Bounds()
	keptOutEarly := !from.Equal(oldFrom) && oldFrom.After(now.toWall(e.job.clock, e.cursor))
	keptOutLate := !until.Equal(oldUntil) && reached(oldUntil, now.wall)
	if keptOutEarly || keptOutLate {
		e.passOver(now)
	}
}

// goOnAfter moves e to just after a run that an earlier process made.
func (e *entry) goOnAfter(lastRun time.Time, now reading) {
	latest := later(lastRun, e.fired)
	if e.job.clock == wallClock {
		e.cursor, e.fired = lastRun.Add(1), latest
	} else {
		e.cursor = now.fromWall(monoClock, earlier(latest, now.wall)).Add(e.job.period)
	}
}

// passOver gives up the fire times before now, as after a pause. A Once has no
// later chance, so it is kept.
func (e *entry) passOver(at reading) {
	j, now := e.job, at.on(e.job.clock)
	switch {
	case !e.cursor.Before(now):
	case j.clock == wallClock:
		if once := j.Trigger.lastOnce(now); !once.Before(e.cursor) {
			now = once
		}
		e.cursor = now
	case j.isDelay, e.fired.IsZero() && !j.Trigger.WaitsFirst(): // there is no grid to keep
		e.cursor = later(now, e.notBefore)
	default:
		e.cursor = schedule.Grid{Anchor: e.cursor, Period: j.period}.Next(now.Add(-1))
	}
}

// backTo returns p with the fire time t, on clock c, yet to be dealt with.
func (p position) backTo(t time.Time, c clockID) position {
	p.cursor = earlier(p.cursor, t)
	if c == wallClock && !p.fired.Before(t) {
		p.fired = t.Add(-1)
	}
	return p
}

// without returns p as if the run x, which has not begun, had never been fired.
func (p position) without(x *run, now reading) position {
	j := x.entry.job
	isRewound := j.clock == wallClock && p.fired.After(p.cursor) // going back would forget what has fired
	if x.extra || x.orphan || isRewound || x.job != j && !sameGrid(x.job.Trigger, j.Trigger) {
		return p
	}
	return p.backTo(now.fromWall(j.clock, x.fireTime), j.clock)
}

// rewind follows a wall clock that is so far behind where it has been. It reports
// whether the job may now have a fire time a second time.
func (e *entry) rewind(at reading, behind time.Duration) (repeats bool) {
	now := at.on(wallClock)
	if behind > correction && e.fired.After(now) {
		e.fired = now
	}
	if e.job.clock == monoClock || !e.cursor.After(now.Add(1)) {
		return false
	}
	e.cursor = now.Add(1)
	for _, part := range e.job.Trigger.Parts() {
		repeats = repeats || part.isCadence()
	}
	return repeats || behind > correction
}
