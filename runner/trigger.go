package runner

import (
	"errors"
	"fmt"
	"time"
)

// A Schedule is a set of instants, such as a cronexpr.Expression.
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
	kindCron
	kindRate
	kindDelay
)

// Cron fires at the instants of s, by the wall clock.
func Cron(s Schedule) Trigger { return Trigger{kind: kindCron, schedule: s} }

// FixedRate fires at once and then every d, on a grid that does not depend on
// how long runs take. It follows the monotonic clock, unless anchored by
// [Trigger.From].
func FixedRate(d time.Duration) Trigger { return Trigger{kind: kindRate, period: d} }

// FixedDelay fires at once and then d after each run ends and its handlers
// return, by the monotonic clock.
func FixedDelay(d time.Duration) Trigger { return Trigger{kind: kindDelay, period: d} }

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

// Schedule returns the schedule of a [Cron] trigger, and nil for any other.
func (t Trigger) Schedule() Schedule { return t.schedule }

// Rate returns the period of a [FixedRate] trigger, and 0 for any other.
func (t Trigger) Rate() time.Duration { return t.periodOf(kindRate) }

// Delay returns the period of a [FixedDelay] trigger, and 0 for any other.
func (t Trigger) Delay() time.Duration { return t.periodOf(kindDelay) }

// Bounds returns the times given to From and Until, zero where there is none.
func (t Trigger) Bounds() (start, end time.Time) { return t.from, t.until }

// IsOff reports whether t is [Off].
func (t Trigger) IsOff() bool { return t.kind == kindOff }

// Next returns the first fire time strictly after at, or the zero time if there
// is none. A schedule with no zone of its own is read in that of at.
//
// A fixed delay and a rate with no anchor have no instants of their own, so
// Next counts one period from at.
func (t Trigger) Next(at time.Time) time.Time {
	switch {
	case t.kind == kindOff || t.validate() != nil:
		return time.Time{}
	case t.kind == kindCron:
		return t.within(t.schedule.Next(later(at, t.from.Add(-1).In(at.Location()))))
	}
	return t.within(later(t.gridThrough(at).Next(at), t.from))
}

// Prev is the mirror of [Trigger.Next]: the last fire time strictly before at.
func (t Trigger) Prev(at time.Time) time.Time {
	if t.kind == kindOff || t.validate() != nil {
		return time.Time{}
	}
	end := at
	if reached(t.until, at.Add(-1)) {
		end = t.until.Add(1).In(at.Location())
	}
	if t.kind == kindCron {
		return t.within(prev(t.schedule, end))
	}
	return t.within(t.gridThrough(at).Prev(end))
}

// Equal reports whether t and u fire at the same times, however they are
// spelled. Bounds and anchors must be the same instants, and a Schedule of your
// own equals only itself.
func (t Trigger) Equal(u Trigger) bool {
	return t.kind == u.kind && (t.kind == kindOff ||
		t.period == u.period && t.from.Equal(u.from) && t.until.Equal(u.until) && sameSchedule(t.schedule, u.schedule))
}

// gridThrough returns the grid of a rate or a delay, through at unless anchored.
func (t Trigger) gridThrough(at time.Time) grid {
	if t.kind == kindRate && !t.from.IsZero() {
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

func (t Trigger) periodOf(k kind) time.Duration {
	if t.kind != k {
		return 0
	}
	return t.period
}

func (t Trigger) validate() error {
	switch {
	case t.kind == kindNone:
		return errors.New(`no Trigger (to switch a job off, use Off or "-")`)
	case t.kind == kindCron && t.schedule == nil:
		return errors.New("nil Schedule")
	case (t.kind == kindRate || t.kind == kindDelay) && t.period <= 0:
		return fmt.Errorf("the period must be positive, not %v", t.period)
	case !t.until.IsZero() && t.until.Before(t.from):
		return errors.New("the trigger ends before it starts")
	}
	return nil
}
