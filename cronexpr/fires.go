package main

import (
	"bytes"
	"iter"
	"math"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/runner"
)

func (c *console) next(o *options) error { return c.list(o, runner.Trigger.After, 1) }
func (c *console) prev(o *options) error { return c.list(o, runner.Trigger.Before, -1) }

// list streams the fire times that walk yields. They go forward if sign is 1, and back if it is -1.
func (c *console) list(o *options, walk func(runner.Trigger, time.Time) iter.Seq[time.Time], sign int) error {
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	c.noteIfFloating(s)
	fires := walk(s.Trigger, s.From)
	if o.until != nil {
		until := o.until(s.From)
		if s.From.Compare(until) == sign {
			return usagef("--until is on the wrong side of the start, %s", s.From.Format(time.RFC3339))
		}
		fires = while(fires, func(_ int, t time.Time) bool { return t.Compare(until) != sign })
	}
	if o.until == nil || o.countGiven {
		fires = first(fires, o.count)
	}

	if o.json {
		return c.printFiresJSON(s.header, fires)
	}
	c.printHeader(s.header)
	return c.printFires(s, fires)
}

func while(times iter.Seq[time.Time], holds func(index int, t time.Time) bool) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		index := 0
		for t := range times {
			if !holds(index, t) || !yield(t) {
				return
			}
			index++
		}
	}
}

func first(times iter.Seq[time.Time], n int) iter.Seq[time.Time] {
	return while(times, func(index int, _ time.Time) bool { return index < n })
}

func (c *console) printFires(s subject, fires iter.Seq[time.Time]) error {
	found, hour, nearChange := false, int64(math.MinInt64), false
	for t := range fires {
		// Looking up offsets is slow, so it is done once for each hour of the listing.
		if t.Unix()/3600 != hour {
			hour, nearChange = t.Unix()/3600, wall.Offset(t.Add(-wall.Day)) != wall.Offset(t.Add(wall.Day))
		}
		line := append(c.stdout.AvailableBuffer(), "          "...)
		copy(line, t.Weekday().String())
		line = appendTime(line, t)
		if nearChange {
			line = append(line, s.clockNote(t)...)
		}
		if _, err := c.stdout.Write(append(line, '\n')); err != nil {
			return err
		}
		found = true
	}
	if !found {
		c.printf("No fire times.\n")
	}
	return nil
}

// appendTime writes 2027-01-29 10:15:00 -05:00. It edits the RFC 3339 form, which
// package time writes much faster than any other layout.
func appendTime(b []byte, t time.Time) []byte {
	switch {
	case wall.Offset(t)%time.Minute != 0:
		return t.AppendFormat(b, time.DateTime+".999999999 -07:00:00")
	case t.Nanosecond() != 0:
		return t.AppendFormat(b, time.DateTime+".999999999 -07:00")
	}
	text := t.AppendFormat(make([]byte, 0, len(time.RFC3339)), time.RFC3339)
	text[len(time.DateOnly)] = ' '
	b = append(append(b, text[:len(time.DateTime)]...), ' ')
	if offset := text[len(time.DateTime):]; offset[0] != 'Z' {
		return append(b, offset...)
	}
	return append(b, "+00:00"...)
}

// printFiresJSON adds a member "times" to an object, without holding the times.
func (c *console) printFiresJSON(object any, fires iter.Seq[time.Time]) error {
	c.printf("%s,\n  \"times\": [", bytes.TrimSuffix(marshal(object, ""), []byte("\n}")))
	separator := "\n    \""
	for t := range fires {
		item := appendRFC3339(append(c.stdout.AvailableBuffer(), separator...), t)
		if _, err := c.stdout.Write(append(item, '"')); err != nil {
			return err
		}
		separator = ",\n    \""
	}
	c.printf("\n  ]\n}\n")
	return nil
}

// clockNote says what a clock change did to a fire time, to follow it on its line.
func (s subject) clockNote(fire time.Time) string {
	for _, e := range s.Expressions() {
		skipped, moved := e.MovedFrom(fire)
		switch {
		case moved && e.In(time.UTC).Matches(wall.Of(fire)):
			return "  (also stands for " + skipped.Format(time.TimeOnly) + ", which the clock skips)"
		case moved:
			return "  (moved: the clock skips " + skipped.Format(time.TimeOnly) + ")"
		}
	}
	return [...]string{1: "  (repeated time: first pass)", 2: "  (repeated time: second pass)"}[wall.Pass(fire)]
}
