package dialect

import (
	"strings"

	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Grammar is the form of text that some systems share. Only the root's parser
// asks which one a row has. All else that differs between them is here.
type Grammar struct {
	Notation   *notation.Notation
	InCrontabs bool // a text in it can begin a line of a crontab

	lacks   Trait  // of cron's items
	lastDay string // how it says the last day of the month, if that is not L
	write   func(*syntax.Sets, *Rules) (text string, lacks []string)
}

// cron is the grammar of fields with spaces between them.
var cron = &Grammar{Notation: &notation.Cron, InCrontabs: true, write: cronText}

// Write returns s in the system's grammar, or else what that cannot say. The
// system may still object to the text.
func (r *Rules) Write(s *syntax.Sets) (text string, lacks []string) { return r.Grammar.write(s, r) }

// What more than one grammar lacks.
const (
	noEitherDay  = "both day fields with either one matching"
	noNthWeekday = "# or L after a weekday"
)

// Fields writes each field that the dialect has, in cron's notation.
func (r *Rules) Fields(s *syntax.Sets) []string {
	count := r.Most()
	if r.OptionalFirst && s.Seconds == 1 {
		count--
	}
	if r.OptionalLast && s.Years.IsEvery() && count == r.Fewest()+1 {
		count--
	}
	first, texts := r.FirstOf(count), make([]string, count)
	for i := range texts {
		texts[i] = notation.CronField(s, first+syntax.Field(i))
	}
	if r.DayZero {
		texts[syntax.Day-first] = notation.Days(s, notation.RangeSteps) // its */n starts on another day
	}
	switch {
	case r.BothDays != Refuse:
	case s.HasAllWeekdays():
		texts[syntax.Weekday-first] = "?"
	case s.HasAllDays():
		texts[syntax.Day-first] = "?"
	}
	return texts
}

// cronText writes the fields, unless the dialect has no way to combine its day
// fields as s does.
func cronText(s *syntax.Sets, rules *Rules) (text string, lacks []string) {
	if !s.Weekdays.IsWeekly() && !rules.Supports(NthWeekday) { // even where ignoring it would do no harm
		return "", []string{noNthWeekday}
	}
	texts := rules.Fields(s)
	first := rules.FirstOf(len(texts))
	day, weekday := &texts[syntax.Day-first], &texts[syntax.Weekday-first]
	if rules.WeekdayNumbers && s.Weekdays.IsWeekly() && !s.HasAllWeekdays() {
		*weekday = notation.Cron.Runs(syntax.NoField, syntax.Members(s.Weekdays.Weekly()))
	}

	// Where a leading * makes both match, a step as long as the field puts one
	// there and selects only the first value.
	switch leads := rules.BothIf&syntax.LeadingStar != 0; {
	case !s.RestrictsBothDays():
	case rules.BothDays == Refuse:
		return "", []string{"both day fields at once"}
	case s.EitherDay == (rules.BothDays == Either):
	case s.EitherDay:
		return "", []string{noEitherDay}
	case leads && (*day)[0] == '*':
	case leads && syntax.Has(uint64(s.Days.FromStart), 1):
		*day = "*/31," + *day
	case leads && syntax.Has(s.Weekdays.Weekly(), 0):
		*weekday = "*/7," + *weekday
	default:
		return "", []string{"both day fields with both having to match"}
	}
	text = strings.Join(texts, " ")
	if rules.Wrapped {
		text = "cron(" + text + ")"
	}
	return text, nil
}
