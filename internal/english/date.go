package english

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file describes the day, month, weekday and year fields.

// dateWords returns what follows the times of day, with its leading space or
// comma. "Every day" is worth saying only after a list of times.
func (f expression) dateWords(afterList bool) string {
	months := f.monthWords()
	inMonths, ofMonths := " in "+months, " of "+months
	if f.Months == syntax.AllMonths {
		inMonths = ""
	} else if isOneRange(months) {
		inMonths, ofMonths = " from "+months, " of each month from "+months
	}

	var words string
	switch weekly := f.Weekdays.Weekly(); {
	case f.HasAllDays() && f.HasAllWeekdays():
		if afterList {
			words = " every day"
		}
		words += inMonths
	case f.HasAllWeekdays():
		words = " on " + f.daysWords("and") + ofMonths + f.ifMonthHasIt()
	case f.HasAllDays() && weekly == 0:
		words = " on " + Join(f.ordinalWeekdayWords("and"), "and") + ofMonths + f.ifMonthHasIt()
	case f.HasAllDays():
		words = " on " + f.weekdayWords("", "s", "and")
		if weekdayRange(weekly) != "" && f.Weekdays.IsWeekly() {
			words = ", " + weekdayRange(weekly)
		}
		if inMonths != "" && (words[0] == ',' || !f.Weekdays.IsWeekly()) {
			words += ","
		}
		words += inMonths
	case f.EitherDay:
		words = " on " + f.daysWords("or") + " of the month or on " + f.weekdayWords("any ", "", "or")
		if inMonths != "" {
			words += ", but only" + inMonths
		}
	default:
		words = " on " + f.daysWords("and") + ofMonths +
			", and only if it falls on " + f.weekdayWords("a ", "", "or")
	}

	if f.Years.IsEvery() {
		return words
	}
	years := f.yearWords()
	if strings.Contains(words, ",") || inMonths != "" && strings.HasSuffix(words, inMonths) || strings.HasPrefix(years, "every") {
		return words + ", " + years
	}
	return words + " " + years
}

// ifMonthHasIt qualifies "every month" or "each month" for the likes of the 31st.
func (f expression) ifMonthHasIt() string {
	if f.Months != syntax.AllMonths && !isOneRange(f.monthWords()) {
		return ""
	}
	shortest := zone.ShortestMonth(f.Months)
	for firstWeekday := range 7 {
		if f.dayMask(f.Sets, shortest, firstWeekday) == 0 {
			return " that has such a day"
		}
	}
	return ""
}

// daysWords repeats "on" among items with L or W: "the 1st and the last weekday"
// would read as the first weekday.
func (f expression) daysWords(conjunction string) string {
	words := f.dayWords()
	if f.Days.FromEnd != 0 || !f.Workdays.IsEmpty() {
		for i := range words[1:] {
			words[i+1] = "on " + words[i+1]
		}
	}
	return Join(words, conjunction)
}

// dayWords lists the items of the day of month.
func (f expression) dayWords() (words []string) {
	the := func(day int) string { return "the " + Ordinal(day) }
	days := syntax.Members(uint64(f.Days.FromStart))
	switch stepped := steppedWords(days, "day", the); {
	case stepped != "":
		words = []string{stepped}
	case f.Days.FromEnd == 0 && f.Workdays.IsEmpty():
		words = runWords(days, Ordinal)
		words[0] = "the " + words[0]
	default:
		words = runWords(days, the) // each must stand apart from what follows
	}
	if near := syntax.Members(uint64(f.Workdays.FromStart)); len(near) > 0 {
		words = append(words, "the "+Plural(len(near), "weekday")+" nearest the "+Join(wordsFor(near, Ordinal), "and"))
	}
	for _, before := range slices.Backward(f.Days.BeforeEnd()) {
		words = append(words, lastDayWords(before))
	}
	for _, before := range slices.Backward(f.Workdays.BeforeEnd()) {
		if before == 0 {
			words = append(words, "the last weekday")
		} else {
			words = append(words, "the weekday nearest "+lastDayWords(before))
		}
	}
	return words
}

func lastDayWords(before int) string {
	switch before {
	case 0:
		return "the last day"
	case 1:
		return "the day before the last day"
	}
	return "the " + Ordinal(before) + " day before the last day"
}

// weekdayWords describes the weekday field. The article goes before the plain
// weekdays, and the suffix after each.
func (f expression) weekdayWords(article, suffix, conjunction string) string {
	var parts []string
	if weekly := f.Weekdays.Weekly(); weekdayRange(weekly) != "" {
		if article != "" {
			article += "day from "
		}
		parts = append(parts, article+weekdayRange(weekly))
	} else if weekly != 0 {
		names := wordsFor(mondayFirst(weekly), func(weekday int) string { return weekdayName(weekday) + suffix })
		parts = append(parts, article+Join(names, conjunction))
	}
	if ordinals := f.ordinalWeekdayWords(conjunction); len(ordinals) > 0 {
		parts = append(parts, Join(ordinals, conjunction)+" of the month")
	}
	return Join(parts, conjunction)
}

// mondayFirst lists a week's members with Sunday last, as 7.
func mondayFirst(week uint64) []int { return syntax.Members(week&^1 | week&1<<7) }

// weekdayRange gives "Friday through Monday" for three to six consecutive days,
// or else "".
func weekdayRange(week uint64) string {
	first, count := cyclicRun(week, 7)
	if count < 3 {
		return ""
	}
	return weekdayName(first) + " through " + weekdayName(first+count-1)
}

// cyclicRun returns the start and length of a set over size values if it is one
// run, which may wrap. The length is 0 for any other set, and for a full one.
func cyclicRun(set uint64, size int) (first, count int) {
	starts := set &^ (set<<1 | set>>(size-1))
	if bits.OnesCount64(starts) != 1 {
		return 0, 0
	}
	return bits.TrailingZeros64(starts), bits.OnesCount64(set)
}

// ordinalWeekdayWords lists the likes of "the first and third Tuesday".
func (f expression) ordinalWeekdayWords(conjunction string) (words []string) {
	for _, weekday := range mondayFirst(syntax.WholeWeek &^ f.Weekdays.Weekly()) {
		var which []string
		for row, word := range [...]string{"first", "second", "third", "fourth", "fifth", syntax.LastRow: "last"} {
			if syntax.Has(f.Weekdays.Row(row), weekday%7) {
				which = append(which, word)
			}
		}
		if which != nil {
			words = append(words, "the "+Join(which, conjunction)+" "+weekdayName(weekday))
		}
	}
	return words
}

func (f expression) monthWords() string {
	if f.Months == syntax.AllMonths {
		return "every month"
	}
	// November through February would seem to leave a listed year.
	if first, count := cyclicRun(uint64(f.Months>>1), 12); count >= 3 && f.Years.IsEvery() {
		return monthName(first+1) + " through " + monthName((first+count-1)%12+1)
	}
	months := syntax.Members(uint64(f.Months))
	if len(syntax.Runs(months)) == 1 {
		return runWords(months, monthName)[0]
	}
	// "The 1st of January through March and July" would read as a span of dates.
	return Join(wordsFor(months, monthName), "and")
}

func (f expression) yearWords() string {
	if f.Years.IsEvery() {
		return "every year"
	}
	years := f.Years.Members()
	if stepped := steppedWords(years, "year", strconv.Itoa); stepped != "" {
		return stepped
	}
	words := Join(runWords(years, strconv.Itoa), "and")
	if isOneRange(words) {
		return "from " + words
	}
	return "in " + words
}

func isOneRange(words string) bool {
	return strings.Contains(words, " through ") && !strings.Contains(words, " and ")
}
