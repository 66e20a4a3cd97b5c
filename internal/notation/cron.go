package notation

import (
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file writes cron's fields, with their L, W and #.

// Cron writes 5, MON-FRI and */15.
var Cron = Notation{RangeMark: "-", UpperCase: true, StarSteps: true}

// CronField writes one field. It keeps to the forms that every real cron reads alike:
// no wrapped ranges, no a/n, and no steps after names.
func CronField(s *syntax.Sets, f syntax.Field) string {
	switch {
	case f == syntax.Day && s.EitherDay:
		return Days(s, RangeSteps) // a leading * would turn "either" into "both"
	case f == syntax.Day:
		return Days(s, OpenSteps)
	case f == syntax.Weekday:
		return Weekdays(s.Weekdays)
	}
	return Cron.Field(s, f)
}

// Days writes a day of month field.
func Days(s *syntax.Sets, style StepStyle) string {
	var items []string
	if s.Days.FromStart != 0 {
		items = append(items, Cron.List(syntax.Day, syntax.Members(uint64(s.Days.FromStart)), style))
	}
	for _, day := range syntax.Members(uint64(s.Workdays.FromStart)) {
		items = append(items, strconv.Itoa(day)+"W")
	}
	for _, before := range s.Days.BeforeEnd() {
		items = append(items, lastText(before))
	}
	for _, before := range s.Workdays.BeforeEnd() {
		items = append(items, lastText(before)+"W")
	}
	return strings.Join(items, ",")
}

func lastText(before int) string {
	if before == 0 {
		return "L"
	}
	return "L-" + strconv.Itoa(before)
}

// Weekdays writes a weekday field with names.
func Weekdays(s syntax.WeekdaySet) string {
	var items []string
	if weekly := s.Weekly(); weekly != 0 {
		items = append(items, Cron.List(syntax.Weekday, syntax.Members(weekly), NoSteps))
	}
	for row, suffix := range [...]string{"#1", "#2", "#3", "#4", "#5", syntax.LastRow: "L"} {
		for _, weekday := range syntax.Members(s.Row(row) &^ s.Weekly()) {
			items = append(items, Cron.value(syntax.Weekday, weekday)+suffix)
		}
	}
	return strings.Join(items, ",")
}
