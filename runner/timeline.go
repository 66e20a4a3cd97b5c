package runner

import (
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	// slack is how late a timer may be in ordinary running. Fire times that
	// close are not overdue, or a rate of a millisecond would keep losing some.
	slack = 20 * time.Millisecond

	// maxExcluded bounds a search for a fire time that Exclude accepts. It is
	// about a week of minutes.
	maxExcluded = 10_000
)

// A timeline works out one job's fire times, called slots, as of one moment.
// Slots are times on the job's own clock, and the zero time means none.
//
// It calls the user's Schedule and Exclude, so it is used without the shard's
// lock, except for a fixed delay's wait, which calls neither.
type timeline struct {
	*definition
	at   reading
	now  time.Time      // at, on the job's clock
	zone *time.Location // for a schedule that has none
	slot time.Time      // the slot the job was waiting for; it places a rate's grid
	err  error          // set if the schedule did not advance

	// What begin, resume or fire decided. Each is set once it is known, so that
	// a panic in Exclude still leaves the job its next slot.
	planned, due time.Time // the slot to wait for, and when to wake for it
	missed       time.Time // the first of the overdue slots that will not run
	toRun        time.Time // the slot to run now
}

// begin plans a job's first slot. It goes on from since, or if that is zero
// starts afresh, and never goes back before fired. Both are wall times.
func (l *timeline) begin(since, fired time.Time) {
	c := l.clock()
	earliest := l.now.Add(l.initialDelay)
	from := l.at.fromWall(c, l.from)
	var slot time.Time
	if c == wallClock {
		if since.IsZero() {
			since = earliest.Add(-1)
			if l.kind == kindSchedule {
				since = later(since, l.now)
			}
		}
		l.slot = from
		slot = l.next(later(later(since, fired), from.Add(-1)))
	} else {
		slot = earliest
		if !since.IsZero() {
			slot = l.now.Add(min(later(since, fired).Sub(l.at.wall), 0)).Add(l.period)
		}
		slot = l.bound(later(slot, from))
		l.slot = slot
	}
	l.wait(slot, earliest)
}

// resume plans the first slot after a pause, which is not made up for.
func (l *timeline) resume(hasFired bool) {
	slot := l.slot
	switch {
	case !slot.Before(l.now):
	case l.kind == kindDelay, l.clock() == monoClock && !hasFired:
		slot = l.bound(l.now)
		l.slot = slot
	default:
		slot = l.next(l.now.Add(-1))
	}
	l.wait(slot, l.now)
}

// fire decides what to run now that l.slot is due, and plans the slot after.
func (l *timeline) fire() {
	first, last := l.slot, l.slot
	// Bounds are wall times, which a step or a suspend may have moved against a
	// monotonic slot since it was planned.
	if l.bound(first).IsZero() {
		return
	}
	var next time.Time
	if l.kind == kindDelay {
		if from := l.at.fromWall(monoClock, l.from); from.After(l.now) {
			l.wait(from, l.now)
			return
		}
		next = l.next(l.now) // if the job runs, restartDelay moves this
		// An overdue delay has no later slot to catch up to, so it runs as of now.
		if l.now.Sub(first)-slack > l.jitter && l.inGrace(first) {
			if first = l.bound(l.now); first.IsZero() {
				return
			}
			last = first
		}
	} else {
		next = l.next(first)
		// If the slot after is due as well, and neither jitter nor a late timer
		// explains that, catch up: only the latest slot runs.
		if reached(next, l.now) && l.now.Sub(first)-slack > min(l.jitter, next.Sub(first)) {
			last = later(next, l.latest(l.now))
			next = l.next(last)
		}
	}
	l.wait(next, time.Time{})

	for n := 0; l.excluded(last); n++ {
		if !last.After(first) || n == maxExcluded {
			return
		}
		last = later(first, l.latest(last.Add(-1)))
	}
	if last.After(first) {
		if t := l.included(first); reached(t, last.Add(-1)) {
			l.missed = t
		}
	}
	if l.inGrace(last) {
		l.toRun = last
	} else if l.missed.IsZero() {
		l.missed = last
	}
}

func (l *timeline) inGrace(slot time.Time) bool {
	return l.grace == 0 || l.now.Sub(slot)-l.jitter <= max(l.grace, slack)
}

// wait plans to wake for slot, with jitter, and not before earliest.
func (l *timeline) wait(slot, earliest time.Time) {
	if slot.IsZero() {
		return
	}
	jitter := l.jitter
	if jitter > 0 && l.kind != kindDelay {
		if next := l.next(slot); !next.IsZero() {
			jitter = min(jitter, next.Sub(slot))
		}
	}
	l.planned, l.due = slot, later(slot, earliest)
	if jitter > 0 {
		l.due = l.due.Add(rand.N(jitter))
	}
}

// next returns the first slot after t.
func (l *timeline) next(t time.Time) time.Time {
	switch l.kind {
	case kindDelay:
		return l.bound(t.Add(l.period))
	case kindRate:
		return l.bound(grid{l.slot, l.period}.Next(t))
	}
	slot := l.schedule.Next(t.In(l.zone)).Round(0)
	if reached(slot, t) {
		l.err = fmt.Errorf("schedule does not advance: Next(%v) is %v", t, slot)
		return time.Time{}
	}
	return l.bound(slot)
}

// latest returns the last slot up to and including t.
func (l *timeline) latest(t time.Time) time.Time {
	t = earlier(t, l.at.fromWall(l.clock(), l.until))
	if l.kind == kindRate {
		return grid{l.slot, l.period}.floor(t)
	}
	return prev(l.schedule, t.Add(1).In(l.zone)).Round(0)
}

// included returns the first slot, from slot on, that is not excluded, or zero
// if there is none nearby.
func (l *timeline) included(slot time.Time) time.Time {
	for range maxExcluded {
		if slot.IsZero() || !l.excluded(slot) {
			return slot
		}
		slot = l.next(slot)
	}
	return time.Time{}
}

func (l *timeline) excluded(slot time.Time) bool {
	if l.exclude == nil {
		return false
	}
	if l.kind != kindSchedule {
		slot = l.wall(slot).In(l.zone)
	}
	return l.exclude(slot)
}

// bound returns slot, or zero if the trigger has ended by then.
func (l *timeline) bound(slot time.Time) time.Time {
	if !l.until.IsZero() && l.wall(slot).After(l.until) {
		return time.Time{}
	}
	return slot
}

// reached reports whether slot exists and is not after t.
func reached(slot, t time.Time) bool { return !slot.IsZero() && !slot.After(t) }

// wall returns slot as users see it.
func (l *timeline) wall(slot time.Time) time.Time { return l.at.toWall(l.clock(), slot) }
