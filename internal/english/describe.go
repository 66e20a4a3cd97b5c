// Package english says in words what an expression selects.
package english

import (
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// An expression is the sets to describe.
type expression struct {
	*syntax.Sets
	dayMask syntax.DayMask
}

// Describe gives "At 10:15 on the last Friday of every month", and then the zone
// if loc is not nil.
func Describe(s *syntax.Sets, dayMask syntax.DayMask, loc *time.Location) string {
	f := expression{s, dayMask}
	clock, listed := f.clockWords()
	date := f.dateWords(listed)
	if !listed && strings.Count(clock, " ") > 2 && strings.HasPrefix(date, " ") {
		clock += "," // a pause after a long phrase
	}
	if loc != nil {
		date += " (" + Zone(loc) + ")"
	}
	return capitalize(clock) + date
}

// Dates describes the days alone: "every day", or "on Mondays in May".
func Dates(s *syntax.Sets, dayMask syntax.DayMask) string {
	return strings.TrimLeft(expression{s, dayMask}.dateWords(true), ", ")
}

// Zone names a zone as a description does: "UTC", or "Europe/Berlin time".
func Zone(loc *time.Location) string {
	switch name := loc.String(); name {
	case "":
		return "UTC" + time.Time{}.In(loc).Format("-07:00")
	case "UTC":
		return name
	default:
		return name + " time"
	}
}

// Field describes one field on its own.
func Field(s *syntax.Sets, which syntax.Field) string {
	switch f := (expression{Sets: s}); {
	case which <= syntax.Hour:
		return numberedWords(which, syntax.Members([...]uint64{f.Seconds, f.Minutes, uint64(f.Hours)}[which]))
	case which == syntax.Month:
		return f.monthWords()
	case which == syntax.Year:
		return strings.TrimPrefix(f.yearWords(), "in ")
	case which == syntax.Day && !f.HasAllDays():
		return Join(f.dayWords(), "and")
	case which == syntax.Weekday && !f.HasAllWeekdays():
		return f.weekdayWords("", "", "and")
	}
	return "any day"
}
