package rrule

import (
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

var periodNames = []string{"second", "minute", "hour", "day", "week", "month", "year"}

// Describe gives "Every 2 weeks on Tuesday and Thursday at 09:00 (Europe/Berlin
// time), starting on 5 January 2027, 10 times".
func (c *Recurrence) Describe() string {
	texts := mapped(c.rules, func(r rule) string {
		filled := r.filled(c.start)
		if r.freq < daily { // the start, with its time, says the rest
			filled.by[byMinute], filled.by[bySecond] = r.by[byMinute], r.by[bySecond]
		}
		text := filled.describe()
		if c.Zone != nil {
			text += " (" + english.Zone(c.Zone) + ")"
		}
		start := stamp{c.start, date}
		if r.freq < daily {
			start.form = local
		}
		text += ", starting on " + c.stampWords(start)
		switch {
		case r.count == 1:
			text += ", once"
		case r.count == 2:
			text += ", twice"
		case r.count > 2:
			text += ", " + english.Quantity(r.count, "time")
		case r.until.form != absent:
			text += ", until " + c.stampWords(r.until)
		}
		return text
	})
	text := strings.Join(texts, ". ")
	if c.listed != nil {
		text += ", and also on " + english.Few(mapped(c.listed, c.stampWords))
	}
	if c.excluded != nil {
		text += ", except on " + english.Few(mapped(c.excluded, c.stampWords))
	}
	return text
}

func (c *Recurrence) stampWords(s stamp) string {
	switch {
	case s.form == date:
		return english.Date(s.Time)
	case s.form == utc && c.Zone == nil:
		return english.DateAndTime(s.Time) + " UTC"
	case s.form == utc:
		return english.DateAndTime(s.In(c.Zone))
	}
	return english.DateAndTime(s.Time)
}

func (r *rule) describe() string {
	text := english.Every(english.Quantity(r.interval, periodNames[r.freq]))
	add := func(before string, words []string, after string) {
		if len(words) > 0 {
			text += before + english.Join(words, "and") + after
		}
	}
	months := mapped(r.by[byMonth], func(n int) string { return time.Month(n).String() })
	ofMonths := ""
	switch {
	case r.by[byMonthDay] == nil || r.freq == monthly:
		add(" in ", months, "")
	case len(months) > 0:
		ofMonths = " of " + english.Join(months, "and")
	default:
		ofMonths = " of any month"
	}
	if r.by[byMonthDay] != nil && r.by[byMonthDay][0] < 0 {
		ofMonths = " day" + ofMonths // "the last" does not stand alone as "the 5th" does
	}
	add(" in ", r.by[byWeekNo].words(), " week of the year")
	// Each part about days narrows those before it.
	on := " on "
	for _, part := range []struct {
		words  []string
		suffix string
	}{
		{r.by[byYearDay].words(), " day of the year"},
		{r.by[byMonthDay].words(), ofMonths},
		{r.weekdayWords(), ""},
	} {
		add(on, part.words, part.suffix)
		if len(part.words) > 0 {
			on = " when that is "
		}
	}
	text += r.timeWords()
	add(", only ", r.by[bySetPos].words(), " of these in each "+periodNames[r.freq])
	if r.weekStart != int(time.Monday) {
		text += ", in weeks that begin on " + time.Weekday(r.weekStart).String()
	}
	return text
}

func (r *rule) weekdayWords() []string {
	words := r.mapByDay(func(n, weekday int) string {
		if n == 0 {
			return time.Weekday(weekday).String()
		}
		return "the " + english.Position(n) + " " + time.Weekday(weekday).String()
	})
	if slices.Equal(words, []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday"}) {
		return []string{"Monday through Friday"}
	}
	return words
}

func (r *rule) timeWords() (text string) {
	s := syntax.Sets{Hours: uint32(r.by[byHour].mask()), Minutes: r.by[byMinute].mask(), Seconds: r.by[bySecond].mask()}
	if r.freq >= daily && s.Seconds <= syntax.AllSixty {
		text = english.Times(s.Hours, s.Minutes, s.Seconds)
		if !strings.HasPrefix(text, "at ") {
			return ", " + text
		}
		return " " + text
	}
	var words []string
	if s.Seconds != 0 {
		words = append(words, english.Field(&s, syntax.Second))
	}
	if s.Minutes != 0 {
		words = append(words, english.Field(&s, syntax.Minute))
	}
	if words != nil {
		text = " at " + strings.Join(words, " of ")
	}
	if s.Hours != 0 {
		text += " during " + english.Field(&s, syntax.Hour)
	}
	return text
}

// words gives "the 1st", "the 10th through the 15th" and "the last", in the order
// in which they come.
func (ns numbers) words() []string {
	fromEnd, _ := slices.BinarySearch(ns, 0)
	return mapped(syntax.Runs(slices.Concat(ns[fromEnd:], ns[:fromEnd])), func(run syntax.Run) string {
		if run.First == run.Last {
			return "the " + english.Position(run.First)
		}
		return "the " + english.Position(run.First) + " through the " + english.Position(run.Last)
	})
}
