package strand

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file finds a strand's nearest wall time, and the instant at which it fires.

// instantOf returns the first instant at which a wall time fires.
func (s *Strand) instantOf(wall moment) moment {
	return moment{bridge.InstantOf(s.loc, wall.sec, s.rule), wall.nsec}
}

// midnight returns the first instant of a day.
func (s *Strand) midnight(day int) moment {
	return moment{sec: bridge.InstantOf(s.loc, wallTime(day, 0).sec, zone.FirstPass)}
}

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

// seekWalls is seek for a strand of wall times. It ignores the bounds and holes,
// and may give a fire time past limit.
func (s *Strand) seekWalls(at, limit moment, dir Direction) moment {
	lastDay := limit.day() + 2*int(dir) // two days more, to allow for any offset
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
		// Jump to near the next day that fires. Otherwise a zone for which steadyOffset
		// always fails would be searched day by day.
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

// skippedIn returns how many seconds the clock skipped at the start of p, if the
// rule has those wall times fire. If the clock went back and the rule leaves out
// the second pass, it returns minus the seconds that are repeated.
func (s *Strand) skippedIn(p zone.Period) int64 {
	return p.Start + int64(p.Offset) - bridge.LowestWall(p, s.rule)
}

// seekInPeriod returns the nearest fire time from one instant of p to another.
func (s *Strand) seekInPeriod(p zone.Period, at, limit moment, dir Direction) moment {
	low, high := Forward.nearer(at, limit), Backward.nearer(at, limit)
	start := moment{sec: p.Start}
	skipped := s.skippedIn(p)
	fire := s.seekAtOffset(Backward.nearer(low, start.shift(-skipped)), high, p.Offset, dir)
	if skipped <= 0 {
		return fire
	}

	// With the old offset, the skipped wall times would be the first instants of p.
	gapEnd := start.shift(skipped).step(Backward)
	if s.rule == zone.OffsetBefore {
		return dir.nearer(fire, s.seekAtOffset(low, Forward.nearer(high, gapEnd), p.Reached, dir))
	}
	if first := s.seekAtOffset(start, gapEnd, p.Reached, Forward); first != Forward.never() {
		if moved := (moment{p.Start, first.nsec}); !moved.before(low) && !high.before(moved) {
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
