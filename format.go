package cronexpr

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Format returns text that the real system behind d accepts and reads as the
// same wall times, or an error that names what cannot be said there. It never
// approximates. The text has no zone: give [Expression.Location] to the system
// in its own way. What that system does at a clock change is its own affair.
func (e Expression) Format(d Dialect) (string, error) {
	switch {
	case d == 0 || !d.isKnown():
		return "", fmt.Errorf("cronexpr: cannot format for %v: name one of the five dialects", d)
	case e.IsZero():
		return "", errors.New("cronexpr: cannot format the zero Expression")
	}
	f := &e.fields
	if lacks := f.unsayable(d); lacks != nil {
		return "", fmt.Errorf("cronexpr: %v cannot express %s", d, strings.Join(lacks, ", or "))
	}

	texts := f.fieldTexts(d)
	switch d {
	case Unix, Kubernetes:
		const day, weekday = dayField - minuteField, weekdayField - minuteField
		// Debian's manual rules out lists and ranges of names.
		texts[weekday] = weekdayNumbers(f.weekdays.weekly())
		if f.restrictsBothDays() && !f.eitherDay {
			texts[day], texts[weekday] = f.withLeadingStar(texts[day], texts[weekday])
		}
	case EventBridge:
		return "cron(" + strings.Join(texts, " ") + ")", nil
	}
	return strings.Join(texts, " "), nil
}

func weekdayNumbers(week uint64) string {
	if week == wholeWeek {
		return "*"
	}
	return strings.Join(runTexts(noField, members(week)), ",")
}

// withLeadingStar starts one day field with *, which makes Debian require both.
// A step as long as the field selects only its first value.
func (f *fields) withLeadingStar(day, weekday string) (string, string) {
	switch {
	case day[0] == '*':
		return day, weekday
	case has(uint64(f.days.fromStart), 1):
		return "*/" + strconv.Itoa(dayField.size()) + "," + day, weekday
	}
	return day, "*/" + strconv.Itoa(weekdayField.size()) + "," + weekday
}

// unsayable lists what f has that the real system behind d lacks or misreads.
func (f *fields) unsayable(d Dialect) (lacks []string) {
	lack := func(is bool, what string) {
		if is {
			lacks = append(lacks, what)
		}
	}
	rules := &dialects[d]
	lack(rules.first != secondField && f.seconds != 1, "seconds")
	lack(rules.first+field(rules.most) <= yearField && !f.years.isEvery(), "a year")

	if f.restrictsBothDays() {
		canLeadWithStar := d == Unix && (has(uint64(f.days.fromStart), 1) || has(f.weekdays.weekly(), 0))
		switch {
		case rules.bothDays == refuseBothDays:
			lack(true, "both day fields at once")
		case f.eitherDay:
			lack(d == Spring, "both day fields with either one matching")
		default:
			lack(d != Spring && !canLeadWithStar, "both day fields with both having to match")
		}
	}

	// The real systems go wrong where W or L-n counts past the end of a month.
	shortest := f.shortestMonth()
	w := bits.Len32(f.workdays.fromStart) - 1
	l, lw := 31-bits.TrailingZeros32(f.days.fromEnd), 31-bits.TrailingZeros32(f.workdays.fromEnd)

	switch d {
	case Unix, Kubernetes:
		lack(f.days.fromEnd != 0, "L (the last day of the month)")
		lack(!f.workdays.isEmpty(), "W (the nearest weekday)")
		lack(!f.weekdays.isWeekly(), "# or L after a weekday")
	case Spring:
		lack(lw > 0, "L-nW")
		lack(w >= shortest, fmt.Sprintf("%dW (it skips a month that ends on that day, a Sunday)", w))
		lack(l >= shortest, fmt.Sprintf("L-%d in a month too short for it", l))
	case Quartz, EventBridge:
		dayList := strings.Contains(f.dayText(), ",")
		lack(!f.weekdays.isWeekly() && strings.Contains(f.weekdayText(), ","), "# or L in a list of weekdays")
		lack(dayList && !f.workdays.isEmpty(), "W in a list of days")
		lack(dayList && f.days.fromEnd != 0 && d == EventBridge, "L in a list of days")
		lack(w > shortest, fmt.Sprintf("%dW (it fires in some months that have no such day)", w))
		lack(lw >= daysInEveryMonth, fmt.Sprintf("L-%dW (its search goes astray in February)", lw))
	}
	return lacks
}
