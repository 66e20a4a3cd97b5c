package cronexpr

import "time"

// This file turns wall times into instants and knows no calendars.

// A clockChangeRule says what an expression does when its zone's offset changes.
type clockChangeRule uint8

const (
	firstPass   clockChangeRule = iota // skipped times fire after the gap; repeated ones fire once
	bothPasses                         // skipped times fire after the gap; repeated ones fire twice
	followClock                        // skipped times do not fire; repeated ones fire twice
)

// maxShift exceeds the difference between any two offsets of one zone, in
// seconds. The largest real change is a day.
const maxShift = 3 * secondsPerDay

// A period is a span of instants, from start up to but not including end, over
// which a zone's offset stays the same. The offset need not change at its ends.
type period struct {
	start, end int64
	offset     int32
	// Before start, the clock had got as far as start+reached. That is less
	// than offset after a gap, and more in an overlap.
	reached int32
}

// eternity is further off than any time, yet nearer than direction.never.
const eternity = 1 << 60

// lowestWall returns the earliest wall time that can fire in p. Every gap and
// overlap rule is here: the range either reaches back over the skipped times or
// leaves out the repeated ones.
func (p period) lowestWall(rule clockChangeRule) int64 {
	switch rule {
	case firstPass:
		return p.start + int64(p.reached)
	case bothPasses:
		return p.start + int64(min(p.reached, p.offset))
	default:
		return p.start + int64(p.offset)
	}
}

// seekInstant returns the nearest fire time at or beyond the Unix time at.
func (f *fields) seekInstant(loc *time.Location, at int64, dir direction) int64 {
	if loc == time.UTC || f.cycle == noDay {
		return f.seekWall(at, dir)
	}
	at = min(max(at, firstWall-maxShift), lastWall+maxShift)

	// wall is the first match from searched on. One calendar search usually
	// serves every period that the loop visits.
	var searched, wall int64
	for first := true; ; first = false {
		p := periodAt(loc, at)
		offset, lowest := int64(p.offset), p.lowestWall(f.clockChange)
		from := at + offset
		if dir == forward && (at == p.start || from < lowest) {
			from = lowest
		}
		if first || !dir.reaches(searched, from) || !dir.reaches(from, wall) {
			searched, wall = from, f.seekWall(from, dir)
		}
		if lowest <= wall && wall < p.end+offset {
			return max(wall-offset, p.start) // skipped times land on start
		}

		edge := p.end
		if dir == backward {
			edge = p.start - 1
		}
		// Past a near edge, the clock may show wall times not yet searched.
		// Past a far one it cannot, so leap to just short of the match.
		margin := maxShift * int64(dir)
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

// readPeriod asks package time for a period that holds the Unix time at.
//
// It walks up to at from a few days before and trusts only the ends that
// ZoneBounds gives. Where a zone is described by a yearly rule, ZoneBounds may
// give a start earlier than the zone's last listed change, gives New Year as a
// bound, and on 31 December of a leap year gives an end that is already past.
func readPeriod(loc *time.Location, at int64) period {
	var p period
	p.offset, p.end = offsetUntil(loc, at-2*maxShift)
	// No overlap that began before the walk can last until this start.
	p.start, p.reached = at-maxShift, p.offset
	shown := int64(-eternity) // how far the clock has got
	for p.end <= at {
		offset, end := offsetUntil(loc, p.end)
		if offset != p.offset {
			shown = max(shown, p.end+int64(p.offset))
			p = period{start: p.end, offset: offset, reached: int32(shown - p.end)}
		}
		p.end = end
	}
	return p
}

// offsetUntil returns loc's offset at a Unix time, and a later time before which
// it does not change.
func offsetUntil(loc *time.Location, at int64) (int32, int64) {
	t := time.Unix(at, 0).In(loc)
	_, offset := t.Zone()
	switch _, end := t.ZoneBounds(); {
	case end.IsZero():
		return int32(offset), eternity
	case end.After(t):
		return int32(offset), end.Unix()
	default:
		return int32(offset), end.Unix() + secondsPerDay // the leap year's 366th day
	}
}
