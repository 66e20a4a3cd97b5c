package runner

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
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
// Where it may call a Schedule or Exclude of the user's, it is used without the
// shard's lock.
type timeline struct {
	*definition
	at    reading
	now   time.Time      // at, on the job's clock
	zone  *time.Location // for a schedule that has none
	slot  time.Time      // the slot the job was waiting for; it places a rate's grid
	spent time.Time      // no time of day fires up to here; see rare
	decision
}

// A decision is what begin, resume or fire found. Each part is set once it is
// known, so that a panic in Exclude still leaves the job its next slot.
type decision struct {
	planned, due time.Time // the slot to wait for, and when to wake for it
	missed       time.Time // the first of the overdue slots that will not run
	toRun        time.Time // the slot to run now
	err          error     // set if the schedule did not advance
}

// An origin is what a job's first slot is planned from. Its times are wall times.
type origin struct {
	lastRun   time.Time     // go on from here, or if it is zero, from now
	fired     time.Time     // never go back before this
	hold      time.Duration // what is left of InitialDelay
	unchanged bool          // the slot that the job was waiting for is of this trigger
	oldNews   bool          // and lastRun says nothing that was not known when that was planned
}

// begin plans a job's first slot.
func (l *timeline) begin(o origin) {
	earliest := l.now.Add(o.hold)
	awaited, from := l.slot, l.at.fromWall(l.clock, l.from)
	var first time.Time
	switch {
	case l.clock == wallClock:
		since := o.lastRun
		if since.IsZero() || o.oldNews {
			since = later(since, l.startingAt(earliest, o))
		}
		l.slot = from
		first = l.next(later(later(since, o.fired), from.Add(-1)))
	case o.unchanged:
		first = awaited
	case l.lastRun.IsZero():
		first = l.bound(later(earliest, from))
	default:
		ago := max(l.at.wall.Sub(later(l.lastRun, o.fired)), 0)
		first = l.bound(later(l.now.Add(-ago).Add(l.period), from))
	}
	if o.hold == 0 && first.Equal(awaited) {
		earliest = first // or each Replace would count the jitter from its own time
	}
	l.slot = first
	l.wait(first, earliest)
}

// startingAt returns the time after which a wall-clock job's slots count, when
// it has no LastRun and may run from earliest on.
func (l *timeline) startingAt(earliest time.Time, o origin) time.Time {
	first := earliest
	if l.kind == kindSchedule && o.hold == 0 {
		first = first.Add(1) // like Next, a schedule starts strictly after now
	}
	if o.unchanged || o.hold == 0 {
		first = earlier(first, l.slot) // a Replace must not lose a slot that is due
	}
	if !o.unchanged && l.lastRun.IsZero() {
		// A Once that another fire time has followed is taken to have had its run.
		if at := l.trigger().lastOnce(earliest); !at.IsZero() && !at.Before(l.trigger().Prev(l.now.Add(1).In(l.zone))) {
			first = earlier(first, at)
		}
	}
	return first.Add(-1)
}

// resume plans the first slot after a pause, which only a Once makes up for.
func (l *timeline) resume(hasFired bool, hold time.Duration) {
	slot, earliest := l.slot, l.now.Add(hold)
	switch {
	case !slot.Before(l.now):
	case l.kind == kindDelay, l.clock == monoClock && !hasFired:
		slot = l.bound(earliest)
		l.slot = slot
	default:
		if slot = l.trigger().lastOnce(earliest).In(l.zone); slot.Before(l.slot) {
			slot = l.next(earliest.Add(-1))
		}
	}
	l.wait(slot, earliest)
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
	if l.spent.IsZero() || !t.Before(l.spent) || l.clock == monoClock {
		return l.after(t)
	}
	// The clock was set back. Until it has caught up, only cadences fire.
	slot := l.after(l.spent)
	for _, part := range l.trigger().Parts() {
		if part.isCadence() {
			slot = earlier(slot, l.advanced(t, part.Next(t.In(l.zone))))
		}
	}
	return slot
}

// after is next, for a clock that has not been set back.
func (l *timeline) after(t time.Time) time.Time {
	switch l.kind {
	case kindDelay:
		return l.bound(t.Add(l.period))
	case kindRate:
		return l.bound(schedule.Grid{Anchor: l.slot, Period: l.period}.Next(t))
	}
	return l.advanced(t, l.when.Next(t.In(l.zone)))
}

// advanced checks a slot that the user's Schedule gave as the next after t.
func (l *timeline) advanced(t, slot time.Time) time.Time {
	if slot = slot.Round(0); reached(slot, t) {
		l.err = fmt.Errorf("schedule does not advance: Next(%v) is %v", t, slot)
		return time.Time{}
	}
	return l.bound(slot)
}

// latest returns the last slot up to and including t.
func (l *timeline) latest(t time.Time) time.Time {
	t = earlier(t, l.at.fromWall(l.clock, l.until))
	if l.kind == kindRate {
		return schedule.Grid{Anchor: l.slot, Period: l.period}.Floor(t)
	}
	return l.when.Prev(t.Add(1).In(l.zone)).Round(0)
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
func (l *timeline) wall(slot time.Time) time.Time { return l.at.toWall(l.clock, slot) }
