package rrule

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A pattern is the wall times of one rule, as a set of days and the times on each.
// Nothing here walks from DTSTART: INTERVAL is arithmetic, and COUNT becomes an
// end once. This file has the times, and days.go has the days.
type pattern struct {
	rule             // with the defaults from DTSTART filled in
	first, last wall // DTSTART, and where COUNT ends the rule
	firstMonth  int  // counted from year 0

	clock      strand.Clock // before INTERVAL and BYSETPOS
	sets       syntax.Sets  // the parts about days that a cron expression has too
	candidates *strand.Days // before BYSETPOS
	days       *strand.Days

	// With a FREQ under a day, the times of day repeat every cycle days: every 5 for
	// "every 5 hours". idle says which of those days have no times. It is nil if
	// the cycle is too long to list.
	cycle int64
	idle  []bool
}

// A wall is a day number and a second of that day.
type wall struct{ day, second int }

// newPattern returns the wall times of a rule as if it had no COUNT.
func newPattern(r rule, start time.Time) *pattern {
	hour, minute, second := start.Clock()
	p := &pattern{
		rule: r.filled(start), firstMonth: 12*start.Year() + int(start.Month()) - 1,
		first: wall{strand.DayOf(start), 3600*hour + 60*minute + second}, last: wall{strand.LastDay, zone.SecondsPerDay},
	}
	p.clock = strand.Clock{
		Hours:   cmp.Or(p.by[byHour].mask(), syntax.AllHours),
		Minutes: cmp.Or(p.by[byMinute].mask(), syntax.AllSixty),
		Seconds: cmp.Or(p.by[bySecond].mask(), syntax.AllSixty) & syntax.AllSixty,
	}
	p.sets = p.cronSets()
	p.candidates = strand.NewDays(strand.FirstDay, strand.LastDay, p.candidatesIn)
	if p.clock.Seconds == 0 || p.freq < daily && !p.findCycle() {
		p.last.day = strand.FirstDay - 1
	}
	p.days = strand.NewDays(p.first.day, p.last.day, p.daysIn)
	return p
}

// findEnds applies COUNT, and finds the first and the last day that have a time.
func (p *pattern) findEnds() {
	p.days = p.days.Trimmed()
	if p.count > 0 {
		p.last = p.nth(p.count)
		p.days = p.days.Until(p.last.day)
	}
}

// effort says what findEnds may cost, as [strand.Days.Effort] does.
func (p *pattern) effort() int {
	day := p.first.day - 1
	for range p.count {
		next, ok := p.days.Seek(day+1, p.first.day+strand.Century, strand.Forward)
		if !ok {
			return strand.Slow
		}
		day = next
	}
	return p.days.Effort()
}

// findCycle sets cycle and idle, and reports whether any day may have times.
func (p *pattern) findCycle() bool {
	step := int64(p.interval) * int64(p.unit())
	common := step
	for rest := int64(zone.SecondsPerDay); rest != 0; {
		common, rest = rest, common%rest
	}
	p.cycle = step / common
	if p.cycle > zone.SecondsPerDay {
		return true // a day then has one period at most, and is quickly searched
	}
	p.idle = make([]bool, p.cycle)
	for i := range p.idle {
		_, found := p.seek(p.first.day+i, 0, strand.Forward)
		p.idle[i] = !found
	}
	return slices.Contains(p.idle, false)
}

// nth returns the wall time that COUNT=n ends the rule with.
func (p *pattern) nth(n int) wall {
	counts := map[string]int{} // of a day's times, by its shape
	var shape strand.Shape
	for day, ok := p.days.Seek(p.first.day, p.last.day, strand.Forward); ok; day, ok = p.days.Seek(day+1, p.last.day, strand.Forward) {
		shape = p.Shape(shape[:0], day)
		count, known := counts[string(shape)]
		if !known || count >= n {
			count = 0
			for second, ok := p.seekWithin(day, 0, strand.Forward); ok; second, ok = p.seekWithin(day, second+1, strand.Forward) {
				count++
				if count == n {
					return wall{day, second}
				}
			}
			counts[string(shape)] = count
		}
		n -= count
	}
	return p.last
}

func (p *pattern) Shape(s strand.Shape, day int) strand.Shape {
	switch {
	case day == p.first.day || day == p.last.day:
		return s.With(-int64(day)) // like no other day
	case p.freq < daily:
		return s.With(int64(day-p.first.day) % p.cycle)
	case p.by[bySetPos] != nil:
		before, total := p.rank(day)
		return s.With(int64(before)).With(int64(total))
	}
	return s.With(0)
}

func (p *pattern) Seek(day int, clock time.Duration, dir strand.Direction) (time.Duration, bool) {
	second, ok := p.seekWithin(day, strand.WholeSecond(clock, dir), dir)
	return time.Duration(second) * time.Second, ok
}

// seekWithin is seek, but finds nothing before DTSTART or after COUNT ends the rule.
func (p *pattern) seekWithin(day, from int, dir strand.Direction) (int, bool) {
	if day != p.first.day && day != p.last.day {
		return p.seek(day, from, dir)
	}
	low, high := 0, math.MaxInt
	if day == p.first.day {
		low = p.first.second
	}
	if day == p.last.day {
		high = p.last.second
	}
	if dir == strand.Forward {
		from = max(from, low)
	} else {
		from = min(from, high)
	}
	second, ok := p.seek(day, from, dir)
	return second, ok && low <= second && second <= high
}

// seek returns the nearest second of a candidate day that the rule selects. The
// clock, INTERVAL and BYSETPOS each move it on in turn, until all agree.
func (p *pattern) seek(day, from int, dir strand.Direction) (int, bool) {
	for {
		second, ok := p.clock.SeekSecond(from, dir)
		if !ok {
			return 0, false
		}
		from = second
		if p.freq < daily && p.interval > 1 {
			from = p.nearestInInterval(day, second, dir)
		}
		if from == second && p.by[bySetPos] != nil {
			from = p.nearestInPosition(day, second, dir)
		}
		if from == second {
			return second, true
		}
	}
}

// nearestInInterval returns the nearest second in one of the hours, minutes or
// seconds that INTERVAL selects. It may lie just outside the day.
func (p *pattern) nearestInInterval(day, second int, dir strand.Direction) int {
	unit, interval := p.unit(), int64(p.interval)
	period := second / unit
	past := (int64(day-p.first.day)*int64(zone.SecondsPerDay/unit) + int64(period-p.first.second/unit)) % interval
	switch {
	case past == 0:
		return second
	case past < 0:
		past += interval
	}
	if dir == strand.Forward {
		return int(min((int64(period)+interval-past)*int64(unit), zone.SecondsPerDay))
	}
	return int(max((int64(period)-past+1)*int64(unit)-1, -1))
}

// nearestInPosition returns the nearest of the clock's times that BYSETPOS picks
// in this period, or else the nearest beyond it. That may lie just outside the day.
func (p *pattern) nearestInPosition(day, second int, dir strand.Direction) int {
	index, perDay := p.clock.Index(second), p.clock.Len()
	var origin, total int // the index of the period's first time, and how many it has
	if p.freq < daily {
		period := p.clock
		period.Hours = 1
		if p.freq < hourly {
			period.Minutes = 1
		}
		if p.freq < minutely {
			period.Seconds = 1
		}
		total = period.Len()
		origin = index - index%total
	} else {
		before, days := p.rank(day)
		origin, total = -before*perDay, days*perDay
	}
	switch picked := origin + p.by[bySetPos].nearestPick(index-origin, total, dir); {
	case picked < 0:
		return -1
	case picked >= perDay:
		return zone.SecondsPerDay
	default:
		return p.clock.At(picked)
	}
}
