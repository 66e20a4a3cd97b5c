package cronexpr

import (
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file answers questions about all of an expression's fires at once.

// Equal reports whether e and other are one schedule, however they are spelled:
// they have the same zone or none, the same wall times, and the same rule for
// clock changes. Zones are the same if their offsets are.
func (e Expression) Equal(other Expression) bool {
	a, b := &e.fields, &other.fields
	return e.IsZero() == other.IsZero() && sameWalls(&a.Sets, &b.Sets) &&
		(a.clockChange == b.clockChange || a.seekWall(firstWall, forward) == forward.never()) &&
		(e.loc == other.loc || e.loc != nil && other.loc != nil && zone.Same(e.loc, other.loc))
}

// sameWalls reports whether a and b select the same wall times.
func sameWalls(a, b *syntax.Sets) bool {
	if *a == *b {
		return true
	}
	// Twenty-eight years hold every kind of month. If years are listed, go on past
	// the last that can be, to where only "every year" fires.
	first, last := 2001, 2028
	if !a.Years.IsEvery() || !b.Years.IsEvery() {
		first, last = syntax.MinYear, syntax.MaxYear+40
	}
	sameClock := a.Seconds == b.Seconds && a.Minutes == b.Minutes && a.Hours == b.Hours
	for year := first; year <= last; year++ {
		for month := 1; month <= 12; month++ {
			if days := daysFiring(a, year, month); days != daysFiring(b, year, month) || days != 0 && !sameClock {
				return false
			}
		}
	}
	return true
}

// daysFiring returns the days that s selects in one month of one year.
func daysFiring(s *syntax.Sets, year, month int) uint64 {
	if !syntax.Has(uint64(s.Months), month) || !s.Years.Has(year) {
		return 0
	}
	return dayMask(s, zone.DaysIn(year, month), zone.WeekdayOf(zone.FirstOfMonth(year, month)))
}
