package strand

import (
	"iter"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file gives the dates and times of day of any strand, even one of instants,
// with its bounds and holes applied. Moving a fire time and counting days need those.

// Days returns the dates on which the set fires.
func (set Set) Days() *Days {
	first, last := LastDay, FirstDay
	for _, s := range set {
		from, to := s.span()
		first, last = min(first, from), max(last, to)
	}
	return NewDays(first, last, func(m zone.Month) (days uint64) {
		for _, s := range set {
			days |= s.daysIn(m)
		}
		return days
	})
}

// Trimmed is [Days.Trimmed] for the strands together. One of them alone may have
// no fire time at all, which would take long to find out.
func (set Set) Trimmed() Set {
	all := set.Days().Trimmed()
	if all.first > all.last {
		return nil
	}
	return set.changed(func(s *Strand) {
		s.days = NewDays(max(s.days.first, all.first), min(s.days.last, all.last), s.days.mask)
	})
}

// span returns two day numbers outside which s does not fire.
func (s *Strand) span() (first, last int) {
	return max(s.days.first, s.first.day()-2), min(s.days.last, s.last.day()+2)
}

func (s *Strand) daysIn(m zone.Month) uint64 {
	first, last := s.span()
	days := Between(m, first, last)
	if days != 0 {
		days &= s.days.In(m)
	}
	switch isRestricted := s.isRestricted(m.First(), m.First()+m.Length()-1); {
	case days == 0 || s.instants == nil && !isRestricted:
		return days
	case s.period > 0 && !isRestricted:
		return days & s.evenDaysIn(m)
	case s.instants != nil && s.seek(wallTime(m.First()-2, 0), wallTime(m.First()+33, 0), Forward) == Forward.never():
		return 0
	}
	return Filter(m, days, func(day int) bool {
		_, ok := s.seekOn(day, 0, Forward)
		return ok
	})
}

// evenDaysIn returns the days of a month that have one of some evenly spaced instants.
func (s *Strand) evenDaysIn(m zone.Month) (days uint64) {
	start, end := wallTime(m.First()-2, 0), wallTime(m.First()+33, 0)
	p := zone.Period{End: -zone.Eternity}
	for fire := momentOf(s.instants.Next(start.in(s.loc))); fire.before(end); {
		if fire.sec >= p.End {
			p = zone.PeriodAt(s.loc, fire.sec)
		}
		day := fire.shift(int64(p.Offset)).day()
		days |= Between(m, day, day)
		// Go on to the first instant of the next day, or of the next offset.
		next := Forward.nearer(wallTime(day+1, 0).shift(-int64(p.Offset)), moment{sec: p.End})
		fire = fire.add((next.since(fire) - 1) / s.period * s.period).add(s.period)
	}
	return days
}

// isRestricted reports whether bounds or holes may take fire times from some days.
func (s *Strand) isRestricted(firstDay, lastDay int) bool {
	start, end := wallTime(firstDay-2, 0), wallTime(lastDay+3, 0)
	return start.before(s.first) || s.last.before(end) || s.nextHole(start).before(end)
}

// seekOn is [Times.Seek] for one of the days of s.
func (s *Strand) seekOn(day int, clock time.Duration, dir Direction) (time.Duration, bool) {
	if s.instants != nil {
		return s.seekShown(day, clock, dir)
	}
	if !s.isRestricted(day, day) {
		return s.times.Seek(day, clock, dir)
	}
	entry, exit := s.wallBound(s.first, Backward), s.wallBound(s.last, Forward)
	if dir == Backward {
		entry, exit = exit, entry
	}
	for wall := (-dir).nearer(wallTime(day, clock), entry); wall.day() == day; wall = wall.step(dir) {
		_, clock = wall.split()
		found, ok := s.times.Seek(day, clock, dir)
		wall = wallTime(day, found)
		if !ok || dir.passes(wall, exit) {
			break
		}
		if at := s.instantOf(wall); !at.before(s.first) && !s.last.before(at) && s.nextHole(at) != at {
			return found, true
		}
	}
	return 0, false
}

// wallBound turns a bound into a wall time: any wall time beyond the result fires
// beyond at. Near a clock change it takes whichever offset cuts off less.
func (s *Strand) wallBound(at moment, dir Direction) moment {
	if at == dir.never() {
		return at
	}
	p := zone.PeriodAt(s.loc, at.sec)
	if at.sec >= p.Start+zone.MaxShift {
		return at.shift(int64(p.Offset))
	}
	return (-dir).nearer(at.shift(int64(p.Offset)), at.shift(int64(p.Reached)))
}

// seekShown is seekOn for instants: their times are those that the clock shows.
func (s *Strand) seekShown(day int, clock time.Duration, dir Direction) (time.Duration, bool) {
	nearest := dir.never()
	for p := range s.periodsOn(day) {
		offset := int64(p.Offset)
		at, limit := wallTime(day, clock).shift(-offset), wallTime(day, (-dir).opening()).shift(-offset)
		entry, exit := moment{sec: p.Start}, moment{sec: p.End}.step(Backward)
		if dir == Backward {
			entry, exit = exit, entry
		}
		if fire := s.seek((-dir).nearer(at, entry), dir.nearer(limit, exit), dir); fire != dir.never() {
			nearest = dir.nearer(nearest, fire.shift(offset))
		}
	}
	_, found := nearest.split()
	return found, nearest != dir.never()
}

// periodsOn yields the periods of the zone that may show a date.
func (s *Strand) periodsOn(day int) iter.Seq[zone.Period] {
	return func(yield func(zone.Period) bool) {
		start := wallTime(day, 0).sec
		p := zone.PeriodAt(s.loc, start-zone.MaxShift)
		for yield(p) && p.End < start+2*zone.MaxShift {
			p = zone.PeriodAt(s.loc, p.End)
		}
	}
}

// shapeOn is [Times.Shape] for the times that seekOn gives.
func (s *Strand) shapeOn(shape Shape, day int) Shape {
	switch {
	case s.isRestricted(day, day) || s.instants != nil && s.period == 0:
		return shape.With(int64(day)) // like no other day
	case s.instants == nil:
		return s.times.Shape(shape.With(0), day)
	}
	// Evenly spaced instants follow from the day's first and from its clock changes.
	first, _ := s.seekShown(day, 0, Forward)
	shape = shape.With(0).With(int64(first))
	for p := range s.periodsOn(day) {
		if at := p.Start - wallTime(day, 0).sec; p.ChangesAt(p.Start) && at > -zone.MaxShift {
			shape = shape.With(1).With(at).With(int64(p.Offset)).With(int64(p.Reached))
		}
	}
	return shape.With(0)
}
