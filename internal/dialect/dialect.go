// Package dialect holds all that is known of each cron system, a row each. No
// other package asks which dialect it has in hand: it asks the row for a fact.
package dialect

import "github.com/cronexpr/cronexpr/internal/syntax"

// Rules is one system's row.
type Rules struct {
	Name string

	// How the parser reads its text.
	First, Last  syntax.Field
	OptionalLast bool
	Wrapped      bool // the fields may stand in cron(...), and Format puts them there
	Sunday       int  // Sunday's lowest number; the highest weekday is always 7
	StepsToSeven bool // a/n runs on past Saturday to 7, Sunday
	MondayFirst  bool // */n starts on Monday, SUN is 7, and a range from 7 starts at 0
	BothDays     DayRule
	BothIf       syntax.Spelling // under Either, both must match if a day field is spelled so

	// What the system itself can do.
	Has            Feature
	WeekdayNumbers bool     // Format writes numbers for weekdays, not names
	Intervals      Interval // its way to say "every 90 minutes"
	ZoneSetting    string   // where it takes a zone; empty if it takes none
}

// A DayRule says what it means to restrict both day fields.
type DayRule uint8

const (
	Refuse DayRule = iota // and one of them is written as ?
	Both
	Either
)

// A Feature is a part of the wide grammar that only some systems get right.
type Feature uint16

const (
	LastDay           Feature = 1 << iota // L and L-n
	Workday                               // nW and LW
	OffsetWorkday                         // L-nW
	NthWeekday                            // d#k and dL
	LastDayInList                         // 15,L
	WorkdayInList                         // 1W,15W
	NthWeekdayInList                      // MON#1,FRIL
	LastDayPastStart                      // L-n in a month too short for it
	WorkdayOnMonthEnd                     // nW where a month ends on day n
)

// Supports reports whether the system has all of f.
func (r *Rules) Supports(f Feature) bool { return r.Has&f == f }

// An Interval is a way to write a fixed rate in place of an expression.
type Interval uint8

const (
	NoIntervals Interval = iota
	EveryMacro           // @every 90m
	RateCall             // rate(90 minutes)
)

// Most returns the highest number of fields.
func (r *Rules) Most() int { return int(r.Last-r.First) + 1 }

// Fewest returns the lowest number of fields.
func (r *Rules) Fewest() int {
	if r.OptionalLast {
		return r.Most() - 1
	}
	return r.Most()
}

// Numbers returns the lowest and highest number that a field takes.
func (r *Rules) Numbers(f syntax.Field) (low, high int) {
	if f == syntax.Weekday {
		return r.Sunday, 7
	}
	return f.Min(), f.Max()
}

// MeansEither reports whether one of the day fields is enough for a match,
// given how the two were written.
func (r *Rules) MeansEither(day, weekday syntax.Spelling) bool {
	return r.BothDays == Either && (day|weekday)&r.BothIf == 0
}
