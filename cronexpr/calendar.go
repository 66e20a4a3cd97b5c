package main

import (
	"fmt"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"slices"
	"strings"
	"time"
)

const (
	maxMonths  = 1200
	shownTimes = 12
)

// A month is one page of the calendar.
type month struct {
	Month string `json:"month"`
	Days  []int  `json:"days"`
	timesOfDay
	Changed []changedDay `json:"clockChanges,omitempty"`

	first time.Time // midnight UTC on the 1st
}

// timesOfDay holds the first few of a day's fires, and counts them all.
type timesOfDay struct {
	Times []string `json:"times"`
	Count int      `json:"timesPerDay"`
}

// A changedDay has other fires than usual because the clock changes.
type changedDay struct {
	Day int `json:"day"`
	timesOfDay
}

func (c *console) calendar(o *options) error {
	if o.count > maxMonths {
		return usagef("-n is the number of months, at most %d", maxMonths)
	}
	s, err := c.subject(o)
	if err != nil {
		return err
	}

	// In UTC every fire day has the same times.
	inUTC := s
	inUTC.Expression = s.In(time.UTC)
	usual := inUTC.timesOn(inUTC.Next(time.Time{}).Truncate(wall.Day))

	var months []month
	first := time.Date(s.from.Year(), s.from.Month(), 1, 0, 0, 0, 0, time.UTC)
	for ; len(months) < o.count && first.Year() <= 9999; first = first.AddDate(0, 1, 0) {
		months = append(months, s.month(first, usual))
	}
	if o.json {
		return c.printJSON(struct {
			header
			Months []month `json:"months"`
		}{s.header, months})
	}
	c.printHeader(s.header)
	for i, m := range months {
		if i > 0 {
			c.printf("\n")
		}
		c.printMonth(m)
	}
	return nil
}

// justBefore returns the last instant before a date begins.
func (s subject) justBefore(date time.Time) time.Time {
	return wall.Instant(date, s.Location()).Add(-time.Nanosecond)
}

func (s subject) timesOn(date time.Time) timesOfDay {
	start := s.justBefore(date)
	times := timesOfDay{Times: []string{}, Count: int(s.Count(start, s.justBefore(date.Add(wall.Day))))}
	for t := range first(s.After(start), min(times.Count, shownTimes)) {
		times.Times = append(times.Times, t.Format(time.TimeOnly))
	}
	return times
}

func (s subject) month(first time.Time, usual timesOfDay) month {
	m := month{Month: first.Format("2006-01"), Days: []int{}, timesOfDay: usual, first: first}
	for date := first; date.Month() == first.Month(); date = date.Add(wall.Day) {
		start, end := s.justBefore(date), s.justBefore(date.Add(wall.Day))
		if fire := s.Next(start); fire.IsZero() || fire.After(end) {
			continue
		}
		m.Days = append(m.Days, date.Day())
		if wall.Offset(start) == wall.Offset(end) {
			continue
		}
		if times := s.timesOn(date); times.Count != usual.Count || !slices.Equal(times.Times, usual.Times) {
			m.Changed = append(m.Changed, changedDay{date.Day(), times})
		}
	}
	if len(m.Days) == 0 {
		m.timesOfDay = timesOfDay{Times: []string{}}
	}
	return m
}

func (c *console) printMonth(m month) {
	c.printf("%s\n Mon Tue Wed Thu Fri Sat Sun\n", m.first.Format("January 2006"))
	week := strings.Repeat("    ", int(m.first.Weekday()+6)%7)
	for date := m.first; date.Month() == m.first.Month(); date = date.Add(wall.Day) {
		switch cell := fmt.Sprintf("%2d", date.Day()); {
		case !slices.Contains(m.Days, date.Day()):
			week += " " + cell + " "
		case c.colour:
			week += "\x1b[1;32m[" + cell + "]\x1b[0m"
		default:
			week += "[" + cell + "]"
		}
		if date.Weekday() == time.Sunday || date.Add(wall.Day).Day() == 1 {
			c.printf("%s\n", strings.TrimRight(week, " "))
			week = ""
		}
	}

	if len(m.Days) == 0 {
		c.printf("No fire times.\n")
		return
	}
	c.printf("At %s\n", m.timesOfDay)
	for _, changed := range m.Changed {
		c.printf("On %s %d, when the clock changes: %s\n", m.first.Month(), changed.Day, changed.timesOfDay)
	}
}

func (t timesOfDay) String() string {
	times := slices.Clone(t.Times)
	if !slices.ContainsFunc(times, func(s string) bool { return !strings.HasSuffix(s, ":00") }) {
		for i := range times {
			times[i] = times[i][:len("15:04")]
		}
	}
	if t.Count > len(times) {
		return fmt.Sprintf("%s ... (%d in all)", strings.Join(times, " "), t.Count)
	}
	return strings.Join(times, " ")
}
