// Package tally sums up fire times without visiting them. Every hour that fires
// is like every other, and so is every day, so one tally serves for all.
package tally

import (
	"math/bits"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// A Tally sums up some fire times, in seconds. The zero Tally has none.
type Tally struct {
	Count             int64
	First, Last       int64 // they mean nothing if Count is 0
	Shortest, Longest int64 // between neighbours; 0 if there are none
}

// One returns the tally of a single fire time.
func One(at int64) Tally { return Tally{Count: 1, First: at, Last: at} }

// Moved returns the tally of the same fire times, some seconds later.
func (t Tally) Moved(seconds int64) Tally {
	t.First, t.Last = t.First+seconds, t.Last+seconds
	return t
}

// Add adds fire times that come after those in t.
func (t *Tally) Add(later Tally) {
	switch {
	case t.Count == 0:
		*t = later
	case later.Count != 0:
		t.addGap(later.First - t.Last)
		t.addGap(later.Shortest)
		t.addGap(later.Longest)
		t.Count, t.Last = t.Count+later.Count, later.Last
	}
}

func (t *Tally) addGap(gap int64) {
	if gap != 0 && (t.Shortest == 0 || gap < t.Shortest) {
		t.Shortest = gap
	}
	t.Longest = max(t.Longest, gap)
}

// repeated returns the tally of a copy of t in each unit of time that set has.
func (t Tally) repeated(set uint64, unit int64) Tally {
	if set == 0 {
		return Tally{}
	}
	first, last, width := bits.TrailingZeros64(set), bits.Len64(set)-1, t.Last-t.First
	for rest := set >> first >> 1; rest != 0; {
		distance := bits.TrailingZeros64(rest) + 1
		t.addGap(int64(distance)*unit - width)
		// Of a run of neighbouring units, keep one step: the rest are alike.
		rest >>= distance
		rest >>= max(bits.TrailingZeros64(^rest)-1, 0)
	}
	t.Count *= int64(bits.OnesCount64(set))
	t.First, t.Last = t.First+int64(first)*unit, t.Last+int64(last)*unit
	return t
}

// units holds the length in seconds of each field's values.
var units = [...]int64{syntax.Second: 1, syntax.Minute: 60, syntax.Hour: 3600, syntax.Day: 86400}

// A Clock is the times of day at which an expression fires.
type Clock struct {
	sets  [syntax.Day]uint64
	whole [syntax.Day + 1]Tally // the fire times in a whole second, minute, hour and day that has any
}

func NewClock(s *syntax.Sets) (c Clock) {
	c.sets, c.whole[syntax.Second] = [...]uint64{s.Seconds, s.Minutes, uint64(s.Hours)}, One(0)
	for f, set := range c.sets {
		c.whole[f+1] = c.whole[f].repeated(set, units[f])
	}
	return c
}

// Month returns the tally from one second of a month to another, both counted
// from its start and both included. Bit n of days is day n.
func (c *Clock) Month(days uint64, first, last int64) Tally {
	return c.part(syntax.Day, days>>1, first, last)
}

// part is Month for the values of any field.
func (c *Clock) part(f syntax.Field, set uint64, first, last int64) Tally {
	unit := units[f]
	low, high := int(first/unit), int(last/unit)
	set &= 2<<high - 1<<low

	// The values at the two ends may count only in part.
	var t, tail Tally
	if start := int64(low) * unit; first > start && syntax.Has(set, low) {
		t = c.part(f-1, c.sets[f-1], first-start, min(last-start, unit-1)).Moved(start)
		set &^= 1 << low
	}
	if start := int64(high) * unit; last < start+unit-1 && syntax.Has(set, high) {
		tail = c.part(f-1, c.sets[f-1], 0, last-start).Moved(start)
		set &^= 1 << high
	}
	t.Add(c.whole[f].repeated(set, unit))
	t.Add(tail)
	return t
}
