package cronexpr

import (
	"errors"
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/rezone"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/tally"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file answers questions about all of an expression's fire times at once.

// Equal reports whether e and other are one schedule, however they are spelled:
// they have the same zone or none, the same wall times, and the same rule for
// clock changes. Zones are the same if their offsets are.
func (e Expression) Equal(other Expression) bool {
	a, b := &e.fields, &other.fields
	return e.IsZero() == other.IsZero() && sameWalls(&a.Sets, &b.Sets) &&
		(a.clockChange == b.clockChange || a.seekWall(firstWall, forward) == forward.never()) &&
		(e.loc == other.loc || e.loc != nil && other.loc != nil && zone.Same(e.loc, other.loc))
}

// sameWalls reports whether a and b select the same wall times.
func sameWalls(a, b *syntax.Sets) bool {
	if *a == *b {
		return true
	}
	// If years are listed, go on past the last that can be, to where only "every
	// year" fires.
	first, last := zone.FirstSampleYear, zone.LastSampleYear
	if !a.Years.IsEvery() || !b.Years.IsEvery() {
		first, last = syntax.MinYear, syntax.MaxYear+40
	}
	sameClock := a.Seconds == b.Seconds && a.Minutes == b.Minutes && a.Hours == b.Hours
	for month := zone.MonthOf(zone.FirstOfMonth(first, 1)); month.Year() <= last; month = month.Add(1) {
		if days := selectedDays(a, month); days != selectedDays(b, month) || days != 0 && !sameClock {
			return false
		}
	}
	return true
}

// Count returns the number of fire times after from, up to and including to. It
// works in the bound zone, else in from's. Its cost grows with the months and
// clock changes between the two, up to about a thousand years, and not with the
// fire times.
func (e Expression) Count(from, to time.Time) int64 {
	return e.tally(from, to.Unix()).Count
}

// Gaps returns the shortest and the longest time between neighbours among the
// fire times that [Expression.Count] counts, or zeros if there are fewer than two.
// A zero to means no end.
func (e Expression) Gaps(from, to time.Time) (shortest, longest time.Duration) {
	last := zone.Horizon(from)
	if !to.IsZero() {
		last = min(last, to.Unix())
	}
	t := e.tally(from, last)
	return time.Duration(t.Shortest) * time.Second, time.Duration(t.Longest) * time.Second
}

// tally sums up the fire times after from, up to and including the Unix time last.
func (e *Expression) tally(from time.Time, last int64) (t tally.Tally) {
	first := max(beyond(from, forward), firstWall-zone.MaxOffset)
	last = min(last, lastWall+zone.MaxOffset)
	if first > last || e.fields.cycle == noDay {
		return t
	}
	f, loc := &e.fields, e.zoneFor(from)

	// Once zones have settled, each 400 years are like the last, so one tally
	// serves for them all.
	start := max(first, zone.StartOfYear(zone.SettledYear+1))
	if cycles := (min(last, lastWall-zone.MaxOffset) - start) / zone.SecondsPerCycle; cycles > 1 {
		t = f.tallyInstants(loc, first, start-1)
		cycle := f.tallyInstants(loc, start, start+zone.SecondsPerCycle-1)
		for n := range cycles {
			t.Add(cycle.Moved(n * zone.SecondsPerCycle))
		}
		first = start + cycles*zone.SecondsPerCycle
	}
	t.Add(f.tallyInstants(loc, first, last))
	return t
}

// tallyInstants sums up the fire times from one Unix time to another, period by period.
func (f *fields) tallyInstants(loc *time.Location, first, last int64) (t tally.Tally) {
	if first > last {
		return t
	}
	clock := tally.NewClock(&f.Sets)
	for p := range zone.Periods(loc, first, last) {
		offset := int64(p.Offset)
		low, high := max(first+offset, p.Start+offset, lowestWall(p, f.clockChange)), min(last, p.End-1)+offset
		if _, moved := f.movedWall(p); moved && p.Start >= first {
			t.Add(tally.One(p.Start))
			low++ // a regular fire time there is the same one
		}
		t.Add(f.tallyWalls(&clock, max(low, firstWall), min(high, lastWall)).Moved(-offset))
	}
	return t
}

// tallyWalls sums up the matching wall times from low to high, month by month.
func (f *fields) tallyWalls(clock *tally.Clock, low, high int64) (t tally.Tally) {
	if low > high {
		return t
	}
	day, _ := dayOf(low)
	for month := zone.MonthOf(day); midnightOf(month.First()) <= high; month = month.Add(1) {
		start, end := midnightOf(month.First()), midnightOf(month.First()+month.Length())
		if days := selectedDays(&f.Sets, month); days != 0 {
			t.Add(clock.Month(days, max(low, start)-start, min(high, end-1)-start).Moved(start))
		}
	}
	return t
}

// Rezone returns expressions, bound to loc, that together fire at the same
// instants as e, each instant once. They are as few as a bounded search can make
// them. An unbound e works in from's zone.
//
// They hold right after from and before until, which is zero if they hold for
// ever, and otherwise as a rule a clock change in either zone. For the next
// season, call Rezone again from just before until. Around a time that the clock
// skips or repeats, a season may be as short as a second, and its list empty.
//
// The error names what no expression can say, such as the day after 28 February.
func (e Expression) Rezone(loc *time.Location, from time.Time) (list []Expression, until time.Time, err error) {
	if loc == nil || e.IsZero() {
		return nil, until, errors.New("cronexpr: Rezone needs an expression and a zone")
	}
	engine := rezone.Engine{DayMask: dayMask, SameWalls: sameWalls, Compile: compileForRezone}
	parts, until, err := engine.Season(e.fields.Sets, e.zoneFor(from), loc, from)
	if err != nil {
		return nil, until, fmt.Errorf("cronexpr: in %v %w", loc, err)
	}
	for _, part := range parts {
		list = append(list, fromSets(part.Sets, loc))
	}
	return list, until, nil
}

// fromSets returns an expression in the plainest dialect that has its fields.
func fromSets(s syntax.Sets, loc *time.Location) Expression {
	return Expression{fields: newFields(s), loc: loc, dialect: Dialect(render.Shape(&s, Unix.rules()))}
}

func compileForRezone(s syntax.Sets, loc *time.Location) rezone.Expression {
	e := Expression{fields: newFields(s)}
	return rezone.Expression{
		Sets: e.fields.Sets, IsCadence: e.IsCadence(),
		Next: func(at int64) int64 { return min(e.fields.seekInstant(loc, at, forward), zone.Eternity) },
		Prev: func(at int64) int64 { return e.fields.seekInstant(loc, at, backward) },
	}
}
