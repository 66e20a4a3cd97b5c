// Package zone loads time zones, finds the instants at which their clocks
// change, and does arithmetic on civil dates. It knows nothing of cron.
package zone

import (
	"iter"
	"time"
)

// MaxShift exceeds the difference between any two offsets of one zone, in
// seconds. Samoa's span 25.5 hours.
const MaxShift = 27 * 3600

// MaxOffset exceeds every offset from UTC, in seconds, even one of time.FixedZone.
const MaxOffset = 1 << 31

// Correction is how far a machine's clock must be set back for the old time to
// count as simply wrong, so that all fire times come again. It is Debian cron's
// figure.
const Correction = 3 * time.Hour

// Eternity is a Unix time further off than any real one.
const Eternity = 1 << 60

// A Period is a span of Unix times, from Start up to but not including End, over
// which a zone's offset stays the same. The offset need not change at its ends.
type Period struct {
	Start, End int64
	Offset     int32
	// Before Start, the clock had got as far as Start+Reached. That is less
	// than Offset after a gap, and more in an overlap.
	Reached int32
}

// ChangesAt reports whether the clock is set, to begin p, at a Unix time.
func (p Period) ChangesAt(at int64) bool { return p.Start == at && p.Reached != p.Offset }

// RepeatsUntil returns when the clock has got past the wall times that it showed
// before p, which is Start if it repeats none.
func (p Period) RepeatsUntil() int64 { return p.Start + int64(max(p.Reached-p.Offset, 0)) }

// readPeriod asks package time for a period that holds the Unix time at.
//
// It walks up to at from two days before and trusts only the ends that
// ZoneBounds gives. Where a zone is described by a yearly rule, ZoneBounds may
// give a start earlier than the zone's last listed change, gives New Year as a
// bound, and on 31 December of a leap year gives an end that is already past.
func readPeriod(loc *time.Location, at int64) Period {
	origin := at - 2*MaxShift
	offset, end := offsetUntil(loc, origin)
	p := Period{origin, end, offset, offset}
	for p.End <= at {
		p = p.extend(loc)
	}
	if p.Start == origin {
		p.Start += MaxShift // no overlap that began before the walk lasts until then
	}
	return p
}

// extend returns the period that holds p.End, which is p made longer if the
// offset does not change there.
func (p Period) extend(loc *time.Location) Period {
	offset, end := offsetUntil(loc, p.End)
	if offset != p.Offset {
		shown := max(p.Start+int64(p.Reached), p.End+int64(p.Offset))
		p = Period{Start: p.End, Offset: offset, Reached: int32(shown - p.End)}
	}
	p.End = end
	return p
}

// offsetUntil returns loc's offset at a Unix time, and a later time before which
// it does not change.
func offsetUntil(loc *time.Location, at int64) (int32, int64) {
	t := time.Unix(at, 0).In(loc)
	_, offset := t.Zone()
	switch _, end := t.ZoneBounds(); {
	case end.IsZero():
		return int32(offset), Eternity
	case end.After(t):
		return int32(offset), end.Unix()
	default:
		return int32(offset), end.Unix() + SecondsPerDay // the leap year's 366th day
	}
}

// Periods yields periods that cover the Unix times first to last, in order. Each
// after the first begins with a change of offset. It does not fill the cache.
func Periods(loc *time.Location, first, last int64) iter.Seq[Period] {
	return func(yield func(Period) bool) {
		p := readPeriod(loc, first)
		for p.End <= last {
			next := p.extend(loc)
			if next.Start != p.Start && !yield(p) {
				return
			}
			p = next
		}
		yield(p)
	}
}

// Horizon returns a Unix time after which fire times only repeat what they did
// since from. Once zones have settled, and with them the years that an expression
// can list, the calendar repeats every 400 years. No gap is longer than the 40
// years between two such as Monday 29 February.
func Horizon(from time.Time) int64 {
	return StartOfYear(min(max(from.Year(), SettledYear)+400+42, 10001))
}
