// Package render writes sets as text: the stored text form, or a system's own.
package render

import (
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Stored returns text that detection reads back as s, in the shape nearest to
// that of the dialect which s was read in.
func Stored(s *syntax.Sets, read *dialect.Rules) string {
	shape := &dialect.Table[Shape(s, read)]
	texts := Fields(s, shape)
	if s.RestrictsBothDays() && shape.BothDays == dialect.Refuse {
		mark := "&"
		if s.EitherDay {
			mark = "|"
		}
		texts = append(texts[:syntax.Weekday], mark+texts[syntax.Weekday], Field(s, syntax.Year))
	}
	return strings.Join(texts, " ")
}

// Shape returns the row that detection finds for the text form of s.
func Shape(s *syntax.Sets, read *dialect.Rules) uint8 {
	switch {
	case s.EitherDay && s.Seconds == 1 && s.Years.IsEvery():
		return dialect.Unix
	case s.EitherDay, !s.Years.IsEvery(), read.BothDays == dialect.Refuse && !s.RestrictsBothDays():
		return dialect.Quartz
	case s.RestrictsBothDays(), read.FirstOf(read.Fewest()) == syntax.Second, s.Seconds != 1:
		return dialect.Spring
	}
	return dialect.Unix
}

// Fields writes the fields that a dialect has.
func Fields(s *syntax.Sets, rules *dialect.Rules) []string {
	count := rules.Most()
	if rules.OptionalFirst && s.Seconds == 1 {
		count--
	}
	if rules.OptionalLast && s.Years.IsEvery() && count == rules.Fewest()+1 {
		count--
	}
	first, texts := rules.FirstOf(count), make([]string, count)
	for i := range texts {
		texts[i] = Field(s, first+syntax.Field(i))
	}
	if rules.DayZero {
		texts[syntax.Day-first] = dayText(s, rangeSteps) // its */n starts on another day
	}
	switch {
	case rules.BothDays != dialect.Refuse:
	case s.HasAllWeekdays():
		texts[syntax.Weekday-first] = "?"
	case s.HasAllDays():
		texts[syntax.Day-first] = "?"
	}
	return texts
}

// Field writes one field. It keeps to the forms that every real cron reads alike:
// no wrapped ranges, no a/n, and no steps after names.
func Field(s *syntax.Sets, f syntax.Field) string {
	switch {
	case f == syntax.Day && s.EitherDay:
		return dayText(s, rangeSteps) // a leading * would turn "either" into "both"
	case f == syntax.Day:
		return dayText(s, starSteps)
	case f == syntax.Weekday:
		return Weekdays(s.Weekdays)
	}
	return cron.field(s, f)
}

// FieldFor writes a field other than the two of days, in a system's own grammar.
func FieldFor(rules *dialect.Rules, s *syntax.Sets, f syntax.Field) string {
	return notationOf(rules).field(s, f)
}

func dayText(f *syntax.Sets, style stepStyle) string {
	var items []string
	if f.Days.FromStart != 0 {
		items = append(items, cron.list(syntax.Day, syntax.Members(uint64(f.Days.FromStart)), style))
	}
	for _, day := range syntax.Members(uint64(f.Workdays.FromStart)) {
		items = append(items, strconv.Itoa(day)+"W")
	}
	for _, before := range f.Days.BeforeEnd() {
		items = append(items, lastText(before))
	}
	for _, before := range f.Workdays.BeforeEnd() {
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
		items = append(items, cron.list(syntax.Weekday, syntax.Members(weekly), noSteps))
	}
	for row, suffix := range [...]string{"#1", "#2", "#3", "#4", "#5", syntax.LastRow: "L"} {
		for _, weekday := range syntax.Members(s.Row(row) &^ s.Weekly()) {
			items = append(items, cron.value(syntax.Weekday, weekday)+suffix)
		}
	}
	return strings.Join(items, ",")
}
