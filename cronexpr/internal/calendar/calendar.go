// Package calendar sorts a trigger's fire times into the days of months.
package calendar

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/operand"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
	"github.com/cronexpr/cronexpr/runner"
)

// listedTimes is the most times of day that are listed for one day.
const listedTimes = 12

// A Month is one page of a calendar.
type Month struct {
	First time.Time `json:"-"` // midnight UTC on the 1st

	Name         string `json:"month"`
	Days         []int  `json:"days"` // those that fire
	Times               // on most of them
	ClockChanges []Day  `json:"clockChanges,omitempty"` // the days with other times, as the clock changes
	OtherDays    []Day  `json:"otherDays,omitempty"`    // and for any other reason
	Dropped      []Day  `json:"dropped,omitempty"`      // the fire times that a day off or an EXDATE takes away
	Moved        []Move `json:"moved,omitempty"`        // from a day of this month, or to one
}

// Times holds the first few of a day's times, and counts them all.
type Times struct {
	Listed []string `json:"times"`
	Count  int      `json:"timesPerDay"`
}

// A Day is some times on one day of a month.
type Day struct {
	Day int `json:"day"`
	Times
}

// Months returns up to n months of t in from's zone, beginning with that of from.
// Every part of t must have a zone, and instants of its own.
func Months(t runner.Trigger, from time.Time, n int) (months []Month) {
	plain := t.WithoutDaysOff()
	c := calendar{trigger: t, plain: plain, plainParts: plain.Parts(), loc: from.Location()}
	// Days off take or move whole days, so they leave an expression's days alike.
	c.hasLikeDays = operand.PlainExpression(plain).Location() == c.loc
	first := time.Date(from.Year(), from.Month(), 1, 0, 0, 0, 0, time.UTC)
	for ; len(months) < n && first.Year() <= 9999; first = first.AddDate(0, 1, 0) {
		months = append(months, c.month(first))
	}
	if months != nil && !t.Equal(plain) {
		c.addDisplaced(months)
	}
	return months
}

type calendar struct {
	trigger, plain runner.Trigger // plain has no days off
	plainParts     []runner.Trigger
	loc            *time.Location
	hasLikeDays    bool // each day that fires has the same times, unless the clock changes
}

// span returns the last instant before a date, and the last of it.
func (c calendar) span(date time.Time) (before, last time.Time) {
	return wall.Instant(date, c.loc).Add(-1), wall.Instant(date.Add(wall.Day), c.loc).Add(-1)
}

func (c calendar) timesOn(date time.Time) Times {
	before, last := c.span(date)
	times := Times{Listed: []string{}, Count: int(c.trigger.Count(before, last))}
	for at := before; len(times.Listed) < min(times.Count, listedTimes); {
		at = c.trigger.Next(at)
		times.Listed = append(times.Listed, timeOfDay(at.In(c.loc)))
	}
	return times
}

func timeOfDay(t time.Time) string { return t.Format(time.TimeOnly + ".999999999") }

func (t Times) equal(u Times) bool { return t.Count == u.Count && slices.Equal(t.Listed, u.Listed) }

func (c calendar) month(first time.Time) Month {
	m := Month{First: first, Name: first.Format("2006-01"), Days: []int{}, Times: Times{Listed: []string{}}}
	var steady, changing []Day
	for date := first; date.Month() == first.Month(); date = date.Add(wall.Day) {
		before, last := c.span(date)
		if fire := c.trigger.Next(before); fire.IsZero() || fire.After(last) {
			continue
		}
		m.Days = append(m.Days, date.Day())
		switch {
		case wall.Offset(before) != wall.Offset(last):
			changing = append(changing, Day{date.Day(), c.timesOn(date)})
		case steady == nil || !c.hasLikeDays:
			steady = append(steady, Day{date.Day(), c.timesOn(date)})
		}
	}
	switch {
	case steady != nil:
		m.Times = commonest(steady)
	case changing != nil:
		m.Times = c.withoutClockChange(first.AddDate(0, 0, changing[0].Day-1))
	}
	isUsual := func(d Day) bool { return d.equal(m.Times) }
	m.OtherDays, m.ClockChanges = slices.DeleteFunc(steady, isUsual), slices.DeleteFunc(changing, isUsual)
	return m
}

func commonest(days []Day) (times Times) {
	most := 0
	for _, a := range days {
		alike := 0
		for _, b := range days {
			if a.equal(b.Times) {
				alike++
			}
		}
		if alike > most {
			most, times = alike, a.Times
		}
	}
	return times
}

// withoutClockChange returns the times that a date would have if the clock did not
// change on it. Only an expression can tell, and any other trigger gives its real times.
func (c calendar) withoutClockChange(date time.Time) Times {
	if e, ok := c.trigger.Schedule().(cronexpr.Expression); ok {
		if times := (calendar{trigger: runner.Cron(e.In(time.UTC)), loc: time.UTC}).timesOn(date); times.Count > 0 {
			return times
		}
	}
	return c.timesOn(date)
}
