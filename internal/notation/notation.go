// Package notation writes the values of one field as text. It knows no system:
// package dialect says which notation each has, and puts the fields together.
package notation

import (
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Notation is a way to write values, ranges and steps.
type Notation struct {
	RangeMark  string // between the ends of a range
	ZeroPadded bool   // 05
	UpperCase  bool   // MON, and not Mon
	StarSteps  bool   // */15, for a step from the lowest value to the field's end
	ValueSteps bool   // 05/15, for a step that divides the field and runs to its end
}

// A StepStyle says how evenly spaced values may be written.
type StepStyle uint8

const (
	NoSteps    StepStyle = iota
	RangeSteps           // a-b/n
	OpenSteps            // with no end, where that is the same
)

// Field writes any field but the two of days.
func (n *Notation) Field(s *syntax.Sets, f syntax.Field) string {
	switch {
	case f == syntax.Minute:
		return n.minutes(s)
	case f != syntax.Year:
		sets := [...]uint64{syntax.Second: s.Seconds, syntax.Hour: uint64(s.Hours), syntax.Month: uint64(s.Months)}
		return n.List(f, syntax.Members(sets[f]), OpenSteps)
	case s.Years.IsEvery():
		return "*"
	}
	return n.List(f, s.Years.Members(), RangeSteps)
}

// minutes has a step exactly if the source had, wherever that decides what
// happens in a repeated hour.
func (n *Notation) minutes(s *syntax.Sets) string {
	minutes := syntax.Members(s.Minutes)
	if s.Hours == syntax.AllHours {
		return n.List(syntax.Minute, minutes, OpenSteps)
	}
	if !s.MinuteStep {
		return n.List(syntax.Minute, minutes, NoSteps)
	}
	if step := syntax.CommonStep(minutes); step > 1 {
		return n.Steps(syntax.Minute, minutes, step, OpenSteps)
	}
	first := syntax.Runs(minutes)[0]
	text := n.span(syntax.Minute, first.First, first.Last) + "/1"
	if rest := minutes[first.Last-first.First+1:]; len(rest) > 0 {
		text += "," + n.Runs(syntax.Minute, rest)
	}
	return text
}

// List writes rising values in the shortest form that style allows.
func (n *Notation) List(f syntax.Field, values []int, style StepStyle) string {
	if len(values) == f.Size() && f != syntax.Year {
		return "*"
	}
	step := syntax.CommonStep(values)
	halves := f <= syntax.Minute && step == 30 && values[0] == 0
	if style != NoSteps && step > 1 && (len(values) > 2 || halves) {
		return n.Steps(f, values, step, style)
	}
	return n.Runs(f, values)
}

// Steps writes values that are step apart as one item.
func (n *Notation) Steps(f syntax.Field, values []int, step int, style StepStyle) string {
	first, last := values[0], values[len(values)-1]
	start := n.span(f, first, last)
	switch {
	case style != OpenSteps || last+step <= f.Max():
	case n.StarSteps && first == f.Min():
		start = "*"
	case n.ValueSteps && f.Size()%step == 0:
		start = n.value(f, first)
	}
	return start + "/" + strconv.Itoa(step)
}

// Runs writes rising values as a list of values and ranges.
func (n *Notation) Runs(f syntax.Field, values []int) string {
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

func (n *Notation) span(f syntax.Field, first, last int) string {
	return n.value(f, first) + n.RangeMark + n.value(f, last)
}

func (n *Notation) value(f syntax.Field, value int) string {
	switch {
	case f == syntax.Weekday && n.UpperCase:
		return strings.ToUpper(time.Weekday(value % 7).String()[:3])
	case f == syntax.Weekday:
		return time.Weekday(value % 7).String()[:3]
	case n.ZeroPadded && value < 10:
		return "0" + strconv.Itoa(value)
	}
	return strconv.Itoa(value)
}
