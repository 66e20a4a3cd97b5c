package strand

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file turns wall times into instants.

// A ClockRule says what becomes of wall times that a clock change skips or repeats.
type ClockRule uint8

const (
	// FirstPass is cron's rule for times of day. Skipped ones fire at the end of
	// the gap, and repeated ones once.
	FirstPass ClockRule = iota
	// BothPasses is FirstPass, but repeated times fire twice.
	BothPasses
	// FollowClock fires whenever the clock shows a time, and only then.
	FollowClock
	// OffsetBefore is the rule of RFC 5545. A skipped time keeps the offset from
	// before the gap, so 02:30 becomes 03:30. Repeated ones fire once.
	OffsetBefore
)

// Place returns the first instant at which a wall time, given in UTC, fires in loc.
func (r ClockRule) Place(wall time.Time, loc *time.Location) time.Time {
	return r.place(momentOf(wall), loc).in(loc)
}

func (r ClockRule) place(wall moment, loc *time.Location) moment {
	p := zone.PeriodAt(loc, wall.sec-zone.MaxShift)
	for wall.sec >= p.End+int64(p.Offset) {
		p = zone.PeriodAt(loc, p.End)
	}
	switch at := wall.shift(-int64(p.Offset)); {
	case at.sec >= p.Start:
		return at
	case r == OffsetBefore:
		return wall.shift(-int64(p.Reached))
	}
	return moment{p.Start, wall.nsec}
}

// midnight returns the first instant of a day.
func (s *Strand) midnight(day int) moment { return FirstPass.place(wallTime(day, 0), s.loc) }

// seekWall returns the nearest wall time at or beyond one, up to a day number.
func (s *Strand) seekWall(wall moment, lastDay int, dir Direction) moment {
	today, clock := wall.split()
	from, opening, closing := today, s.earliest, s.latest
	if dir == Backward {
		opening, closing = closing, opening
	}
	if s.isUniform && (closing-clock)*time.Duration(dir) < 0 {
		from += int(dir) // today is over
	}
	for ; ; from += int(dir) {
		day, ok := s.days.Seek(from, lastDay, dir)
		if !ok {
			return dir.never()
		}
		if day != today {
			clock = dir.opening()
		}
		if s.isUniform && (opening-clock)*time.Duration(dir) >= 0 {
			return wallTime(day, opening)
		}
		if found, ok := s.times.Seek(day, clock, dir); ok {
			return wallTime(day, found)
		}
		from = day
	}
}

// seekWalls is seek for wall times, before bounds and holes. It may give a fire
// time past limit.
func (s *Strand) seekWalls(at, limit moment, dir Direction) moment {
	lastDay := limit.day() + 2*int(dir) // whatever the offset
	for {
		// Far from any clock change, each wall time is one instant and no rule applies.
		if offset, steady := s.steadyOffset(at); steady {
			wall := s.seekWall(at.shift(offset), lastDay, dir)
			if wall == dir.never() {
				return wall
			}
			fire := wall.shift(-offset)
			if (fire.sec-at.sec)*int64(dir) <= zone.MaxShift {
				return fire
			}
			if offset, steady := s.steadyOffset(fire); steady {
				return wall.shift(-offset)
			}
			at = fire.shift(-zone.MaxShift * int64(dir))
		}
		p := zone.PeriodAt(s.loc, at.sec)
		edge := moment{sec: min(p.End, at.sec+2*zone.MaxShift)}
		if dir == Backward {
			edge = moment{sec: max(p.Start, at.sec-2*zone.MaxShift)}.step(dir)
		}
		if fire := s.seekInPeriod(p, at, edge.step(-dir), dir); fire != dir.never() {
			return fire
		}
		// A zone whose offset is never called steady must not be walked day by day.
		day, ok := s.days.Seek(edge.day()-2*int(dir), lastDay, dir)
		if !ok || dir.passes(edge, limit) {
			return dir.never()
		}
		at = (-dir).nearer(edge, wallTime(day-2*int(dir), 0))
	}
}

func (s *Strand) steadyOffset(at moment) (offset int64, steady bool) {
	if s.loc == time.UTC {
		return 0, true
	}
	return zone.SteadyOffset(s.loc, at.sec)
}

// seekInPeriod returns the nearest fire time from one instant of p to another.
// Every rule for gaps and repeated times is here.
func (s *Strand) seekInPeriod(p zone.Period, at, limit moment, dir Direction) moment {
	low, high := Forward.nearer(at, limit), Backward.nearer(at, limit)
	start := moment{sec: p.Start}
	shown := start
	if s.rule == FirstPass || s.rule == OffsetBefore {
		shown.sec = p.RepeatsUntil()
	}
	fire := s.seekAtOffset(Backward.nearer(low, shown), high, p.Offset, dir)
	if p.Reached >= p.Offset || s.rule == FollowClock {
		return fire
	}

	// With the old offset, the skipped wall times would be the first instants of p.
	gapEnd := start.shift(int64(p.Offset - p.Reached)).step(Backward)
	if s.rule == OffsetBefore {
		return dir.nearer(fire, s.seekAtOffset(low, Forward.nearer(high, gapEnd), p.Reached, dir))
	}
	if skipped := s.seekAtOffset(start, gapEnd, p.Reached, Forward); skipped != Forward.never() {
		if moved := (moment{p.Start, skipped.nsec}); !moved.before(low) && !high.before(moved) {
			return dir.nearer(fire, moved)
		}
	}
	return fire
}

// seekAtOffset returns the nearest instant from low to high at which a clock
// with a fixed offset shows one of the wall times.
func (s *Strand) seekAtOffset(low, high moment, offset int32, dir Direction) moment {
	at, limit := low.shift(int64(offset)), high.shift(int64(offset))
	if dir == Backward {
		at, limit = limit, at
	}
	if wall := s.seekWall(at, limit.day(), dir); !dir.passes(wall, limit) {
		return wall.shift(-int64(offset))
	}
	return dir.never()
}
