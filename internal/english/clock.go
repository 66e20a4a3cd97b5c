package english

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file describes the second, minute and hour fields.

const (
	mostListedTimes = 6
	mostWindows     = 3
)

// A dayClock is the times of day at which an expression fires.
type dayClock struct{ hours, minutes, seconds []int }

// clockWords describes the times of day, and reports whether it listed them.
func (f expression) clockWords() (words string, listed bool) {
	c := dayClock{syntax.Members(uint64(f.Hours)), syntax.Members(f.Minutes), syntax.Members(f.Seconds)}
	count := len(c.hours) * len(c.minutes) * len(c.seconds)

	unit, step := c.cadence()
	if c.isFewMinutesPastEveryHour(step) {
		return "at " + Join(wordsFor(c.minutes, strconv.Itoa), "and") + " minutes past every hour", false
	}
	if fewHours := unit == syntax.Hour && step > 1 && count <= 4; step > 0 && count > 3 && !fewHours {
		every := everyWords(unit, step)
		interval := step * [...]int{syntax.Second: 1, syntax.Minute: 60, syntax.Hour: 3600}[unit]
		if c.runsAllDay(unit, step) {
			return c.allDayWords(every, unit, step), false
		}
		windows := c.windows(interval)
		// A short list is plainer than a broken cadence, or one that seems to go
		// on past midnight.
		if len(windows) == 1 && zone.SecondsPerDay%interval == 0 || len(windows) > 0 && count > mostListedTimes {
			return every + " " + c.windowWords(windows, interval, f.HasAllDates() && f.HasAllWeekdays()), false
		}
	}
	if count <= mostListedTimes || count == len(c.hours) && count <= longestList {
		var times []string
		for t := range c.times {
			times = append(times, c.timeText(t))
		}
		return "at " + Join(times, "and"), true
	}
	return c.fieldByField(), false
}

// isFewMinutesPastEveryHour reports whether the minutes are best listed. Those
// that divide the hour from its start are better as "every 15 minutes".
func (c dayClock) isFewMinutesPastEveryHour(step int) bool {
	n := len(c.minutes)
	return c.onTheMinute() && len(c.hours) == 24 && n > 1 && n <= mostListedTimes &&
		(c.minutes[0] != 0 || step*n != 60) && len(syntax.Runs(c.minutes)) == n
}

// cadence returns the smallest field that has several values, and the step
// between them if that deserves the word "every". 0 and 45 do not.
func (c dayClock) cadence() (syntax.Field, int) {
	for unit, values := range [...][]int{syntax.Second: c.seconds, syntax.Minute: c.minutes} {
		if step := syntax.CommonStep(values); len(values) > 2 || step == 30 {
			return syntax.Field(unit), step
		} else if len(values) == 2 {
			return syntax.Field(unit), 0
		}
	}
	return syntax.Hour, max(syntax.CommonStep(c.hours), 1)
}

func everyWords(unit syntax.Field, step int) string {
	return "every " + strings.TrimPrefix(Quantity(step, unit.String()), "1 ")
}

// times yields each time of day, in seconds.
func (c dayClock) times(yield func(int) bool) {
	for _, h := range c.hours {
		for _, m := range c.minutes {
			for _, s := range c.seconds {
				if !yield(3600*h + 60*m + s) {
					return
				}
			}
		}
	}
}

func (c dayClock) onTheMinute() bool { return len(c.seconds) == 1 && c.seconds[0] == 0 }

func (c dayClock) timeText(t int) string {
	if c.onTheMinute() {
		return fmt.Sprintf("%02d:%02d", t/3600, t/60%60)
	}
	return fmt.Sprintf("%02d:%02d:%02d", t/3600, t/60%60, t%60)
}

// runsAllDay reports whether a cadence is even, and no larger field breaks it.
func (c dayClock) runsAllDay(unit syntax.Field, step int) bool {
	switch unit {
	case syntax.Second:
		return step*len(c.seconds) == 60 && len(c.minutes) == 60 && len(c.hours) == 24
	case syntax.Minute:
		return step*len(c.minutes) == 60 && len(c.hours) == 24
	}
	return len(c.hours) == 24
}

// allDayWords places a cadence that runs all day.
func (c dayClock) allDayWords(every string, unit syntax.Field, step int) string {
	minute, second := c.minutes[0], c.seconds[0]
	switch {
	case minute == 0 && second == 0 && unit == syntax.Hour:
		return "every hour on the hour"
	case minute == 0 && second == 0:
		return every
	case unit == syntax.Hour && second == 0:
		return "at " + Quantity(minute, "minute") + " past every hour"
	case unit == syntax.Minute && step == 1:
		return "at " + Quantity(second, "second") + " past every minute"
	}
	return every + " starting at " + c.timeText(60*minute+second)
}

// windows splits the times into runs at the interval, or returns nil if there
// are too many to read or some are too short to be a cadence.
func (c dayClock) windows(interval int) (windows []syntax.Run) {
	for t := range c.times {
		switch n := len(windows); {
		case n > 0 && t == windows[n-1].Last+interval:
			windows[n-1].Last = t
		case n == mostWindows:
			return nil
		default:
			windows = append(windows, syntax.Run{First: t, Last: t})
		}
	}
	for _, w := range windows {
		if w.First == w.Last {
			return nil
		}
	}
	return windows
}

// windowWords lets a window run over midnight only if every day fires: otherwise
// it would seem to run into a day that does not.
func (c dayClock) windowWords(windows []syntax.Run, interval int, overMidnight bool) string {
	if n := len(windows) - 1; overMidnight && n > 0 && windows[n].Last+interval == windows[0].First+zone.SecondsPerDay {
		windows[n].Last = windows[0].Last
		windows = windows[1:]
	}
	words := make([]string, len(windows))
	for i, w := range windows {
		words[i] = "from " + c.timeText(w.First) + " through " + c.timeText(w.Last)
	}
	return Join(words, "and")
}

// fieldByField can describe any times: "at minutes 0 and 45 of every hour".
func (c dayClock) fieldByField() string {
	minutes, hours := numberedWords(syntax.Minute, c.minutes), numberedWords(syntax.Hour, c.hours)
	unit, step := c.cadence()
	every := everyWords(unit, step)

	within := minutes + " of " + hours
	if len(c.minutes) == 60 && len(c.hours) == 24 {
		within = minutes
	}
	switch {
	case unit == syntax.Second && step*len(c.seconds) == 60 && c.seconds[0] == 0:
		return every + " during " + strings.TrimPrefix(within, "every minute of ")
	case !c.onTheMinute():
		return "at " + numberedWords(syntax.Second, c.seconds) + " of " + within
	case unit == syntax.Minute && step*len(c.minutes) == 60 && c.minutes[0] == 0:
		return every + " during " + hours
	}
	if strings.HasPrefix(within, "every") {
		return within
	}
	return "at " + within
}
