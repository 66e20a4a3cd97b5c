package strand

import (
	"math"
	"time"

	"github.com/cronexpr/cronexpr/internal/tally"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file adds up fire times without visiting most of them. It cuts time into
// pieces, at each strand's midnights and at its clock changes, holes and bounds.
// Most pieces have the same Shape as an earlier one, whose tally is used again. Only
// a new one is gone through fire time by fire time.

// A Total sums up some fire times.
type Total struct {
	Count             int64         // at most math.MaxInt64
	Shortest, Longest time.Duration // between neighbours; 0 if there are none
	last              time.Time
}

// add adds a later piece, whose tally counts nanoseconds from start.
func (t *Total) add(piece tally.Tally, start time.Time) {
	if piece.Count == 0 {
		return
	}
	gaps := [...]time.Duration{time.Duration(piece.Shortest), time.Duration(piece.Longest), 0}
	if t.Count > 0 {
		gaps[2] = start.Add(time.Duration(piece.First)).Sub(t.last)
	}
	for _, gap := range gaps {
		if gap != 0 && (t.Shortest == 0 || gap < t.Shortest) {
			t.Shortest = gap
		}
		t.Longest = max(t.Longest, gap)
	}
	t.Count += min(piece.Count, math.MaxInt64-t.Count)
	t.last = start.Add(time.Duration(piece.Last))
}

// maxRemembered bounds the memory for pieces that never come again.
const maxRemembered = 1 << 16

// Total sums up the fire times after from, up to and including to.
func (set Set) Total(from, to time.Time) (total Total) {
	at, last := momentOf(from).step(Forward), momentOf(to)
	stretches := make([]stretch, len(set))
	for i, s := range set {
		stretches[i] = s.stretchFrom(at, last, len(set) == 1)
	}
	known := map[string]tally.Tally{}
	var key Shape
	var cursors []cursor
	for {
		start, end := Forward.never(), Forward.never()
		for i, s := range set {
			if !at.before(stretches[i].end) {
				stretches[i] = s.stretchFrom(at, last, len(set) == 1)
			}
			start = Forward.nearer(start, Backward.nearer(stretches[i].start, at))
		}
		if start == Forward.never() {
			return total
		}
		key, cursors = key[:0], cursors[:0]
		for i, s := range set {
			if start.before(stretches[i].start) {
				end = Forward.nearer(end, stretches[i].start)
				continue
			}
			end = Forward.nearer(end, stretches[i].end)
			c := s.cursorAt(stretches[i], start)
			key, cursors = c.shape(key.With(int64(i))), append(cursors, c)
		}
		length := end.since(start)
		key = key.With(-1).With(int64(length))
		piece, ok := known[string(key)]
		if !ok {
			piece = merge(cursors, length)
			if len(known) < maxRemembered {
				known[string(key)] = piece
			}
		}
		total.add(piece, start.in(time.UTC))
		at = end
	}
}

// A stretch begins with a fire time of a strand. Up to its end the strand has no
// midnight, clock change, hole or bound.
type stretch struct {
	start, end moment
	offset     int64
}

// stretchFrom returns the stretch of the first fire time from at to last.
func (s *Strand) stretchFrom(at, last moment, alone bool) stretch {
	fire := s.seek(at, last, Forward)
	switch {
	case fire == Forward.never():
		return stretch{start: fire, end: fire}
	case s.instants != nil && s.period == 0:
		return stretch{start: fire, end: fire.step(Forward)}
	}
	p := zone.PeriodAt(s.loc, fire.sec)
	offset := int64(p.Offset)
	end := Forward.nearer(wallTime(fire.shift(offset).day()+1, 0).shift(-offset), moment{sec: p.End})
	switch {
	case s.instants != nil && alone && s.days == allDays:
		end = fire.shift(100 * 365 * zone.SecondsPerDay) // well within a Duration
	case s.instants == nil && fire.sec < p.Start+s.skippedIn(p):
		end = fire.step(Forward) // skipped times may fire among the others here
	}
	bound := Forward.nearer(last, s.last).step(Forward)
	return stretch{fire, Forward.nearer(end, Forward.nearer(bound, s.nextHole(fire))), offset}
}

// A cursor walks one strand's fire times in a piece, counted from its start. They
// come from times, or else are a period apart. A period of 0 is a single fire time.
type cursor struct {
	times  Times
	day    int
	clock  time.Duration // the time of day at the start of the piece
	period time.Duration
	next   time.Duration
}

const exhausted = time.Duration(math.MaxInt64)

func (s *Strand) cursorAt(r stretch, start moment) cursor {
	switch {
	case r.end == r.start.step(Forward):
		return cursor{}
	case s.instants != nil:
		return cursor{period: s.period, next: (s.period - start.since(r.start)%s.period) % s.period}
	}
	day, clock := start.shift(r.offset).split()
	return cursor{times: s.times, day: day, clock: clock}
}

func (c *cursor) shape(s Shape) Shape {
	if c.times == nil {
		return s.With(-1).With(int64(c.period)).With(int64(c.next))
	}
	return c.times.Shape(s.With(int64(c.clock)), c.day)
}

// seek moves a cursor of times to its first fire time at or after from.
func (c *cursor) seek(from time.Duration) {
	c.next = exhausted
	if c.clock+from < oneDay {
		if clock, ok := c.times.Seek(c.day, c.clock+from, Forward); ok {
			c.next = clock - c.clock
		}
	}
}

// take returns the next fire time of c, and moves past it. Evenly spaced ones are
// all taken at once, up to but not including limit.
func (c *cursor) take(limit time.Duration) tally.Tally {
	taken := tally.One(int64(c.next))
	if c.times != nil {
		c.seek(c.next + 1)
		return taken
	}
	if c.period > 0 && limit-c.next > c.period {
		more := (limit - c.next - 1) / c.period
		c.next += more * c.period
		taken.Count, taken.Last = int64(more)+1, int64(c.next)
		taken.Shortest, taken.Longest = int64(c.period), int64(c.period)
	}
	if c.period == 0 || c.period > exhausted-c.next {
		c.next = exhausted
	} else {
		c.next += c.period
	}
	return taken
}

// merge goes through the fire times of a piece in order.
func merge(cursors []cursor, length time.Duration) (piece tally.Tally) {
	for i := range cursors {
		if cursors[i].times != nil {
			cursors[i].seek(0)
		}
	}
	for {
		first, second := &cursors[0], length
		for i := 1; i < len(cursors); i++ {
			second = min(second, max(first.next, cursors[i].next))
			if cursors[i].next < first.next {
				first = &cursors[i]
			}
		}
		switch {
		case first.next >= length:
			return piece
		case piece.Count > 0 && int64(first.next) == piece.Last:
			first.take(0) // another cursor has had this one
		default:
			piece.Add(first.take(second))
		}
	}
}
