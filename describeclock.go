package cronexpr

import (
	"fmt"
	"strings"
)

// This file describes the second, minute and hour fields.

const (
	mostListedTimes = 6
	mostWindows     = 3
)

// A dayClock is the times of day at which an expression fires.
type dayClock struct{ hours, minutes, seconds []int }

// clockWords describes the times of day, and reports whether it listed them.
func (f *fields) clockWords() (words string, listed bool) {
	c := dayClock{members(uint64(f.hours)), members(f.minutes), members(f.seconds)}
	count := len(c.hours) * len(c.minutes) * len(c.seconds)

	if unit, step := c.cadence(); step > 0 && count > 3 {
		every := everyWords(unit, step)
		interval := step * [...]int{secondField: 1, minuteField: 60, hourField: 3600}[unit]
		if c.runsAllDay(unit, step) {
			return c.allDayWords(every, unit, step), false
		}
		windows := c.windows(interval)
		// A short list is plainer than a broken cadence, or one that seems to go
		// on past midnight.
		if len(windows) == 1 && secondsPerDay%interval == 0 || len(windows) > 0 && count > mostListedTimes {
			return every + " " + c.windowWords(windows, interval, f.cycle == everyDay), false
		}
	}
	if count <= mostListedTimes || count == len(c.hours) && count <= longestList {
		var times []string
		for t := range c.times {
			times = append(times, c.timeText(t))
		}
		return "at " + joinWords(times, "and"), true
	}
	return c.fieldByField(), false
}

// cadence returns the smallest field that has several values, and the step
// between them if that deserves the word "every". 0 and 45 do not.
func (c dayClock) cadence() (field, int) {
	for unit, values := range [...][]int{secondField: c.seconds, minuteField: c.minutes} {
		if step := commonStep(values); len(values) > 2 || step == 30 {
			return field(unit), step
		} else if len(values) == 2 {
			return field(unit), 0
		}
	}
	return hourField, max(commonStep(c.hours), 1)
}

func everyWords(unit field, step int) string {
	return "every " + strings.TrimPrefix(quantity(step, unit.String()), "1 ")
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
func (c dayClock) runsAllDay(unit field, step int) bool {
	switch unit {
	case secondField:
		return step*len(c.seconds) == 60 && len(c.minutes) == 60 && len(c.hours) == 24
	case minuteField:
		return step*len(c.minutes) == 60 && len(c.hours) == 24
	}
	return len(c.hours) == 24
}

// allDayWords places a cadence that runs all day.
func (c dayClock) allDayWords(every string, unit field, step int) string {
	minute, second := c.minutes[0], c.seconds[0]
	switch {
	case minute == 0 && second == 0 && unit == hourField:
		return "every hour on the hour"
	case minute == 0 && second == 0:
		return every
	case unit == hourField && second == 0:
		return "at " + quantity(minute, "minute") + " past every hour"
	case unit == minuteField && step == 1:
		return "at " + quantity(second, "second") + " past every minute"
	}
	return every + " starting at " + c.timeText(60*minute+second)
}

// windows splits the times into runs at the interval, or returns nil if there
// are too many to read or some are too short to be a cadence.
func (c dayClock) windows(interval int) (windows []run) {
	for t := range c.times {
		if n := len(windows); n > 0 && t == windows[n-1].last+interval {
			windows[n-1].last = t
		} else if windows = append(windows, run{t, t}); n == mostWindows {
			return nil
		}
	}
	for _, w := range windows {
		if w.first == w.last {
			return nil
		}
	}
	return windows
}

// windowWords lets a window run over midnight only if every day fires: otherwise
// it would seem to run into a day that does not.
func (c dayClock) windowWords(windows []run, interval int, overMidnight bool) string {
	if n := len(windows) - 1; overMidnight && n > 0 && windows[n].last+interval == windows[0].first+secondsPerDay {
		windows[n].last = windows[0].last
		windows = windows[1:]
	}
	words := make([]string, len(windows))
	for i, w := range windows {
		words[i] = "from " + c.timeText(w.first) + " through " + c.timeText(w.last)
	}
	return joinWords(words, "and")
}

// fieldByField can describe any times: "at minutes 0 and 45 of every hour".
func (c dayClock) fieldByField() string {
	minutes, hours := numberedWords(minuteField, c.minutes), numberedWords(hourField, c.hours)
	unit, step := c.cadence()
	every := everyWords(unit, step)

	within := minutes + " of " + hours
	if len(c.minutes) == 60 && len(c.hours) == 24 {
		within = minutes
	}
	switch {
	case unit == secondField && step*len(c.seconds) == 60 && c.seconds[0] == 0:
		return every + " during " + strings.TrimPrefix(within, "every minute of ")
	case !c.onTheMinute():
		return "at " + numberedWords(secondField, c.seconds) + " of " + within
	case unit == minuteField && step*len(c.minutes) == 60 && c.minutes[0] == 0:
		return every + " during " + hours
	}
	if strings.HasPrefix(within, "every") {
		return within
	}
	return "at " + within
}
