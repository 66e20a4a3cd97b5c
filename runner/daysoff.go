package runner

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/dayoff"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A DayOff is one or more days for [Trigger.Except]. One that does not exist, such
// as 30 February, makes the trigger invalid.
type DayOff struct{ item dayoff.Item }

func (d DayOff) get() dayoff.Item {
	if d == (DayOff{}) {
		return dayoff.Unset
	}
	return d.item
}

// OnDate is one date. For a time.Time t, write OnDate(t.Date()).
func OnDate(year int, month time.Month, day int) DayOff {
	return DayOff{dayoff.Date(year, int(month), day)}
}

// EveryYear is a date in each year that has it.
func EveryYear(month time.Month, day int) DayOff { return DayOff{dayoff.Yearly(int(month), day)} }

// OnWeekday is a day of each week.
func OnWeekday(day time.Weekday) DayOff { return DayOff{dayoff.Weekday(int(day))} }

// NthWeekday is the 1st to 5th such weekday of a month in each year, or the last if
// n is -1. Month 0 is every month.
func NthWeekday(month time.Month, day time.Weekday, n int) DayOff {
	return DayOff{dayoff.Ordinal(int(month), int(day), n)}
}

// Through returns the days from d to last. Both are from [OnDate], from
// [EveryYear] or from [OnWeekday]. The latter two may run over the end of a year
// or a week.
func (d DayOff) Through(last DayOff) DayOff { return DayOff{d.get().Through(last.get())} }

// Except returns t with no fire time on these days, nor on those that it had off
// already. They are dates in the trigger's zone, which for a [Once] or a rate is
// that of its time. t must follow the wall clock.
//
// Days off, a move, [Trigger.Nth] and bounds apply in that order, whatever the
// order of the calls.
func (t Trigger) Except(days ...DayOff) Trigger {
	items := make([]dayoff.Item, len(days))
	for i, day := range days {
		items[i] = day.get()
	}
	return Trigger{schedule.Except(t.get(), items...)}
}

// MoveEarlier returns t with each fire time on a day off moved to the nearest day
// before that is not off, at the same time of day. Fire times that meet are one.
func (t Trigger) MoveEarlier() Trigger { return Trigger{schedule.Move(t.get(), strand.Backward)} }

// MoveLater is like [Trigger.MoveEarlier], to the nearest day after.
func (t Trigger) MoveLater() Trigger { return Trigger{schedule.Move(t.get(), strand.Forward)} }

// Nth returns t on only the nth of the days in each month on which it fires. -1 is
// the last. A month with too few has none.
func (t Trigger) Nth(n int) Trigger { return Trigger{schedule.Nth(t.get(), n)} }

// WithoutDaysOff returns t as it would be with no Except, move, Nth or EXDATE in
// any part.
func (t Trigger) WithoutDaysOff() Trigger { return Trigger{schedule.WithoutDaysOff(t.get())} }

// Displaced reports whether a day off or an EXDATE takes away a fire time of
// [Trigger.WithoutDaysOff], and gives the time that it moves to, or the zero time
// if it is dropped. It takes no account of Nth.
func (t Trigger) Displaced(fire time.Time) (to time.Time, displaced bool) {
	return schedule.Displaced(t.get(), fire)
}
