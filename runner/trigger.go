package runner

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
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
	kind schedule.Kind // nil in the zero Trigger
}

func (t Trigger) get() schedule.Kind {
	if t.kind == nil {
		return schedule.Unset
	}
	return t.kind
}

// Cron fires at the instants of s, by the wall clock. A pointer to an Expression
// stands for the Expression that it points to now.
func Cron(s Schedule) Trigger { return Trigger{schedule.Cron(s)} }

// FixedRate fires at once and then every d, on a grid that does not depend on
// how long runs take. It follows the monotonic clock, unless anchored by
// [Trigger.From].
func FixedRate(d time.Duration) Trigger { return Trigger{schedule.Rate(d)} }

// FixedDelay fires at once and then d after each run ends and its handlers
// return, by the monotonic clock.
func FixedDelay(d time.Duration) Trigger { return Trigger{schedule.Delay(d)} }

// Once fires at one instant. If that has passed, the job runs late, unless
// [Job.Grace] or [Job.LastRun] says otherwise.
func Once(at time.Time) Trigger { return Trigger{schedule.Once(at)} }

// EveryDays fires at anchor and every n days after it, at the same time of day
// in anchor's zone. A time that the clock skips fires after the gap, and one
// that it repeats fires on the first pass.
func EveryDays(n int, anchor time.Time) Trigger { return Trigger{schedule.Every(n, 0, anchor)} }

// EveryWeeks is [EveryDays] in weeks.
func EveryWeeks(n int, anchor time.Time) Trigger {
	return EveryDays(7*min(max(n, 0), math.MaxInt/7), anchor)
}

// EveryMonths is like [EveryDays], on the anchor's day of the month. A month
// too short for that fires on its last day.
func EveryMonths(n int, anchor time.Time) Trigger { return Trigger{schedule.Every(0, n, anchor)} }

// Union fires whenever any of parts does, and once where they meet. A part may
// not be a fixed delay, or a rate with no anchor.
func Union(parts ...Trigger) Trigger {
	kinds := make([]schedule.Kind, len(parts))
	for i, part := range parts {
		kinds[i] = part.get()
	}
	return Trigger{schedule.Union(kinds...)}
}

// Off never fires. The job is listed, and runs on [Runner.RunNow].
func Off() Trigger { return Trigger{schedule.Off()} }

// From returns t with no fire time before start.
//
// It also anchors a fixed rate, which then fires at exactly start plus a whole
// number of periods, by the wall clock, whenever the process was started.
func (t Trigger) From(start time.Time) Trigger {
	_, end := t.Bounds()
	return Trigger{schedule.Bound(t.get(), start, end)}
}

// Until returns t with no fire time after end.
func (t Trigger) Until(end time.Time) Trigger {
	start, _ := t.Bounds()
	return Trigger{schedule.Bound(t.get(), start, end)}
}

// Next returns the first fire time strictly after at, or the zero time if there
// is none. A trigger with no zone of its own works in that of at.
//
// A fixed delay and a rate with no anchor have no instants of their own, so
// Next counts one period from at.
func (t Trigger) Next(at time.Time) time.Time { return t.get().Next(at) }

// Prev is the mirror of [Trigger.Next]: the last fire time strictly before at.
func (t Trigger) Prev(at time.Time) time.Time { return t.get().Prev(at) }

// Equal reports whether t and u are one trigger, however they are spelled and
// in whatever order a [Union] lists its parts. Bounds and anchors must be the
// same instants, and a Schedule of your own equals only itself.
func (t Trigger) Equal(u Trigger) bool { return schedule.Equal(t.get(), u.get()) }

// Parts returns the triggers in a [Union], however deeply nested, each held to
// the bounds around it. Any other trigger is its own one part.
func (t Trigger) Parts() []Trigger {
	var parts []Trigger
	for _, part := range schedule.Parts(t.get()) {
		parts = append(parts, Trigger{part})
	}
	return parts
}

// Schedule returns the schedule of a [Cron] trigger, and nil for any other.
func (t Trigger) Schedule() Schedule { return schedule.ScheduleOf(t.kind) }

// Rate returns the period of a [FixedRate] trigger, and 0 for any other.
func (t Trigger) Rate() time.Duration {
	if !schedule.IsRate(t.kind) {
		return 0
	}
	return schedule.Period(t.kind)
}

// Delay returns the period of a [FixedDelay] trigger, and 0 for any other.
func (t Trigger) Delay() time.Duration {
	if !schedule.IsDelay(t.kind) {
		return 0
	}
	return schedule.Period(t.kind)
}

// WaitsFirst reports whether t is a rate that first fires one period after its job
// starts, and not at once. Its text is "@every 24h wait first".
func (t Trigger) WaitsFirst() bool { return schedule.WaitsFirst(t.kind) }

// Bounds returns the times given to From and Until, zero where there is none. A
// date that was read with no zone is given as it is in UTC.
func (t Trigger) Bounds() (start, end time.Time) { return schedule.Bounds(t.kind) }

// IsOff reports whether t is [Off].
func (t Trigger) IsOff() bool { return schedule.IsOff(t.kind) }

// IsOnce reports whether t is from [Once].
func (t Trigger) IsOnce() bool { return schedule.IsOnce(t.kind) }

// NeedsZone reports whether the fire times of t depend on the zone that it is
// asked in, because some part of it names none. It is true for a Schedule of
// your own.
func (t Trigger) NeedsZone() bool { return t.get().Traits().Floating }
