package cronexpr

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file turns wall times into instants and knows no calendars.

// lowestWall returns the earliest wall time that can fire in p. Every gap and
// overlap rule is here: the range either reaches back over the skipped times or
// leaves out the repeated ones.
func lowestWall(p zone.Period, rule zone.Rule) int64 {
	switch rule {
	case zone.FirstPass, zone.OffsetBefore:
		return p.Start + int64(p.Reached)
	case zone.BothPasses:
		return p.Start + int64(min(p.Reached, p.Offset))
	default:
		return p.Start + int64(p.Offset)
	}
}

// movedWall returns the first of the skipped wall times that fire at p's start.
func (f *fields) movedWall(p zone.Period) (wall int64, moved bool) {
	wall = f.seekWall(lowestWall(p, f.clockChange), forward)
	return wall, wall < p.Start+int64(p.Offset)
}

// seekInstant returns the nearest fire time at or beyond the Unix time at.
func (f *fields) seekInstant(loc *time.Location, at int64, dir direction) int64 {
	if loc == time.UTC || f.cycle == noDay {
		return f.seekWall(at, dir)
	}
	at = min(max(at, firstWall-zone.MaxOffset), lastWall+zone.MaxOffset)

	// Far from any clock change, each wall time is one instant and no rule applies.
	// That must hold both where the search starts and where it ends.
	if offset, ok := zone.SteadyOffset(loc, at); ok {
		wall := f.seekWall(at+offset, dir)
		if (wall-offset-at)*int64(dir) <= zone.MaxShift {
			return wall - offset
		}
		if wall == dir.never() {
			return wall
		}
		offset, ok = zone.SteadyOffset(loc, wall-offset)
		if ok {
			return wall - offset
		}
	}
	return f.seekNearChange(loc, at, dir)
}

// seekNearChange is seekInstant from period to period.
func (f *fields) seekNearChange(loc *time.Location, at int64, dir direction) int64 {
	// wall is the first match from searched on. One calendar search usually
	// serves every period that the loop visits.
	var searched, wall int64
	for first := true; ; first = false {
		p := zone.PeriodAt(loc, at)
		offset, lowest := int64(p.Offset), lowestWall(p, f.clockChange)
		from := at + offset
		if dir == forward && (at == p.Start || from < lowest) {
			from = lowest
		}
		if first || !dir.reaches(searched, from) || !dir.reaches(from, wall) {
			searched, wall = from, f.seekWall(from, dir)
		}
		if lowest <= wall && wall < p.End+offset {
			return max(wall-offset, p.Start) // a skipped time fires when the period starts
		}

		edge := p.End
		if dir == backward {
			edge = p.Start - 1
		}
		// Past a near edge, the clock may show wall times not yet searched.
		// Past a far one it cannot, so leap to just short of the match.
		margin := zone.MaxShift * int64(dir)
		if dir.reaches(at+margin, edge) {
			if wall == dir.never() {
				return wall
			}
			if short := wall - offset - margin; dir.reaches(edge, short) {
				edge = short
			}
		}
		at = edge
	}
}

// instantOf returns the first Unix time at which a wall time fires. For one that
// the rule drops, that is the end of the gap.
func instantOf(loc *time.Location, wall int64, rule zone.Rule) int64 {
	near := wall - int64(zone.PeriodAt(loc, wall).Offset)
	p := zone.PeriodAt(loc, near-zone.MaxShift)
	for wall >= p.End+int64(p.Offset) {
		p = zone.PeriodAt(loc, p.End)
	}
	at := wall - int64(p.Offset)
	if at < p.Start && rule == zone.OffsetBefore {
		return wall - int64(p.Reached)
	}
	return max(at, p.Start)
}

// walk yields the fire times at or beyond the Unix time at. Away from clock changes
// it steps from one to the next, which is cheaper than a new search for each.
func (f *fields) walk(loc *time.Location, at int64, dir direction, yield func(time.Time) bool) {
	for more := true; more; {
		fire := f.seekInstant(loc, at, dir)
		if fire == dir.never() {
			return
		}
		at, more = f.walkSteady(loc, fire, dir, yield)
		if at == fire { // near a clock change
			at, more = fire+int64(dir), yield(time.Unix(fire, 0).In(loc))
		}
	}
}

// walkSteady yields the fire time at and those beyond it, a day at a time while the
// days are far from any clock change. It returns where to search next, if anywhere.
func (f *fields) walkSteady(loc *time.Location, at int64, dir direction, yield func(time.Time) bool) (next int64, more bool) {
	offset, steady := zone.SteadyOffset(loc, at)
	if !steady {
		return at, true
	}
	day, clock := dayOf(at + offset)
	opening, closing := f.bounds(dir)
	step := int(dir) * int(f.period)
	for block := f.seekDays(day, dir); block.days != 0; block = f.nextBlock(block, dir) {
		for ; block.days != 0; block.days, clock = dir.rest(block.days), opening {
			midnight := midnightOf(block.first + dir.first(block.days))
			if loc != time.UTC {
				offset, steady = zone.SteadyOffset(loc, midnight+int64(clock)-offset)
				if steady && clock != closing {
					_, steady = zone.SteadyOffset(loc, midnight+int64(closing)-offset)
				}
			}
			if !steady || !isSupported(midnight) {
				return at, true
			}
			for {
				if !yield(time.Unix(midnight+int64(clock)-offset, 0).In(loc)) {
					return dir.never(), false
				}
				if clock == closing {
					break
				}
				clock += step
				if step == 0 {
					clock = f.seekClock(clock+int(dir), dir)
				}
			}
			at = midnight + int64(closing) - offset + int64(dir)
		}
	}
	return at, true
}
