package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/calendar"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

const maxMonths = 1200

func (c *console) calendar(o *options) error {
	if o.count > maxMonths {
		return usagef("-n is the number of months, at most %d", maxMonths)
	}
	s, err := c.subject(o)
	if err != nil {
		return err
	}
	c.noteIfFloating(s)
	months := calendar.Months(s.Anchored(), s.From, o.count)
	if o.json {
		return c.printJSON(struct {
			header
			Months []calendar.Month `json:"months"`
		}{s.header, months})
	}
	c.printHeader(s.header)
	for i, m := range months {
		if i > 0 {
			c.printf("\n")
		}
		c.printGrid(m)
		c.printLegend(m)
	}
	return nil
}

func (c *console) printGrid(m calendar.Month) {
	c.printf("%s\n Mon Tue Wed Thu Fri Sat Sun\n", m.First.Format("January 2006"))
	week := strings.Repeat("    ", int(m.First.Weekday()+6)%7)
	for date := m.First; date.Month() == m.First.Month(); date = date.Add(wall.Day) {
		week += c.cell(m, date)
		if date.Weekday() == time.Sunday || date.Add(wall.Day).Day() == 1 {
			c.printf("%s\n", strings.TrimRight(week, " "))
			week = ""
		}
	}
}

// cell puts a day that fires in brackets, and one that lost all its fire times in parentheses.
func (c *console) cell(m calendar.Month, date time.Time) string {
	const green, yellow = "1;32", "33"
	layout, colour := " %2d ", ""
	switch {
	case slices.Contains(m.Days, date.Day()):
		layout, colour = "[%2d]", green
	case slices.ContainsFunc(m.Dropped, func(d calendar.Day) bool { return d.Day == date.Day() }),
		slices.ContainsFunc(m.Moved, func(move calendar.Move) bool { return move.From.Equal(date) }):
		layout, colour = "(%2d)", yellow
	}
	if c.colour && colour != "" {
		layout = "\x1b[" + colour + "m" + layout + "\x1b[0m"
	}
	return fmt.Sprintf(layout, date.Day())
}

func (c *console) printLegend(m calendar.Month) {
	month := m.First.Month()
	if len(m.Days) == 0 {
		c.printf("No fire times.\n")
	} else {
		c.printf("At %s\n", timesText(m.Times))
	}
	c.printDays("On %s %s: %s\n", month, m.OtherDays)
	c.printDays("On %s %s, when the clock changes: %s\n", month, m.ClockChanges)
	c.printDays("Dropped on %s %s: %s\n", month, m.Dropped)
	for _, move := range m.Moved {
		c.printf("Moved from %s to %s\n", move.From.Format("Monday, January 2,"), move.To.Format("Monday, January 2"))
	}
}

// printDays writes one line for all the days that have the same times.
func (c *console) printDays(layout string, month time.Month, days []calendar.Day) {
	var order []string
	numbers := map[string][]string{}
	for _, day := range days {
		times := timesText(day.Times)
		if numbers[times] == nil {
			order = append(order, times)
		}
		numbers[times] = append(numbers[times], strconv.Itoa(day.Day))
	}
	for _, times := range order {
		c.printf(layout, month, strings.Join(numbers[times], ", "), times)
	}
}

// timesText leaves out the seconds if none of the times has any.
func timesText(t calendar.Times) string {
	times := slices.Clone(t.Listed)
	if !slices.ContainsFunc(times, func(s string) bool { return !strings.HasSuffix(s, ":00") }) {
		for i := range times {
			times[i] = strings.TrimSuffix(times[i], ":00")
		}
	}
	if t.Count > len(times) {
		return fmt.Sprintf("%s ... (%d in all)", strings.Join(times, " "), t.Count)
	}
	return strings.Join(times, " ")
}
