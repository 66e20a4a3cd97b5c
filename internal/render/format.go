package render

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// Format returns text that a system reads as s, or else what it cannot say.
func Format(s *syntax.Sets, rules *dialect.Rules) (text string, lacks []string) {
	if lacks := unsayable(s, rules); lacks != nil {
		return "", lacks
	}
	texts := Fields(s, rules)
	day, weekday := &texts[syntax.Day-rules.First], &texts[syntax.Weekday-rules.First]
	if rules.WeekdayNumbers && !s.HasAllWeekdays() {
		*weekday = strings.Join(runTexts(syntax.NoField, syntax.Members(s.Weekdays.Weekly())), ",")
	}
	if rules.BothDays == dialect.Either && s.RestrictsBothDays() && !s.EitherDay {
		// A leading * makes both match. A step as long as the field selects only
		// its first value.
		switch {
		case (*day)[0] == '*':
		case syntax.Has(uint64(s.Days.FromStart), 1):
			*day = "*/31," + *day
		default:
			*weekday = "*/7," + *weekday
		}
	}
	if text = strings.Join(texts, " "); rules.Wrapped {
		text = "cron(" + text + ")"
	}
	return text, nil
}

// unsayable lists what s has that a system lacks or misreads.
func unsayable(s *syntax.Sets, rules *dialect.Rules) (lacks []string) {
	lack := func(is bool, what string) {
		if is {
			lacks = append(lacks, what)
		}
	}
	need := func(is bool, f dialect.Feature, what string) { lack(is && !rules.Supports(f), what) }
	lack(rules.First != syntax.Second && s.Seconds != 1, "seconds")
	lack(rules.Last != syntax.Year && !s.Years.IsEvery(), "a year")

	if s.RestrictsBothDays() {
		canLeadWithStar := rules.BothIf&syntax.LeadingStar != 0 && (syntax.Has(uint64(s.Days.FromStart), 1) || syntax.Has(s.Weekdays.Weekly(), 0))
		switch {
		case rules.BothDays == dialect.Refuse:
			lack(true, "both day fields at once")
		case s.EitherDay:
			lack(rules.BothDays == dialect.Both, "both day fields with either one matching")
		default:
			lack(rules.BothDays == dialect.Either && !canLeadWithStar, "both day fields with both having to match")
		}
	}

	need(s.Days.FromEnd != 0, dialect.LastDay, "L (the last day of the month)")
	need(!s.Workdays.IsEmpty(), dialect.Workday, "W (the nearest weekday)")
	need(!s.Weekdays.IsWeekly(), dialect.NthWeekday, "# or L after a weekday")
	if rules.Has == 0 {
		return lacks
	}

	dayList := strings.Contains(dayText(s), ",")
	need(!s.Weekdays.IsWeekly() && strings.Contains(Weekdays(s.Weekdays), ","), dialect.NthWeekdayInList, "# or L in a list of weekdays")
	need(dayList && !s.Workdays.IsEmpty(), dialect.WorkdayInList, "W in a list of days")
	need(dayList && s.Days.FromEnd != 0, dialect.LastDayInList, "L in a list of days")

	// The real systems go wrong where W or L-n counts past the end of a month.
	shortest := zone.ShortestMonth(s.Months)
	w := bits.Len32(s.Workdays.FromStart) - 1
	l, lw := 31-bits.TrailingZeros32(s.Days.FromEnd), 31-bits.TrailingZeros32(s.Workdays.FromEnd)
	need(lw > 0, dialect.OffsetWorkday, "L-nW")
	need(w >= shortest, dialect.WorkdayOnMonthEnd, fmt.Sprintf("%dW (it skips a month that ends on that day, a Sunday)", w))
	need(l >= shortest, dialect.LastDayPastStart, fmt.Sprintf("L-%d in a month too short for it", l))
	lack(w > shortest && rules.Supports(dialect.WorkdayOnMonthEnd), fmt.Sprintf("%dW (it fires in some months that have no such day)", w))
	lack(lw >= 28 && rules.Supports(dialect.OffsetWorkday), fmt.Sprintf("L-%dW (its search goes astray in February)", lw))
	return lacks
}
