package cronexpr

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// This file describes the day, month, weekday and year fields.

// dateWords returns what follows the times of day, with its leading space or
// comma. "Every day" is worth saying only after a list of times.
func (f *fields) dateWords(afterList bool) string {
	months := f.monthWords()
	inMonths, ofMonths := " in "+months, " of "+months
	if f.months == allMonths {
		inMonths = ""
	} else if isOneRange(months) {
		inMonths, ofMonths = " from "+months, " of each month from "+months
	}

	var words string
	switch weekly := f.weekdays.weekly(); {
	case f.hasAllDays() && f.hasAllWeekdays():
		if afterList {
			words = " every day"
		}
		words += inMonths
	case f.hasAllWeekdays():
		words = " on " + f.daysWords("and") + ofMonths + f.ifMonthHasIt()
	case f.hasAllDays() && weekly == 0:
		words = " on " + joinWords(f.ordinalWeekdayWords("and"), "and") + ofMonths + f.ifMonthHasIt()
	case f.hasAllDays():
		words = " on " + f.weekdayWords("", "s", "and")
		if weekdayRange(weekly) != "" && f.weekdays.isWeekly() {
			words = ", " + weekdayRange(weekly)
		}
		if inMonths != "" && (words[0] == ',' || !f.weekdays.isWeekly()) {
			words += ","
		}
		words += inMonths
	case f.eitherDay:
		words = " on " + f.daysWords("or") + " of the month or on " + f.weekdayWords("any ", "", "or")
		if inMonths != "" {
			words += ", but only" + inMonths
		}
	default:
		words = " on " + f.daysWords("and") + ofMonths +
			", and only if it falls on " + f.weekdayWords("a ", "", "or")
	}

	if f.years.isEvery() {
		return words
	}
	years := f.yearWords()
	if strings.Contains(words, ",") || inMonths != "" && strings.HasSuffix(words, inMonths) || strings.HasPrefix(years, "every") {
		return words + ", " + years
	}
	return words + " " + years
}

// ifMonthHasIt qualifies "every month" or "each month" for the likes of the 31st.
func (f *fields) ifMonthHasIt() string {
	if f.months != allMonths && !isOneRange(f.monthWords()) {
		return ""
	}
	shortest := f.shortestMonth()
	for firstWeekday := range 7 {
		if f.dayMask(shortest, firstWeekday) == 0 {
			return " that has such a day"
		}
	}
	return ""
}

// daysWords repeats "on" among items with L or W: "the 1st and the last weekday"
// would read as the first weekday.
func (f *fields) daysWords(conjunction string) string {
	words := f.dayWords()
	if f.days.fromEnd != 0 || !f.workdays.isEmpty() {
		for i := range words[1:] {
			words[i+1] = "on " + words[i+1]
		}
	}
	return joinWords(words, conjunction)
}

// dayWords lists the items of the day of month.
func (f *fields) dayWords() (words []string) {
	the := func(day int) string { return "the " + ordinal(day) }
	days := members(uint64(f.days.fromStart))
	switch stepped := steppedWords(days, "day", the); {
	case stepped != "":
		words = []string{stepped}
	case f.days.fromEnd == 0 && f.workdays.isEmpty():
		words = runWords(days, ordinal)
		words[0] = "the " + words[0]
	default:
		words = runWords(days, the) // each must stand apart from what follows
	}
	if near := members(uint64(f.workdays.fromStart)); len(near) > 0 {
		words = append(words, "the "+plural("weekday", len(near))+" nearest the "+joinWords(wordsFor(near, ordinal), "and"))
	}
	for _, before := range slices.Backward(f.days.beforeEnd()) {
		words = append(words, lastDayWords(before))
	}
	for _, before := range slices.Backward(f.workdays.beforeEnd()) {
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
	return "the " + ordinal(before) + " day before the last day"
}

// weekdayWords describes the weekday field. The article goes before the plain
// weekdays, and the suffix after each.
func (f *fields) weekdayWords(article, suffix, conjunction string) string {
	var parts []string
	if weekly := f.weekdays.weekly(); weekdayRange(weekly) != "" {
		if article != "" {
			article += "day from "
		}
		parts = append(parts, article+weekdayRange(weekly))
	} else if weekly != 0 {
		names := wordsFor(mondayFirst(weekly), func(weekday int) string { return weekdayName(weekday) + suffix })
		parts = append(parts, article+joinWords(names, conjunction))
	}
	if ordinals := f.ordinalWeekdayWords(conjunction); len(ordinals) > 0 {
		parts = append(parts, joinWords(ordinals, conjunction)+" of the month")
	}
	return joinWords(parts, conjunction)
}

// mondayFirst lists a week's members with Sunday last, as 7.
func mondayFirst(week uint64) []int { return members(week&^1 | week&1<<7) }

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
func (f *fields) ordinalWeekdayWords(conjunction string) (words []string) {
	for _, weekday := range mondayFirst(wholeWeek &^ f.weekdays.weekly()) {
		var which []string
		for row, word := range [...]string{"first", "second", "third", "fourth", "fifth", lastRow: "last"} {
			if has(f.weekdays.row(row), weekday%7) {
				which = append(which, word)
			}
		}
		if which != nil {
			words = append(words, "the "+joinWords(which, conjunction)+" "+weekdayName(weekday))
		}
	}
	return words
}

func (f *fields) monthWords() string {
	if f.months == allMonths {
		return "every month"
	}
	// November through February would seem to leave a listed year.
	if first, count := cyclicRun(uint64(f.months>>1), 12); count >= 3 && f.years.isEvery() {
		return monthName(first+1) + " through " + monthName((first+count-1)%12+1)
	}
	months := members(uint64(f.months))
	if len(runsOf(months)) == 1 {
		return runWords(months, monthName)[0]
	}
	// "The 1st of January through March and July" would read as a span of dates.
	return joinWords(wordsFor(months, monthName), "and")
}

func (f *fields) yearWords() string {
	if f.years.isEvery() {
		return "every year"
	}
	years := f.years.members()
	if stepped := steppedWords(years, "year", strconv.Itoa); stepped != "" {
		return stepped
	}
	words := joinWords(runWords(years, strconv.Itoa), "and")
	if isOneRange(words) {
		return "from " + words
	}
	return "in " + words
}

func isOneRange(words string) bool {
	return strings.Contains(words, " through ") && !strings.Contains(words, " and ")
}
