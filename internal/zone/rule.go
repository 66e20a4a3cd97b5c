package zone

import "time"

// This file holds every rule for the wall times that a clock change skips or repeats.

// A Rule says what becomes of such wall times.
type Rule uint8

const (
	// FirstPass is cron's rule for times of day. Skipped ones fire at the end of
	// the gap, and repeated ones once.
	FirstPass Rule = iota
	// BothPasses is FirstPass, but repeated times fire twice.
	BothPasses
	// FollowClock fires whenever the clock shows a time, and only then.
	FollowClock
	// OffsetBefore is the rule of RFC 5545. It is FirstPass, but a skipped time
	// keeps the offset from before the gap, so that 02:30 becomes 03:30.
	OffsetBefore
)

// LowestWall returns the earliest wall time that can fire in p. The range either
// reaches back over the skipped times or leaves out the repeated ones.
func (r Rule) LowestWall(p Period) int64 {
	switch r {
	case FollowClock:
		return p.Start + int64(p.Offset)
	case BothPasses:
		return p.Start + int64(min(p.Reached, p.Offset))
	default:
		return p.Start + int64(p.Reached)
	}
}

// Instant returns the first Unix time at which a wall time fires in loc. For one
// that FollowClock drops, that is the end of the gap.
func (r Rule) Instant(loc *time.Location, wall int64) int64 {
	near := wall - int64(PeriodAt(loc, wall).Offset)
	p := PeriodAt(loc, near-MaxShift)
	for wall >= p.End+int64(p.Offset) {
		p = PeriodAt(loc, p.End)
	}
	at := wall - int64(p.Offset)
	if at < p.Start && r == OffsetBefore {
		return wall - int64(p.Reached)
	}
	return max(at, p.Start)
}
