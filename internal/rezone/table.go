package rezone

import (
	"math/bits"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A table holds some days of each month, for each kind of year. Two years are of
// one kind if they are as long, and start on the same weekday.
type table struct {
	kinds uint16 // the kinds that matter
	days  [kindCount][13]uint32
}

// The first seven kinds are common years, and the others leap years.
const kindCount = 14

func leap(year int) int { return zone.DaysIn(year, 2) - 28 }

func kindOf(year int) int { return 7*leap(year) + zone.FirstWeekday(year, 1) }

func (t *table) addYear(year int, days [13]uint32) {
	t.kinds |= 1 << kindOf(year)
	t.days[kindOf(year)] = days
}

// A shape is all that the day fields can tell of a month.
type shape struct{ length, firstWeekday int }

var shapes = func() (shapes [kindCount][13]shape) {
	for year := zone.FirstSampleYear; year <= zone.LastSampleYear; year++ {
		for month := 1; month <= 12; month++ {
			shapes[kindOf(year)][month] = shape{zone.DaysIn(year, month), zone.FirstWeekday(year, month)}
		}
	}
	return shapes
}()

// weekdays returns the weekdays on which some days of a month of this shape fall.
func (s shape) weekdays(days uint32) uint8 {
	week := (days>>1 | days>>8 | days>>15 | days>>22 | days>>29) & syntax.WholeWeek << s.firstWeekday
	return uint8(week&syntax.WholeWeek | week>>7)
}

// A selection is the days that some day fields select in a month of each shape.
// There are far fewer shapes than cells, so it saves working most of them out.
type selection [4][7]uint32

func selectionOf(s *syntax.Sets, dayMask syntax.DayMask) (days selection) {
	for extraDays := range days {
		for firstWeekday := range 7 {
			days[extraDays][firstWeekday] = uint32(dayMask(s, 28+extraDays, firstWeekday))
		}
	}
	return days
}

func (days *selection) in(s shape) uint32 { return days[s.length-28][s.firstWeekday] }

// A cell is one month of one kind of year.
type cell struct {
	shape
	kind, month int
	days        *uint32
}

func (t *table) cells(yield func(cell) bool) {
	for month := 1; month <= 12; month++ {
		for kind := range kindCount {
			if syntax.Has(uint64(t.kinds), kind) && !yield(cell{shapes[kind][month], kind, month, &t.days[kind][month]}) {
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

// without returns t less the days that s selects, whatever its years.
func (t table) without(s *syntax.Sets, dayMask syntax.DayMask) table {
	selected := selectionOf(s, dayMask)
	for c := range t.cells {
		if syntax.Has(uint64(s.Months), c.month) {
			*c.days &^= selected.in(c.shape)
		}
	}
	return t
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
func (t *table) fitting(week uint8, dayMask syntax.DayMask) (fit [13]items) {
	for month := range fit {
		fit[month] = items{syntax.DaySet{FromStart: syntax.AllDays, FromEnd: syntax.AllDays}, syntax.WholeWeek}
	}
	counted := selectionOf(&syntax.Sets{Days: syntax.DaySet{FromStart: syntax.AllDays}, Weekdays: syntax.WeekdaySet(week) * syntax.EveryWeek}, dayMask)
	for c := range t.cells {
		outside := counted.in(c.shape) &^ *c.days
		fit[c.month].days = fit[c.month].days.Without(syntax.FromBothEnds(outside, c.length))
		fit[c.month].weekdays &^= c.weekdays(outside)
	}
	return fit
}
