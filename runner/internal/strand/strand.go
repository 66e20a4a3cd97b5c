// Package strand is the one form that every trigger can be brought into: a set
// of days, the times on each, and a zone. Recurrence rules and days off search
// in this form, and Count and Gaps add it up. It knows no text.
//
// A set of days is a function from a month to a mask of bits, so "except" is an AND
// and nothing is listed or walked from a start. A search finds the nearest day
// (days.go), the nearest time on it (times.go), and then its instant (walls.go).
package strand

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// A Strand is some of a trigger's fire times, all in one zone. They are either
// wall times, or instants that are kept if their date is among the days.
type Strand struct {
	loc  *time.Location
	days *Days

	times Times     // for wall times
	rule  zone.Rule // what becomes of them at a clock change
	// isUniform says that times is a Clock, so that every day has the same earliest
	// and latest time.
	isUniform        bool
	earliest, latest time.Duration

	instants Instants      // for instants
	period   time.Duration // between instants, if they are evenly spaced

	first, last moment   // no fire time lies outside these instants
	holes       []moment // instants that are left out, as by EXDATE, in order
}

// Instants gives the nearest fire time strictly after or before t, or the zero time.
type Instants interface {
	Next(t time.Time) time.Time
	Prev(t time.Time) time.Time
}

// A Set is the fire times of all its strands. Those that meet are one.
type Set []*Strand

// OfWalls returns the Set of some times of day on some days.
func OfWalls(days *Days, times Times, loc *time.Location, rule zone.Rule) Set {
	s := &Strand{loc: loc, days: days, times: times, rule: rule, first: Backward.never(), last: Forward.never()}
	if clock, ok := times.(*Clock); ok {
		s.isUniform = true
		s.earliest, _ = clock.Seek(0, Forward.opening(), Forward)
		s.latest, _ = clock.Seek(0, Backward.opening(), Backward)
	}
	return Set{s}
}

// OfInstants returns the Set of some instants, whose dates are those in loc. If
// they are evenly spaced, period says by how much; otherwise it is 0.
func OfInstants(instants Instants, period time.Duration, loc *time.Location) Set {
	return Set{{loc: loc, days: allDays, instants: instants, period: period, first: Backward.never(), last: Forward.never()}}
}

var allDays = NewDays(FirstDay, LastDay, EveryDay)

// changed returns copies of the strands, each changed by a function.
func (set Set) changed(change func(s *Strand)) Set {
	copies := make(Set, len(set))
	for i, s := range set {
		c := *s
		change(&c)
		copies[i] = &c
	}
	return copies
}

// Within returns the fire times from one instant to another, both included. A
// zero time is no bound.
func (set Set) Within(from, until time.Time) Set {
	return set.changed(func(s *Strand) {
		if !from.IsZero() {
			s.first = Backward.nearer(s.first, momentOf(from))
		}
		if !until.IsZero() {
			s.last = Forward.nearer(s.last, momentOf(until))
		}
	})
}

// Without returns the fire times other than some instants.
func (set Set) Without(instants []time.Time) Set {
	return set.changed(func(s *Strand) {
		s.holes = slices.Clone(s.holes)
		for _, t := range instants {
			s.holes = append(s.holes, momentOf(t))
		}
		slices.SortFunc(s.holes, compare)
	})
}

// On returns the fire times on some days.
func (set Set) On(days Mask) Set {
	return set.changed(func(s *Strand) { s.days = s.days.and(days) })
}

// Next returns the first fire time strictly after t, or the zero time.
func (set Set) Next(t time.Time) time.Time { return set.nearest(t, Forward) }

// Prev returns the last fire time strictly before t, or the zero time.
func (set Set) Prev(t time.Time) time.Time { return set.nearest(t, Backward) }

func (set Set) nearest(t time.Time, dir Direction) time.Time {
	at := momentOf(t).step(dir)
	if len(set) == 1 {
		if fire := set[0].seek(at, dir.never(), dir); fire != dir.never() {
			return fire.in(set[0].loc)
		}
		return time.Time{}
	}
	// One strand may have no fire time for centuries while another has one
	// tomorrow, so all of them look a short way first.
	for days := int64(8); days < 8*LastDay; days *= 8 {
		limit := at.shift(int64(dir) * days * zone.SecondsPerDay)
		var found *Strand
		for _, s := range set {
			if fire := s.seek(at, limit, dir); fire != dir.never() {
				limit, found = fire, s
			}
		}
		if found != nil {
			return limit.in(found.loc)
		}
	}
	return time.Time{}
}

// seek returns the nearest fire time from one instant to another, both included.
func (s *Strand) seek(at, limit moment, dir Direction) moment {
	if dir == Forward {
		at, limit = Backward.nearer(at, s.first), dir.nearer(limit, s.last)
	} else {
		at, limit = Forward.nearer(at, s.last), dir.nearer(limit, s.first)
	}
	for !dir.passes(at, limit) {
		if s.instants != nil {
			at = s.seekInstants(at, limit, dir)
		} else {
			at = s.seekWalls(at, limit, dir)
		}
		if dir.passes(at, limit) {
			break
		}
		if len(s.holes) == 0 || s.nextHole(at) != at || at == dir.never() {
			return at
		}
		at = at.step(dir)
	}
	return dir.never()
}

// nextHole returns the first hole at or after an instant.
func (s *Strand) nextHole(at moment) moment {
	if i, _ := slices.BinarySearchFunc(s.holes, at, compare); i < len(s.holes) {
		return s.holes[i]
	}
	return Forward.never()
}

func compare(a, b moment) int {
	switch {
	case a.before(b):
		return -1
	case a == b:
		return 0
	}
	return 1
}

// seekInstants is seek for a strand of instants. It ignores the bounds and holes.
func (s *Strand) seekInstants(at, limit moment, dir Direction) moment {
	for {
		var t time.Time
		if from := at.step(-dir).in(s.loc); dir == Forward {
			t = s.instants.Next(from)
		} else {
			t = s.instants.Prev(from)
		}
		fire := momentOf(t)
		// A user's Schedule may answer with a time that is not beyond the question.
		if t.IsZero() || dir.passes(at, fire) || dir.passes(fire, limit) {
			return dir.never()
		}
		today := DayOf(t.In(s.loc))
		day, ok := s.days.Seek(today, limit.day()+2*int(dir), dir)
		switch {
		case !ok:
			return dir.never()
		case day == today:
			return fire
		}
		entry := s.midnight(day)
		if dir == Backward {
			entry = s.midnight(day + 1).step(dir)
		}
		at = (-dir).nearer(entry, fire.step(dir))
	}
}
