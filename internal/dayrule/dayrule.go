// Package dayrule says which days of a month an expression's sets select.
// Expressions, recurrence rules and days off all get their days from here.
package dayrule

import (
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// Shift counts are masked with &63 or the like. That changes no result, and spares
// the compiler a check for counts that are too large.

// Mask returns the days that s selects in a month of the given length and first
// weekday, whatever its name and year. Bit n is day n.
func Mask(s *syntax.Sets, monthLength, firstWeekday int) uint64 {
	days := daysOf(s.Days, monthLength)
	if !s.Workdays.IsEmpty() {
		days |= nearestWorkdays(daysOf(s.Workdays, monthLength), monthLength, firstWeekday)
	}
	switch {
	case s.HasAllWeekdays():
		return days
	case s.EitherDay:
		return days | weekdaysOf(s.Weekdays, monthLength, firstWeekday)
	default:
		return days & weekdaysOf(s.Weekdays, monthLength, firstWeekday)
	}
}

func daysUpTo(last int) uint64 { return 2<<(last&63) - 2 }

func daysOf(s syntax.DaySet, monthLength int) uint64 {
	return uint64(s.FromStart|s.FromEnd>>((31-monthLength)&31)) & daysUpTo(monthLength)
}

// nearestWorkdays moves the Saturdays among days to Friday and the Sundays to
// Monday, except where that would leave the month.
func nearestWorkdays(days uint64, monthLength, firstWeekday int) uint64 {
	saturdays := uint64(syntax.EveryWeek|1<<35) << ((7 - firstWeekday) & 7)
	sundays := saturdays<<1 | saturdays>>6
	moved := days&^(saturdays|sundays) | days&saturdays>>1 | days&sundays<<1

	beforeMonth, afterMonth := moved&1, moved&^(daysUpTo(monthLength)|1)
	return (moved | beforeMonth<<3 | afterMonth>>3) & daysUpTo(monthLength)
}

// weekdaysOf returns the days of a month that fall on the weekdays in s.
//
// Days 1 to 7 are the first of their weekdays, days 8 to 14 the second, and so
// on, just as the rows of s are. Only the order within a row differs: s starts
// on Sunday, and the month on firstWeekday. So turn every row by that much.
func weekdaysOf(s syntax.WeekdaySet, monthLength, firstWeekday int) uint64 {
	const allRows = syntax.EveryWeek | 1<<(7*syntax.LastRow)
	turn := firstWeekday & 7
	movedDown := syntax.WholeWeek >> turn * allRows
	s = s>>turn&movedDown | s<<(7-turn)&^movedDown

	// The last of each weekday is the one among the month's last seven days.
	lastWeek := syntax.WeekdaySet(syntax.WholeWeek) << ((monthLength - 7) & 63)
	last := syntax.WeekdaySet(s.Row(syntax.LastRow)) * syntax.EveryWeek & lastWeek
	return uint64(s|last) << 1 & daysUpTo(monthLength)
}

// InMonth returns the days that s selects in one month of one year.
func InMonth(s *syntax.Sets, year, month int) uint64 {
	if !syntax.Has(uint64(s.Months), month) || !s.Years.Has(year) {
		return 0
	}
	return Mask(s, zone.DaysIn(year, month), zone.FirstWeekday(year, month))
}

// SameWalls reports whether a and b select the same wall times.
func SameWalls(a, b *syntax.Sets) bool {
	if *a == *b {
		return true
	}
	// If years are listed, go on past the last that can be, to where only "every
	// year" fires.
	first, last := zone.FirstSampleYear, zone.LastSampleYear
	if !a.Years.IsEvery() || !b.Years.IsEvery() {
		first, last = syntax.MinYear, syntax.MaxYear+40
	}
	sameClock := a.Seconds == b.Seconds && a.Minutes == b.Minutes && a.Hours == b.Hours
	for year := first; year <= last; year++ {
		for month := 1; month <= 12; month++ {
			if days := InMonth(a, year, month); days != InMonth(b, year, month) || days != 0 && !sameClock {
				return false
			}
		}
	}
	return true
}
