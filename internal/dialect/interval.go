package dialect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file knows the texts that a system has beside calendars: intervals, single
// instants, and events such as @reboot.

// An Interval is a way to write a fixed rate in place of an expression.
type Interval uint8

const (
	NoIntervals Interval = iota
	EveryMacro           // robfig/cron's @every 90m
	RateCall             // Amazon's rate(90 minutes), which comes with at(...) for one instant
)

// Example returns an interval in this form.
func (i Interval) Example() string {
	return [...]string{EveryMacro: "@every 1h30m", RateCall: "rate(5 minutes)"}[i]
}

// spellings returns the ways to write a period in this form with one unit,
// longest unit first.
func (i Interval) spellings(period time.Duration) (texts []string) {
	for _, u := range syntax.Units {
		switch n := int64(period / u.Length); {
		case period <= 0 || period%u.Length != 0:
		case i == EveryMacro && time.Second <= u.Length && u.Length <= time.Hour:
			texts = append(texts, fmt.Sprintf("@every %d%s", n, u.Symbol))
		case i == RateCall && time.Minute <= u.Length && u.Length <= 24*time.Hour:
			texts = append(texts, Rate(n, u.Word))
		}
	}
	return texts
}

// Write returns a period in this form, or "" if the form cannot say it exactly.
func (i Interval) Write(period time.Duration) string {
	if texts := i.spellings(period); texts != nil {
		return texts[0]
	}
	return ""
}

// Read returns the period at which a system with this form runs a text, and
// whether it takes the text as it is spelled.
func (i Interval) Read(text string) (period time.Duration, taken bool) {
	written, taken := i.written(text)
	if !taken {
		return 0, false
	}
	return max(written.Truncate(time.Second), time.Second), true
}

// ReadEvery returns the period that a trigger has for the text after @every. Under
// OwnEvery it is rounded as the system rounds it, even in a unit that the system lacks.
func (r *Rules) ReadEvery(argument string) (syntax.Period, error) {
	period, err := syntax.ParsePeriod(argument)
	if !r.OwnEvery {
		return period, err
	}
	if err == nil && period.Months == 0 {
		argument = period.Elapsed.String()
	}
	if rounded, taken := r.Intervals.Read("@every " + argument); taken {
		period.Elapsed, err = rounded, nil
	}
	return period, err
}

// written is Read before the system rounds the period.
func (i Interval) written(text string) (period time.Duration, taken bool) {
	if i == EveryMacro {
		duration, found := strings.CutPrefix(text, "@every ")
		period, err := time.ParseDuration(duration)
		return period, found && err == nil
	}
	period = meant(text)
	return period, slices.Contains(i.spellings(period), text)
}

// meant returns the period that an interval seems to mean in any spelling, or 0.
func meant(text string) time.Duration {
	_, argument := syntax.CutKeyword(text)
	period, err := syntax.ParsePeriod(argument)
	if err != nil {
		return 0
	}
	return period.Elapsed
}

// Rate returns Amazon's text for so many of a unit, such as "minute".
func Rate(n int64, unit string) string { return "rate(" + english.Quantity(n, unit) + ")" }

var rateForm = syntax.Pattern(`^rate\((\d+) (minute|hour|day)s?\)$`)

// AgreeRate returns a rate(...) with its unit in the singular or the plural, as its
// number demands. It returns "" for any other text.
func AgreeRate(text string) string {
	m := rateForm().FindStringSubmatch(text)
	switch {
	case m == nil:
		return ""
	case m[1] == "1":
		return Rate(1, m[2])
	}
	return "rate(" + m[1] + " " + english.Plural(2, m[2]) + ")" // the digits stay as typed, for the verdict
}

// IsAt reports whether a text is meant as Amazon's at(...), for one instant.
func IsAt(text string) bool { return strings.HasPrefix(text, "at(") }

// ReadAt returns the wall time in an at(...), or the zero time, and whether Amazon
// takes its spelling.
func ReadAt(text string) (wall time.Time, taken bool) {
	const layout = "at(2006-01-02T15:04:05)"
	wall, _ = time.Parse(layout, text) // which also takes 9:00:00 and 09:00:00.5
	return wall, wall.Format(layout) == text
}

// JudgeTrigger reports whether a text that is no calendar is meant as one of the
// system's intervals or events, and returns the system's objections to it.
func (r *Rules) JudgeTrigger(src *syntax.Source) (objections []syntax.Note, known bool) {
	at := syntax.Between(0, len(src.Text))
	if !src.Zone.IsEmpty() {
		at = src.Body
		if r.WithZone == nil {
			objections = append(objections, syntax.NewNote(Refused, syntax.NoField, src.Zone, r.SystemName()+" refuses a zone in the text", "remove it"))
		}
	}
	object := func(code, reason, advice string) {
		objections = append(objections, syntax.NewNote(code, syntax.NoField, at, r.SystemName()+" "+reason, "write "+advice))
	}

	if !src.Zone.IsEmpty() && r.WithZone != nil && hasOddPrefix(src) {
		objections = append(objections, syntax.NewNote(Refused, syntax.NoField, src.Zone, r.SystemName()+" refuses "+oddPrefix.Name, "remove it"))
	}

	text := src.At(at)
	tidy := strings.ToLower(syntax.Trim(text))
	written, taken := r.Intervals.written(text)
	mended, example := r.Intervals.Write(meant(text)), `, as in "`+r.Intervals.Example()+`"`
	switch {
	case r.Event != "" && tidy == r.Event:
		taken, mended = strings.Trim(text, r.Padding) == r.Event, r.Event
	case r.Intervals == EveryMacro && strings.HasPrefix(tidy, "@every"):
		example = "hours, minutes and seconds" + example
		if period, _ := r.Intervals.Read(text); taken && period != written {
			object(Misread, "rounds an interval to whole seconds, one at least, so it reads this as "+period.String(), example)
		}
	case r.Intervals == RateCall && strings.HasPrefix(tidy, "rate"):
		example = "a whole number of minutes, hours or days" + example
	case r.Intervals == RateCall && IsAt(tidy):
		_, taken = ReadAt(text)
		example = `a date and a time, as in "at(2030-01-31T09:00:00)"`
	default:
		return nil, false
	}
	switch {
	case taken:
	case mended != "":
		object(Refused, "refuses this spelling", `"`+mended+`"`)
	default:
		object(Refused, "refuses this", example)
	}
	return objections, true
}
