package dayoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A Set is some days off, in one form however they were listed. The zero Set is empty.
type Set struct {
	// These two are by month, January first.
	weekdays [12]syntax.WeekdaySet
	yearly   [12]uint32 // bit n is day n

	dated []span // in order, and not touching
}

// A span is the day numbers from first to last.
type span struct{ first, last int }

// newYear is day 1 of the leap year in which yearly items are numbered.
var newYear = zone.FirstOfMonth(zone.LeapYear, 1)

// With returns s and some more days, which must have no errors.
func (s Set) With(items []Item) Set {
	spans := slices.Clone(s.dated)
	for _, item := range items {
		switch item.form {
		case dated:
			spans = append(spans, span{item.first, item.last})
		case yearly:
			for n := range (item.last-item.first+366)%366 + 1 {
				day := newYear + (item.first-newYear+n)%366
				m := zone.MonthOf(day)
				s.yearly[m.Number()-1] |= 2 << (day - m.First())
			}
		case weekly:
			for n := range (item.last-item.first+7)%7 + 1 {
				s.addWeekdays(0, syntax.EveryWeek<<((item.first+n)%7))
			}
		case ordinal:
			s.addWeekdays(item.month, 1<<(7*item.row+item.first))
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	s.dated = nil
	for _, next := range spans {
		if n := len(s.dated) - 1; n >= 0 && next.first <= s.dated[n].last+1 {
			s.dated[n].last = max(s.dated[n].last, next.last)
		} else {
			s.dated = append(s.dated, next)
		}
	}
	return s
}

func (s *Set) addWeekdays(month int, days syntax.WeekdaySet) {
	for i := range s.weekdays {
		if month == 0 || month == i+1 {
			s.weekdays[i] |= days
			// The last of a weekday adds nothing to all five of them.
			s.weekdays[i] &^= syntax.WeekdaySet(s.weekdays[i].Weekly()) << (7 * syntax.LastRow)
		}
	}
}

// IsEmpty reports whether no day is off.
func (s *Set) IsEmpty() bool { return s.Equal(Set{}) }

// Equal reports whether s and t list the same days.
func (s *Set) Equal(t Set) bool {
	return s.weekdays == t.weekdays && s.yearly == t.yearly && slices.Equal(s.dated, t.dated)
}

// Working returns the days of a month that are not off.
func (s *Set) Working(m zone.Month) uint64 {
	off := uint64(s.yearly[m.Number()-1])
	if weekdays := s.weekdays[m.Number()-1]; weekdays != 0 {
		off |= bridge.Days(syntax.Sets{Days: syntax.DaySet{FromStart: syntax.AllDays}, Months: syntax.AllMonths, Weekdays: weekdays}, m)
	}
	i, _ := slices.BinarySearchFunc(s.dated, m.First(), func(s span, day int) int { return s.last - day })
	for ; i < len(s.dated) && s.dated[i].first < m.First()+m.Length(); i++ {
		off |= strand.Between(m, s.dated[i].first, s.dated[i].last)
	}
	return strand.EveryDay(m) &^ off
}

// items returns the fewest Items that make s.
func (s *Set) items() (items []Item) {
	always := ^syntax.WeekdaySet(0)
	for _, weekdays := range s.weekdays {
		always &= weekdays
	}
	for i := range 7 {
		if day := (i + 1) % 7; syntax.Has(always.Weekly(), day) {
			items = append(items, Weekday(day))
		}
	}
	ordinals := func(month int, set syntax.WeekdaySet) {
		for _, bit := range syntax.Members(uint64(set)) {
			items = append(items, Item{form: ordinal, first: bit % 7, last: bit % 7, month: month, row: bit / 7})
		}
	}
	ordinals(0, always&^(syntax.WeekdaySet(always.Weekly())*syntax.EveryWeek))
	for i, weekdays := range s.weekdays {
		ordinals(i+1, weekdays&^always)
	}
	items = append(items, s.yearlyItems()...)
	for _, span := range s.dated {
		items = append(items, Item{form: dated, first: span.first, last: span.last})
	}
	return items
}

func (s *Set) yearlyItems() (items []Item) {
	for day := newYear; day < newYear+366; day++ {
		switch m, n := zone.MonthOf(day), len(items)-1; {
		case s.yearly[m.Number()-1]&(2<<(day-m.First())) == 0:
		case n >= 0 && items[n].last == day-1:
			items[n].last = day
		default:
			items = append(items, Item{form: yearly, first: day, last: day})
		}
	}
	if n := len(items) - 1; n > 0 && items[0].first == newYear && items[n].last == newYear+365 {
		items[n].last = items[0].last
		return items[1:]
	}
	return items
}

// String returns the list as Read takes it.
func (s *Set) String() string {
	var texts []string
	for _, item := range s.items() {
		text := item.days([...]string{dated: time.DateOnly, yearly: "01-02", weekly: "", ordinal: ""}[item.form], "..")
		if item.form >= weekly {
			text = strings.ToUpper(text[:3])
		}
		if item.form == ordinal {
			text += [...]string{"#1", "#2", "#3", "#4", "#5", "L"}[item.row]
		}
		if item.month != 0 {
			text = fmt.Sprintf("%02d-%s", item.month, text)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ",")
}

// Describe gives "Saturdays, 25 December and the last Monday of May".
func (s *Set) Describe() string {
	var words []string
	for _, item := range s.items() {
		text := item.days([...]string{dated: "2 January 2006", yearly: "2 January", weekly: "", ordinal: ""}[item.form], " through ")
		switch item.form {
		case weekly:
			text = english.Plural(2, text)
		case ordinal:
			month := "every month"
			if item.month != 0 {
				month = time.Month(item.month).String()
			}
			text = "the " + english.Position([...]int{1, 2, 3, 4, 5, -1}[item.row]) + " " + text + " of " + month
		}
		words = append(words, text)
	}
	return english.Few(words)
}

// days returns the dates of i in a layout, or the name of its weekday.
func (i Item) days(layout, through string) string {
	if i.form >= weekly {
		return time.Weekday(i.first).String()
	}
	text := strand.Date(i.first).Format(layout)
	if i.last != i.first {
		text += through + strand.Date(i.last).Format(layout)
	}
	return text
}
