package runner

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// A Schedule is a set of instants, such as a cronexpr.Expression.
//
// If it has a method IsCadence() bool that returns true, it keeps firing after
// the clock is set back, where times of day wait for the clock to catch up.
type Schedule interface {
	// Next returns the first instant after t, or the zero time if there is
	// none. It may be called concurrently, and with times in any order.
	Next(t time.Time) time.Time
}

// A Trigger says when a job runs. It is an immutable value, and can be a field
// of a configuration struct: its text form is that of [ParseTrigger].
//
// The zero Trigger is not valid, so that a forgotten or misspelled setting is
// an error and not a job that never runs. See [Off].
type Trigger struct {
	kind        kind
	schedule    Schedule
	period      time.Duration
	from, until time.Time
}

type kind uint8

const (
	kindNone kind = iota
	kindOff
	kindSchedule
	kindRate
	kindDelay
)

// Cron fires at the instants of s, by the wall clock.
func Cron(s Schedule) Trigger { return Trigger{kind: kindSchedule, schedule: s} }

// FixedRate fires at once and then every d, on a grid that does not depend on
// how long runs take. It follows the monotonic clock, unless anchored by
// [Trigger.From].
func FixedRate(d time.Duration) Trigger { return Trigger{kind: kindRate, period: d} }

// FixedDelay fires at once and then d after each run ends and its handlers
// return, by the monotonic clock.
func FixedDelay(d time.Duration) Trigger { return Trigger{kind: kindDelay, period: d} }

// Once fires at one instant. If that has passed, the job runs late, unless
// [Job.Grace] or [Job.LastRun] says otherwise.
func Once(at time.Time) Trigger { return Cron(once{at.Round(0)}) }

// EveryDays fires at anchor and every n days after it, at the same time of day
// in anchor's zone. A time that the clock skips fires after the gap, and one
// that it repeats fires on the first pass.
func EveryDays(n int, anchor time.Time) Trigger {
	return Cron(calendar{anchor: anchor.Round(0), days: n})
}

// EveryWeeks is [EveryDays] in weeks.
func EveryWeeks(n int, anchor time.Time) Trigger {
	return EveryDays(7*min(max(n, 0), maxDays), anchor)
}

// EveryMonths is like [EveryDays], on the anchor's day of the month. A month
// too short for that fires on its last day.
func EveryMonths(n int, anchor time.Time) Trigger {
	return Cron(calendar{anchor: anchor.Round(0), months: n})
}

// Union fires whenever any of parts does, and once where they meet. A part may
// not be a fixed delay, or a rate with no anchor.
func Union(parts ...Trigger) Trigger {
	u := new(union)
	for _, part := range parts {
		// A union that is built up in a loop must not grow deep.
		if inner, ok := part.schedule.(*union); ok && part.from.IsZero() && part.until.IsZero() {
			u.parts = append(u.parts, inner.parts...)
		} else {
			u.parts = append(u.parts, part)
		}
	}
	return Cron(u)
}

// Off never fires. The job is listed, and runs on [Runner.RunNow].
func Off() Trigger { return Trigger{kind: kindOff} }

// From returns t with no fire time before start.
//
// It also anchors a fixed rate, which then fires at exactly start plus a whole
// number of periods, by the wall clock, whenever the process was started.
func (t Trigger) From(start time.Time) Trigger {
	t.from = start.Round(0)
	return t
}

// Until returns t with no fire time after end.
func (t Trigger) Until(end time.Time) Trigger {
	t.until = end.Round(0)
	return t
}

// Next returns the first fire time strictly after at, or the zero time if there
// is none. A trigger with no zone of its own works in that of at.
//
// A fixed delay and a rate with no anchor have no instants of their own, so
// Next counts one period from at.
func (t Trigger) Next(at time.Time) time.Time {
	switch {
	case t.kind == kindOff || t.validate() != nil:
		return time.Time{}
	case t.kind == kindSchedule:
		return t.within(t.schedule.Next(later(at, t.from.Add(-1)).In(at.Location())))
	}
	return t.within(later(t.gridThrough(at).Next(at), t.from).In(at.Location()))
}

// Prev is the mirror of [Trigger.Next]: the last fire time strictly before at.
func (t Trigger) Prev(at time.Time) time.Time {
	if t.kind == kindOff || t.validate() != nil {
		return time.Time{}
	}
	end := earlier(at.Add(-1), t.until).Add(1).In(at.Location())
	if t.kind == kindSchedule {
		return t.within(prev(t.schedule, end))
	}
	return t.within(t.gridThrough(at).Prev(end).In(at.Location()))
}

// Equal reports whether t and u are one trigger, however they are spelled and
// in whatever order a [Union] lists its parts. Bounds and anchors must be the
// same instants, and a Schedule of your own equals only itself.
func (t Trigger) Equal(u Trigger) bool {
	covers := func(these, those []Trigger) bool {
		return !slices.ContainsFunc(those, func(part Trigger) bool {
			return !part.IsOff() && !slices.ContainsFunc(these, part.samePart)
		})
	}
	a, b := t.Parts(), u.Parts()
	return slices.EqualFunc(a, b, Trigger.samePart) || covers(a, b) && covers(b, a)
}

func (t Trigger) samePart(u Trigger) bool {
	return t.kind == u.kind && t.period == u.period && t.from.Equal(u.from) && t.until.Equal(u.until) &&
		sameSchedule(t.schedule, u.schedule)
}

// Parts returns the triggers in a [Union], however deeply nested, each held to
// the bounds around it. Any other trigger is its own one part.
func (t Trigger) Parts() []Trigger {
	u, ok := t.schedule.(*union)
	if !ok {
		return []Trigger{t}
	}
	var parts []Trigger
	for _, nested := range u.parts {
		for _, part := range nested.Parts() {
			from := later(part.from, t.from)
			if part.Rate() > 0 && !part.from.IsZero() {
				from = part.gridThrough(from).Next(from.Add(-1)) // the anchor must stay on its grid
			}
			if part = part.From(from).Until(earlier(part.until, t.until)); part.endsBeforeStart() {
				part = Off()
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// Schedule returns the schedule of a [Cron] trigger, and nil for any other.
func (t Trigger) Schedule() Schedule {
	if _, ok := t.schedule.(builtin); ok {
		return nil
	}
	return t.schedule
}

// Rate returns the period of a [FixedRate] trigger, and 0 for any other.
func (t Trigger) Rate() time.Duration { return t.periodOf(kindRate) }

// Delay returns the period of a [FixedDelay] trigger, and 0 for any other.
func (t Trigger) Delay() time.Duration { return t.periodOf(kindDelay) }

// Bounds returns the times given to From and Until, zero where there is none.
func (t Trigger) Bounds() (start, end time.Time) { return t.from, t.until }

// IsOff reports whether t is [Off].
func (t Trigger) IsOff() bool { return t.kind == kindOff }

// IsOnce reports whether t is from [Once].
func (t Trigger) IsOnce() bool {
	_, ok := t.schedule.(once)
	return ok
}

// lastOnce returns the latest fire time up to and including at that comes from
// a Once, or zero. It calls no code of the user's.
func (t Trigger) lastOnce(at time.Time) (last time.Time) {
	for _, part := range t.Parts() {
		if part.IsOnce() {
			last = later(last, part.Prev(at.Add(1)))
		}
	}
	return last
}

// isOnceAt reports whether the fire time at comes from a Once.
func (t Trigger) isOnceAt(at time.Time) bool { return reached(at, t.lastOnce(at)) }

func (t Trigger) periodOf(k kind) time.Duration {
	if t.kind != k {
		return 0
	}
	return t.period
}

// clock returns the clock that t follows.
func (t Trigger) clock() clockID {
	if t.kind == kindSchedule || t.kind == kindRate && !t.from.IsZero() {
		return wallClock
	}
	return monoClock
}

// gridThrough returns the grid of a rate or a delay, through at unless anchored.
func (t Trigger) gridThrough(at time.Time) grid {
	if t.clock() == wallClock {
		at = t.from
	}
	return grid{at, t.period}
}

// within returns fire, or the zero time if it is out of bounds.
func (t Trigger) within(fire time.Time) time.Time {
	if fire.Before(t.from) || !t.until.IsZero() && fire.After(t.until) {
		return time.Time{}
	}
	return fire
}

func (t Trigger) endsBeforeStart() bool { return !t.until.IsZero() && t.until.Before(t.from) }

func (t Trigger) validate() error {
	switch {
	case t.kind == kindNone:
		return errors.New(`no Trigger (to switch a job off, use Off or "-")`)
	case t.kind == kindSchedule && t.schedule == nil:
		return errors.New("nil Schedule")
	case (t.kind == kindRate || t.kind == kindDelay) && t.period <= 0:
		return fmt.Errorf("the period must be positive, not %v", t.period)
	case t.endsBeforeStart():
		return errors.New("the trigger ends before it starts")
	}
	if b, ok := t.schedule.(builtin); ok {
		return b.validate()
	}
	return nil
}
