package cronexpr

import (
	"strings"
	"time"
)

// Describe returns e in English, such as "At 10:15 on the last Friday of every
// month". The wording is for people, and may improve between releases.
func (e Expression) Describe() string {
	if e.IsZero() {
		return "Never"
	}
	f := &e.fields
	clock, listed := f.clockWords()
	date := f.dateWords(listed)
	if !listed && strings.Count(clock, " ") > 2 && strings.HasPrefix(date, " ") {
		clock += "," // a pause after a long phrase
	}
	text := capitalize(clock) + date
	if e.loc != nil {
		text += " (" + zoneWords(e.loc) + ")"
	}
	if !e.CanFire() {
		text += ", which never happens"
	}
	return text
}

func zoneWords(loc *time.Location) string {
	switch name := loc.String(); name {
	case "":
		return "UTC" + time.Time{}.In(loc).Format("-07:00")
	case "UTC":
		return name
	default:
		return name + " time"
	}
}

// A FieldDescription says what one field of an expression selects.
type FieldDescription struct {
	Name    string // such as "hour" or "day of month"
	Text    string // the field in a standard form, with weekdays named and H resolved
	Meaning string // in English
}

// DescribeFields describes each field that e's dialect has, in order.
func (e Expression) DescribeFields() []FieldDescription {
	if e.IsZero() {
		return nil
	}
	f := &e.fields
	meanings := [fieldCount]string{
		secondField:  numberedWords(secondField, members(f.seconds)),
		minuteField:  numberedWords(minuteField, members(f.minutes)),
		hourField:    numberedWords(hourField, members(uint64(f.hours))),
		dayField:     "any day",
		monthField:   f.monthWords(),
		weekdayField: "any day",
		yearField:    strings.TrimPrefix(f.yearWords(), "in "),
	}
	if !f.hasAllDays() {
		meanings[dayField] = joinWords(f.dayWords(), "and")
	}
	if !f.hasAllWeekdays() {
		meanings[weekdayField] = f.weekdayWords("", "", "and")
	}

	var descriptions []FieldDescription
	for i, text := range f.fieldTexts(e.dialect) {
		which := dialects[e.dialect].first + field(i)
		descriptions = append(descriptions, FieldDescription{which.String(), text, meanings[which]})
	}
	return descriptions
}
