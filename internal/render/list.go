package render

import (
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file writes the plain values of one field.

// A notation is a grammar's way to write values, ranges and steps.
type notation uint8

const (
	cron     notation = iota // 5, MON-FRI, */15
	calendar                 // 05, Mon..Fri, 00/15
)

func notationOf(rules *dialect.Rules) notation {
	if rules.OnCalendar {
		return calendar
	}
	return cron
}

// A stepStyle says how evenly spaced values may be written.
type stepStyle uint8

const (
	noSteps    stepStyle = iota
	rangeSteps           // a-b/n
	starSteps            // with no end, where that is the same
)

// field writes any field but the two of days.
func (n notation) field(s *syntax.Sets, f syntax.Field) string {
	switch {
	case f == syntax.Minute:
		return n.minutes(s)
	case f != syntax.Year:
		sets := [...]uint64{syntax.Second: s.Seconds, syntax.Hour: uint64(s.Hours), syntax.Month: uint64(s.Months)}
		return n.list(f, syntax.Members(sets[f]), starSteps)
	case s.Years.IsEvery():
		return "*"
	}
	return n.list(f, s.Years.Members(), rangeSteps)
}

// minutes has a step exactly if the source had, wherever that decides what
// happens in a repeated hour.
func (n notation) minutes(s *syntax.Sets) string {
	minutes := syntax.Members(s.Minutes)
	if s.Hours == syntax.AllHours {
		return n.list(syntax.Minute, minutes, starSteps)
	}
	if !s.MinuteStep {
		return n.list(syntax.Minute, minutes, noSteps)
	}
	if step := syntax.CommonStep(minutes); step > 1 {
		return n.steps(syntax.Minute, minutes, step, starSteps)
	}
	first := syntax.Runs(minutes)[0]
	text := n.span(syntax.Minute, first.First, first.Last) + "/1"
	if rest := minutes[first.Last-first.First+1:]; len(rest) > 0 {
		text += "," + n.runs(syntax.Minute, rest)
	}
	return text
}

func (n notation) list(f syntax.Field, values []int, style stepStyle) string {
	if len(values) == f.Size() && f != syntax.Year {
		return "*"
	}
	step := syntax.CommonStep(values)
	halves := f <= syntax.Minute && step == 30 && values[0] == 0
	if style != noSteps && step > 1 && (len(values) > 2 || halves) {
		return n.steps(f, values, step, style)
	}
	return n.runs(f, values)
}

func (n notation) steps(f syntax.Field, values []int, step int, style stepStyle) string {
	first, last := values[0], values[len(values)-1]
	start := n.span(f, first, last)
	switch {
	case style != starSteps || last+step <= f.Max():
	case n == cron && first == f.Min():
		start = "*"
	case n == calendar && f.Size()%step == 0: // it loses runs with other open steps
		start = n.value(f, first)
	}
	return start + "/" + strconv.Itoa(step)
}

func (n notation) runs(f syntax.Field, values []int) string {
	var items []string
	for _, r := range syntax.Runs(values) {
		if r.Last == r.First {
			items = append(items, n.value(f, r.First))
		} else {
			items = append(items, n.span(f, r.First, r.Last))
		}
	}
	return strings.Join(items, ",")
}

func (n notation) span(f syntax.Field, first, last int) string {
	return n.value(f, first) + [...]string{cron: "-", calendar: ".."}[n] + n.value(f, last)
}

func (n notation) value(f syntax.Field, value int) string {
	switch {
	case f == syntax.Weekday && n == cron:
		return strings.ToUpper(calendar.value(f, value))
	case f == syntax.Weekday:
		return time.Weekday(value % 7).String()[:3]
	case n == calendar && value < 10:
		return "0" + strconv.Itoa(value)
	}
	return strconv.Itoa(value)
}
