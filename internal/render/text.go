// Package render writes sets as text: the stored text form, or a system's own.
package render

import (
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Stored returns text that detection reads back as s, in the shape nearest to
// that of the dialect which s was read in.
func Stored(s *syntax.Sets, read *dialect.Rules) string {
	shape := &dialect.Table[Shape(s, read)]
	texts := Fields(s, shape)
	if s.RestrictsBothDays() && shape.BothDays == dialect.Refuse {
		texts[syntax.Weekday] = "&" + texts[syntax.Weekday]
	}
	return strings.Join(texts, " ")
}

// Shape returns the row that detection finds for the text form of s.
func Shape(s *syntax.Sets, read *dialect.Rules) uint8 {
	switch {
	case s.EitherDay:
		return dialect.Unix
	case !s.Years.IsEvery(), read.BothDays == dialect.Refuse && !s.RestrictsBothDays():
		return dialect.Quartz
	case s.RestrictsBothDays(), read.First == syntax.Second, s.Seconds != 1:
		return dialect.Spring
	}
	return dialect.Unix
}

// Fields writes the fields that a dialect has. It keeps to the forms that every
// real system reads alike: no wrapped ranges, no a/n, and no steps after names.
func Fields(s *syntax.Sets, rules *dialect.Rules) []string {
	texts := []string{
		syntax.Second:  listText(syntax.Second, syntax.Members(s.Seconds), starSteps),
		syntax.Minute:  minuteText(s),
		syntax.Hour:    listText(syntax.Hour, syntax.Members(uint64(s.Hours)), starSteps),
		syntax.Day:     dayText(s),
		syntax.Month:   listText(syntax.Month, syntax.Members(uint64(s.Months)), starSteps),
		syntax.Weekday: Weekdays(s.Weekdays),
		syntax.Year:    yearText(s),
	}
	switch {
	case rules.BothDays != dialect.Refuse:
	case s.HasAllWeekdays():
		texts[syntax.Weekday] = "?"
	case s.HasAllDays():
		texts[syntax.Day] = "?"
	}
	if s.Years.IsEvery() {
		return texts[rules.First:][:rules.Fewest()]
	}
	return texts[rules.First:][:rules.Most()]
}

// minuteText has a step exactly if the source had, wherever that decides what
// happens in a repeated hour.
func minuteText(f *syntax.Sets) string {
	minutes := syntax.Members(f.Minutes)
	if f.Hours == syntax.AllHours {
		return listText(syntax.Minute, minutes, starSteps)
	}
	if !f.MinuteStep {
		return listText(syntax.Minute, minutes, noSteps)
	}
	if step := syntax.CommonStep(minutes); step > 1 {
		return stepText(syntax.Minute, minutes, step, starSteps)
	}
	items := runTexts(syntax.Minute, minutes)
	if !strings.Contains(items[0], "-") {
		items[0] += "-" + items[0]
	}
	items[0] += "/1"
	return strings.Join(items, ",")
}

func dayText(f *syntax.Sets) string {
	style := starSteps
	if f.EitherDay {
		style = rangeSteps // a leading * would turn "either" into "both"
	}
	var items []string
	if f.Days.FromStart != 0 {
		items = append(items, listText(syntax.Day, syntax.Members(uint64(f.Days.FromStart)), style))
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
		items = append(items, listText(syntax.Weekday, syntax.Members(weekly), noSteps))
	}
	for row, suffix := range [...]string{"#1", "#2", "#3", "#4", "#5", syntax.LastRow: "L"} {
		for _, weekday := range syntax.Members(s.Row(row) &^ s.Weekly()) {
			items = append(items, valueText(syntax.Weekday, weekday)+suffix)
		}
	}
	return strings.Join(items, ",")
}

func yearText(f *syntax.Sets) string {
	if f.Years.IsEvery() {
		return "*"
	}
	return listText(syntax.Year, f.Years.Members(), rangeSteps)
}

// A stepStyle says how evenly spaced values may be written.
type stepStyle uint8

const (
	noSteps    stepStyle = iota
	rangeSteps           // a-b/n
	starSteps            // */n where that is the same
)

func listText(f syntax.Field, values []int, style stepStyle) string {
	if len(values) == f.Size() && f != syntax.Year {
		return "*"
	}
	step := syntax.CommonStep(values)
	halves := f <= syntax.Minute && step == 30 && values[0] == 0
	if style != noSteps && step > 1 && (len(values) > 2 || halves) {
		return stepText(f, values, step, style)
	}
	return strings.Join(runTexts(f, values), ",")
}

func stepText(f syntax.Field, values []int, step int, style stepStyle) string {
	first, last := values[0], values[len(values)-1]
	if style == starSteps && first == f.Min() && last+step > f.Max() {
		return "*/" + strconv.Itoa(step)
	}
	return strconv.Itoa(first) + "-" + strconv.Itoa(last) + "/" + strconv.Itoa(step)
}

func runTexts(f syntax.Field, values []int) (items []string) {
	for _, r := range syntax.Runs(values) {
		item := valueText(f, r.First)
		if r.Last != r.First {
			item += "-" + valueText(f, r.Last)
		}
		items = append(items, item)
	}
	return items
}

func valueText(f syntax.Field, value int) string {
	if f == syntax.Weekday {
		return strings.ToUpper(time.Weekday(value).String()[:3])
	}
	return strconv.Itoa(value)
}
