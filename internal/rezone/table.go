package rezone

import (
	"math/bits"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A table holds some days of each month, for each kind of year. Two years are of
// one kind if they are as long, and start on the same weekday.
type table struct {
	years [14]int // one of each kind, or 0 for a kind that does not matter
	days  [14][13]uint32
}

func leap(year int) int { return zone.DaysIn(year, 2) - 28 }

func (t *table) addYear(year int, days [13]uint32) {
	kind := 7*leap(year) + zone.FirstWeekday(year, 1)
	t.years[kind], t.days[kind] = year, days
}

// A cell is one month of one kind of year.
type cell struct {
	year, month int
	days        *uint32
}

func (t *table) cells(yield func(cell) bool) {
	for month := 1; month <= 12; month++ {
		for kind, year := range t.years {
			if year != 0 && !yield(cell{year, month, &t.days[kind][month]}) {
				return
			}
		}
	}
}

func (t *table) size() (days int) {
	for c := range t.cells {
		days += bits.OnesCount32(*c.days)
	}
	return days
}

// without returns t less the days that s selects.
func (t table) without(s *syntax.Sets, calendar Calendar) table {
	for c := range t.cells {
		*c.days &^= uint32(calendar(s, c.year, c.month))
	}
	return t
}

// weekdays returns the weekdays on which some days of c's month fall.
func (c cell) weekdays(days uint32) uint8 {
	week := (days>>1 | days>>8 | days>>15 | days>>22 | days>>29) & syntax.WholeWeek << zone.FirstWeekday(c.year, c.month)
	return uint8(week&syntax.WholeWeek | week>>7)
}

// items is a choice of items for the day fields.
type items struct {
	days     syntax.DaySet
	weekdays uint8 // under the rule that either day field may match
}

func (a items) and(b items) items {
	return items{syntax.DaySet{FromStart: a.days.FromStart & b.days.FromStart, FromEnd: a.days.FromEnd & b.days.FromEnd}, a.weekdays & b.weekdays}
}

// fitting returns for each month the items that select no day outside t, when
// only days on some weekdays count.
func (t *table) fitting(week uint8, calendar Calendar) (fit [13]items) {
	for month := range fit {
		fit[month] = items{syntax.DaySet{FromStart: syntax.AllDays, FromEnd: syntax.AllDays}, syntax.WholeWeek}
	}
	counted := syntax.Sets{Days: syntax.DaySet{FromStart: syntax.AllDays}, Months: syntax.AllMonths, Weekdays: syntax.WeekdaySet(week) * syntax.EveryWeek}
	for c := range t.cells {
		outside := uint32(calendar(&counted, c.year, c.month)) &^ *c.days
		fit[c.month].days.FromStart &^= outside
		fit[c.month].days.FromEnd &^= outside << (31 - zone.DaysIn(c.year, c.month))
		fit[c.month].weekdays &^= c.weekdays(outside)
	}
	return fit
}
