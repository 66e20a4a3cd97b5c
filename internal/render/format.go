package render

import (
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// What more than one grammar lacks.
const (
	noEitherDay  = "both day fields with either one matching"
	noNthWeekday = "# or L after a weekday"
)

// Format returns text that a system reads as s, or else what it cannot say. It
// reads each text back to hear the system's verdict on it, and on any objection
// tries the other ways to select the same days. If the best that it finds has a
// caveat, that is named too.
func Format(s syntax.Sets, system *dialect.System) (text string, caveats, lacks []string) {
	if system.First != syntax.Second && s.Seconds != 1 {
		lacks, s.Seconds = append(lacks, "seconds"), 1
	}
	if system.Last != syntax.Year && !s.Years.IsEvery() {
		lacks, s.Years = append(lacks, "a year"), syntax.YearSet{}
	}
	best := try(&s, system)
	if !best.isClean() {
		for _, other := range respellings(&s, system.DayMask) {
			if best.isClean() || !system.SameWalls(s, other) {
				continue
			}
			if a := try(&other, system); a.isClean() || a.lacks == nil && best.lacks != nil {
				best = a
			}
		}
	}
	lacks = append(lacks, best.lacks...)
	if lacks != nil {
		return "", nil, lacks
	}
	return best.text, best.caveats, nil
}

// An attempt is one way to write some sets, and what is wrong with it in a system.
type attempt struct {
	text           string
	caveats, lacks []string
}

func (a attempt) isClean() bool { return a.caveats == nil && a.lacks == nil }

// try writes s as it stands.
func try(s *syntax.Sets, system *dialect.System) (a attempt) {
	write := cronText
	if notationOf(system.Rules) == calendar {
		write = calendarText
	}
	a.text, a.lacks = write(s, system.Rules)
	if a.lacks != nil {
		return a
	}
	read, valid := system.Read(a.text)
	if !valid || !system.SameWalls(*s, read.Sets) {
		return attempt{lacks: []string{"these days"}}
	}
	for _, objection := range system.Judge(&read) {
		if objection.Code == dialect.Caveat {
			a.caveats = append(a.caveats, objection.Feature)
		} else {
			a.lacks = append(a.lacks, objection.Feature)
		}
	}
	return a
}

// cronText writes the fields, unless the dialect has no way to combine its day
// fields as s does.
func cronText(s *syntax.Sets, rules *dialect.Rules) (text string, lacks []string) {
	if !s.Weekdays.IsWeekly() && !rules.Supports(dialect.NthWeekday) { // even where ignoring it would do no harm
		return "", []string{noNthWeekday}
	}
	texts := Fields(s, rules)
	first := rules.FirstOf(len(texts))
	day, weekday := &texts[syntax.Day-first], &texts[syntax.Weekday-first]
	if rules.WeekdayNumbers && s.Weekdays.IsWeekly() && !s.HasAllWeekdays() {
		*weekday = cron.runs(syntax.NoField, syntax.Members(s.Weekdays.Weekly()))
	}

	// Where a leading * makes both match, a step as long as the field puts one
	// there and selects only the first value.
	switch leads := rules.BothIf&syntax.LeadingStar != 0; {
	case !s.RestrictsBothDays():
	case rules.BothDays == dialect.Refuse:
		return "", []string{"both day fields at once"}
	case s.EitherDay == (rules.BothDays == dialect.Either):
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
