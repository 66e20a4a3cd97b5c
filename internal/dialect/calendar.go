package dialect

import (
	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// OnCalendar is systemd's grammar, which has none of cron's items.
var OnCalendar = &Grammar{Notation: &calendar, lacks: ^Trait(0), lastDay: "*-*~1", write: calendarText}

// calendar writes 05, Mon..Fri and 00/15, as systemd prints them. Any other step
// gets an end, since systemd loses runs without one.
var calendar = notation.Notation{RangeMark: "..", ZeroPadded: true, ValueSteps: true}

// calendarText writes the parts in the order that systemd prints.
func calendarText(s *syntax.Sets, _ *Rules) (text string, lacks []string) {
	lack := func(is bool, what string) {
		if is {
			lacks = append(lacks, what)
		}
	}
	fromEnd := s.Days.BeforeEnd()
	lack(s.EitherDay, noEitherDay)
	lack(!s.Workdays.IsEmpty(), "W (the nearest weekday)")
	lack(!s.Weekdays.IsWeekly(), noNthWeekday)
	lack(len(fromEnd) > 0 && s.Days.FromStart != 0, "days counted from both ends of the month")
	lack(len(fromEnd) > 0 && fromEnd[len(fromEnd)-1] >= 28, "L-28 or earlier")
	if lacks != nil {
		return "", lacks
	}

	if !s.HasAllWeekdays() {
		week := s.Weekdays.Weekly()
		text = calendar.Runs(syntax.Weekday, syntax.Members(week&^1|week&1<<7)) + " " // Sunday comes last
	}
	day := "-" + calendar.List(syntax.Day, syntax.Members(uint64(s.Days.FromStart)), notation.RangeSteps)
	if len(fromEnd) > 0 {
		day = "~" + lastDaysText(fromEnd)
	}
	field := func(f syntax.Field) string { return calendar.Field(s, f) }
	return text + field(syntax.Year) + "-" + field(syntax.Month) + day + " " +
		field(syntax.Hour) + ":" + field(syntax.Minute) + ":" + field(syntax.Second), nil
}

// lastDaysText writes the n of each L-n as systemd counts them, from 1. Only the
// first item of a list may be above 25, so a pair that is becomes one item.
func lastDaysText(before []int) string {
	for i := range before {
		before[i]++
	}
	if len(before) == 2 && before[1] > 25 {
		return calendar.Steps(syntax.Day, before, before[1]-before[0], notation.RangeSteps)
	}
	return calendar.List(syntax.Day, before, notation.RangeSteps)
}
