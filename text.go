package cronexpr

import (
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// String returns text that [Parse] reads back to the same fire times, whatever
// dialect, hash key or zone e was made with: weekdays are named, H is resolved,
// and a bound zone is a CRON_TZ prefix. The zero Expression gives "".
//
// A zone that [Expression.MarshalText] refuses is written in angle brackets, so
// that Parse refuses it too and does not read another zone of that name.
func (e Expression) String() string {
	text, err := e.text()
	switch {
	case err == nil:
		return text
	case e.loc == time.Local:
		return "CRON_TZ=Local " + text
	default:
		return "CRON_TZ=<" + e.loc.String() + "> " + text
	}
}

// text returns the stored form of e, or the fields alone and an error if its
// zone has no usable name.
func (e *Expression) text() (string, error) {
	if e.IsZero() {
		return "", nil
	}
	text := e.fields.text(e.detectableDialect())
	if e.loc == nil {
		return text, nil
	}
	if err := checkReloadable(e.loc); err != nil {
		return text, err
	}
	return "CRON_TZ=" + e.loc.String() + " " + text, nil
}

// detectableDialect returns the dialect nearest to e's own that detection
// recognises and that keeps e's day rule.
func (e *Expression) detectableDialect() Dialect {
	switch f := &e.fields; {
	case dialects[e.dialect].bothDays == refuseBothDays:
		return Quartz
	case e.dialect == Spring, f.restrictsBothDays() && !f.eitherDay:
		return Spring
	default:
		return Unix
	}
}

func (f *fields) restrictsBothDays() bool { return !f.hasAllDays() && !f.hasAllWeekdays() }

// text writes the fields that d has. The caller has checked that they say all
// of f.
func (f *fields) text(d Dialect) string { return strings.Join(f.fieldTexts(d), " ") }

// fieldTexts keeps to the forms that every real system reads alike: no wrapped
// ranges, no a/n, and no steps after names.
func (f *fields) fieldTexts(d Dialect) []string {
	rules := &dialects[d]
	texts := []string{
		secondField:  listText(secondField, members(f.seconds), starSteps),
		minuteField:  f.minuteText(),
		hourField:    listText(hourField, members(uint64(f.hours)), starSteps),
		dayField:     f.dayText(),
		monthField:   listText(monthField, members(uint64(f.months)), starSteps),
		weekdayField: f.weekdayText(),
		yearField:    f.yearText(),
	}
	if rules.bothDays == refuseBothDays {
		if f.hasAllWeekdays() {
			texts[weekdayField] = "?"
		} else {
			texts[dayField] = "?"
		}
	}
	count := rules.most
	if f.years.isEvery() {
		count = rules.fewest
	}
	return texts[rules.first:][:count]
}

// minuteText has a step exactly if the source had, wherever that decides what
// happens in a repeated hour.
func (f *fields) minuteText() string {
	minutes := members(f.minutes)
	if f.clockChange == followClock {
		return listText(minuteField, minutes, starSteps)
	}
	if !f.minuteStep {
		return listText(minuteField, minutes, noSteps)
	}
	if step := commonStep(minutes); step > 1 {
		return stepText(minuteField, minutes, step, starSteps)
	}
	items := runTexts(minuteField, minutes)
	if !strings.Contains(items[0], "-") {
		items[0] += "-" + items[0]
	}
	items[0] += "/1"
	return strings.Join(items, ",")
}

func (f *fields) dayText() string {
	style := starSteps
	if f.eitherDay {
		style = rangeSteps // a leading * would turn "either" into "both"
	}
	var items []string
	if f.days.fromStart != 0 {
		items = append(items, listText(dayField, members(uint64(f.days.fromStart)), style))
	}
	for _, day := range members(uint64(f.workdays.fromStart)) {
		items = append(items, strconv.Itoa(day)+"W")
	}
	for _, before := range f.days.beforeEnd() {
		items = append(items, lastText(before))
	}
	for _, before := range f.workdays.beforeEnd() {
		items = append(items, lastText(before)+"W")
	}
	return strings.Join(items, ",")
}

// beforeEnd returns the n of each L-n, in rising order.
func (s daySet) beforeEnd() []int { return members(uint64(bits.Reverse32(s.fromEnd))) }

func lastText(before int) string {
	if before == 0 {
		return "L"
	}
	return "L-" + strconv.Itoa(before)
}

func (f *fields) weekdayText() string {
	var items []string
	if weekly := f.weekdays.weekly(); weekly != 0 {
		items = append(items, listText(weekdayField, members(weekly), noSteps))
	}
	for row, suffix := range [...]string{"#1", "#2", "#3", "#4", "#5", lastRow: "L"} {
		for _, weekday := range f.weekdays.only(row) {
			items = append(items, valueText(weekdayField, weekday)+suffix)
		}
	}
	return strings.Join(items, ",")
}

// only returns the weekdays in a row that are not selected in every week.
func (s weekdaySet) only(row int) []int { return members(s.row(row) &^ s.weekly()) }

func (f *fields) yearText() string {
	if f.years.isEvery() {
		return "*"
	}
	return listText(yearField, f.years.members(), rangeSteps)
}

func members(set uint64) []int {
	values := make([]int, 0, bits.OnesCount64(set))
	for ; set != 0; set &= set - 1 {
		values = append(values, bits.TrailingZeros64(set))
	}
	return values
}

func (s *yearSet) members() (years []int) {
	for word, set := range s {
		for _, bit := range members(set) {
			years = append(years, minYear+64*word+bit)
		}
	}
	return years
}

// A stepStyle says how evenly spaced values may be written.
type stepStyle uint8

const (
	noSteps    stepStyle = iota
	rangeSteps           // a-b/n
	starSteps            // */n where that is the same
)

func listText(f field, values []int, style stepStyle) string {
	if len(values) == f.size() && f != yearField {
		return "*"
	}
	step := commonStep(values)
	halves := f <= minuteField && step == 30 && values[0] == 0
	if style != noSteps && step > 1 && (len(values) > 2 || halves) {
		return stepText(f, values, step, style)
	}
	return strings.Join(runTexts(f, values), ",")
}

func stepText(f field, values []int, step int, style stepStyle) string {
	first, last := values[0], values[len(values)-1]
	if style == starSteps && first == f.min() && last+step > f.max() {
		return "*/" + strconv.Itoa(step)
	}
	return strconv.Itoa(first) + "-" + strconv.Itoa(last) + "/" + strconv.Itoa(step)
}

// commonStep returns the distance between values if it is constant, or else 0.
func commonStep(values []int) int {
	if len(values) < 2 {
		return 0
	}
	step := values[1] - values[0]
	for i, v := range values {
		if v != values[0]+i*step {
			return 0
		}
	}
	return step
}

// A run is consecutive values, from first to last.
type run struct{ first, last int }

// runsOf gathers three or more consecutive values into a run, and leaves the
// others as runs of one.
func runsOf(values []int) (runs []run) {
	for len(values) > 0 {
		n := 1
		for n < len(values) && values[n] == values[0]+n {
			n++
		}
		if n == 2 {
			n = 1
		}
		runs, values = append(runs, run{values[0], values[n-1]}), values[n:]
	}
	return runs
}

func runTexts(f field, values []int) (items []string) {
	for _, r := range runsOf(values) {
		item := valueText(f, r.first)
		if r.last != r.first {
			item += "-" + valueText(f, r.last)
		}
		items = append(items, item)
	}
	return items
}

func valueText(f field, value int) string {
	if f == weekdayField {
		return strings.ToUpper(weekdayName(value)[:3])
	}
	return strconv.Itoa(value)
}
