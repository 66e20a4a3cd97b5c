package cronexpr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Finding is something valid in an expression that is probably not meant.
type Finding struct {
	// Code names the kind of finding, and is stable between releases: never,
	// wildcard, uneven-step, short-month, both-days, weekday-number,
	// debian-kubernetes, weekday-l, skipped-time or repeated-time.
	Code string

	// The rest are as in a [SyntaxError].
	Field   string
	Offset  int
	Excerpt string
	Reason  string
	Hint    string
}

// Check reads text as [Parser.Parse] does and returns what is probably not meant
// in it, in the order of the text. Ordinary expressions have no findings. Clock
// changes are checked for a year from now, in the bound zone, else in now's.
//
// If text is not valid, the error joins a [*SyntaxError] for each bad field.
func (p Parser) Check(text string, now time.Time) ([]Finding, error) {
	c := checker{source: text}
	if c.read(p, text); c.faults != nil {
		errs := make([]error, len(c.faults))
		for i, fault := range c.faults {
			errs[i] = fault
		}
		return nil, errors.Join(errs...)
	}

	c.wildcards()
	c.unevenSteps()
	c.bothDays()
	c.weekdayNumbers()
	c.debianAndKubernetes()
	c.loneL()
	if c.fires(now) {
		c.shortMonths()
		c.clockChanges(now)
	}
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return a.Offset - b.Offset })
	return c.findings, nil
}

type checker struct {
	reader
	source   string // as given
	findings []Finding
}

// report blames a whole field.
func (c *checker) report(code string, f field, reason, hint string) {
	c.reportAt(code, c.fieldFault(f, reason, hint))
}

func (c *checker) reportAt(code string, at *SyntaxError) {
	c.findings = append(c.findings, Finding{code, at.Field, at.Offset, at.Excerpt, at.Reason, at.Hint})
}

// items returns the tokens of each item that was written in a field.
func (c *checker) items(f field) (items [][]token) {
	w := c.written[f]
	toks := lex(nil, c.text[:w.end], int(w.start), new(layout))
	start := 0
	for i, t := range toks {
		if t.kind == tokComma || t.kind == tokEnd {
			items, start = append(items, toks[start:i]), i+1
		}
	}
	return items
}

func (c *checker) reportItem(code string, f field, item []token, reason, hint string) {
	c.reportAt(code, c.fault(f, int(item[0].start), int(item[len(item)-1].end), reason, hint))
}

func (c *checker) fires(now time.Time) bool {
	switch {
	case !c.out.CanFire() && c.out.fields.cycle != noDay:
		c.report("never", yearField, "never fires: there is no such date in these years", "if the job should run, change the year")
	case !c.out.CanFire():
		c.report("never", dayField, "never fires: there is no such date", "if the job should run, change the day or the month; L is the last day of any month")
	case c.out.Next(now).IsZero():
		c.report("never", yearField, "never fires again: the last time was "+c.out.Prev(now.Add(1)).Format(longDate), "if the job should run, change the year")
	default:
		return true
	}
	return false
}

const longDate = "Monday 2006-01-02"

func (c *checker) wildcards() {
	f := &c.out.fields
	restricted := f.hours != allHours || f.cycle != everyDay
	for _, unit := range []field{minuteField, secondField} {
		// Under seconds such as */10, every minute is surely meant.
		inCadence := unit == minuteField && c.wrote(secondField, hasStep) && len(members(f.seconds)) > 1
		if restricted && c.wrote(unit, isWild) && !inCadence {
			c.report("wildcard", unit, fmt.Sprintf("* fires every %s of the chosen time, not once", unit),
				fmt.Sprintf("write 0 to fire once, or 0-59 if every %s is meant", unit))
		}
		restricted = restricted || f.minutes != allSixty
	}
}

func (c *checker) unevenSteps() {
	for f := range yearField {
		for _, item := range c.items(f) {
			n := len(item)
			if n < 2 || item[n-2].kind != tokSlash {
				continue
			}
			step, size := int(item[n-1].value), f.size()
			switch {
			case step > size:
				c.reportItem("uneven-step", f, item,
					fmt.Sprintf("the step is larger than the field's %d values, so it selects only the first", size), fixedRateHint(f, step))
			case size%step != 0 && goesRound(f, item, step):
				larger := [...]string{"minute", "hour", "day", "month", "year", "week"}[f]
				c.reportItem("uneven-step", f, item,
					fmt.Sprintf("the count starts again every %s, so the gaps are not all %d", larger, step), fixedRateHint(f, step))
			}
		}
	}
}

// goesRound reports whether an item's steps look meant to go on past the end of
// the field. A range says where they end, unless it is the whole field or only
// shifts them, as 1-59/7 does.
func goesRound(f field, item []token, step int) bool {
	dash := slices.IndexFunc(item, func(t token) bool { return t.kind == tokDash })
	if dash < 0 {
		return true
	}
	first, last := int(item[dash-1].value), int(item[dash+1].value)
	return last-first+1 >= f.size() || f < dayField && first < step && last == f.max()
}

func (c *checker) shortMonths() {
	for _, item := range c.items(dayField) {
		day := int(item[0].value)
		if item[0].kind != tokNumber || c.out.fields.hasAllDays() || c.out.fields.days.fromEnd != 0 {
			continue
		}
		var lacking []string
		for _, month := range members(uint64(c.out.fields.months)) {
			if day == 29 && month == 2 {
				lacking = append(lacking, "February of a common year")
			} else if day > int(monthLengths[month]) {
				lacking = append(lacking, monthName(month))
			}
		}
		if lacking != nil {
			c.reportItem("short-month", dayField, item, "there is no "+ordinal(day)+" in "+joinWords(lacking, "or"),
				"write L for the last day of every month, or L-1 for the day before it")
		}
	}
}

func (c *checker) bothDays() {
	switch {
	case c.meansEitherDay(c.rules.bothDays) && c.written[weekdayField].end > 0:
		c.report("both-days", weekdayField, "both day fields are set, and "+c.rules.name+" fires when either one matches",
			"write * in one of them; for the first Monday, write MON#1; to require both, use Spring's six fields")
	case c.out.fields.restrictsBothDays():
		c.report("both-days", weekdayField, "both day fields are set, and "+c.rules.name+" fires only when both match",
			"write * in one of them; to fire on either, use two expressions")
	}
}

func (c *checker) weekdayNumbers() {
	// Quartz refuses six fields without a ?, so those can only be Spring's.
	w := c.written[weekdayField]
	if c.wrote(weekdayField, isWild) || c.rules.first != secondField || c.out.dialect == Spring && !strings.ContainsAny(c.text[c.from:], "?？") || w.end == 0 {
		return
	}
	quartz, spring := c.weekdaysIn(Quartz, int(w.start), int(w.end)), c.weekdaysIn(Spring, int(w.start), int(w.end))
	if quartz != spring && quartz != "" {
		c.report("weekday-number", weekdayField, "Quartz reads this as "+quartz+", and Spring as "+spring+"; it was read as "+c.rules.name,
			"write the names that you mean, which both read alike")
	}
}

func (c *checker) debianAndKubernetes() {
	if c.out.dialect != Unix && c.out.dialect != Kubernetes {
		return
	}
	// The two differ only in meaning, so what one parses the other does.
	debian, _ := Parser{Dialect: Unix, HashKey: c.hashKey}.Parse(c.source)
	kubernetes, _ := Parser{Dialect: Kubernetes, HashKey: c.hashKey}.Parse(c.source)
	if debian.fields == kubernetes.fields {
		return
	}
	blamed := weekdayField
	if c.meansEitherDay(eitherUnlessLeadingStar) != c.meansEitherDay(eitherUnlessStarItem) && c.wrote(dayField, leadingStar|starItem) {
		blamed = dayField
	}
	c.report("debian-kubernetes", blamed,
		"Debian cron fires"+strings.TrimPrefix(debian.fields.dateWords(true), ",")+
			"; Kubernetes fires"+strings.TrimPrefix(kubernetes.fields.dateWords(true), ","),
		"write steps in the day fields with both ends, as in 1-31/2, and * only on its own")
}

func (c *checker) loneL() {
	for _, item := range c.items(weekdayField) {
		if item[0].kind == tokL {
			c.reportItem("weekday-l", weekdayField, item, "L alone in the weekday field is every Saturday",
				"write SAT, or FRIL for the last Friday of the month, or L as the day of month for its last day")
		}
	}
}

// clockChanges leaves out expressions that select every hour: a cadence that
// simply goes on surprises nobody.
func (c *checker) clockChanges(now time.Time) {
	f, loc := &c.out.fields, c.out.zoneFor(now)
	if f.clockChange == followClock {
		return
	}
	clock := func(wall int64) string { return time.Unix(wall, 0).UTC().Format(time.TimeOnly) }
	for _, p := range readPeriods(loc, now.Unix(), now.AddDate(1, 0, 0).Unix())[1:] {
		before, after := p.start+int64(p.reached), p.start+int64(p.offset)
		wall := f.seekWall(min(before, after), forward)
		if wall >= max(before, after) {
			continue
		}
		code, verb, outcome, others := "skipped-time", "skips", "once, at "+clock(after), "lose the run"
		if after < before {
			code, verb, outcome, others = "repeated-time", "repeats", "on both passes", "lose or double runs"
			if f.clockChange == firstPass {
				outcome = "on the first pass only"
			}
		}
		c.report(code, hourField,
			fmt.Sprintf("on %s the clock in %s %s %s; cronexpr fires %s", time.Unix(wall, 0).UTC().Format(longDate), loc, verb, clock(wall), outcome),
			"other schedulers may "+others+"; to be safe everywhere, choose another hour, or UTC")
	}
}
