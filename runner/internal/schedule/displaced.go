package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// This file tells what days off have done to a Kind.

// WithoutDaysOff returns k with no Policy and no EXDATE in any part.
func WithoutDaysOff(k Kind) Kind {
	b := boundsOf(k)
	switch inner := b.Kind.(type) {
	case *daysOff:
		return b.narrow(WithoutDaysOff(inner.inner))
	case *rule:
		return Bound(inner.unexcluded(), b.from, b.until)
	case *union:
		return Bound(inner.mapped(WithoutDaysOff), b.from, b.until)
	}
	return k
}

// Displaced reports whether a day off takes away a fire time that k has without
// days off, and where it moves to. That is the zero time if it is dropped.
func Displaced(k Kind, fire time.Time) (to time.Time, displaced bool) {
	to, has := follow(k, fire)
	if !has || to.Equal(fire) {
		return time.Time{}, false
	}
	return to, true
}

// follow reports whether k would fire at fire without EXDATE, "except" and "move". It
// returns where those put it, in the zone of its part, or zero if they drop it.
func follow(k Kind, fire time.Time) (to time.Time, has bool) {
	b := boundsOf(k).in(fire.Location())
	switch inner := b.Kind.(type) {
	case *union:
		for _, part := range inner.parts {
			// It stays if any part keeps it.
			if its, ok := follow(part, fire); ok && (to.IsZero() || its.Equal(fire)) {
				to, has = its, true
			}
		}
	case *daysOff:
		to, has = follow(inner.dated, fire)
		if !to.IsZero() {
			to = inner.displace(to, fire)
		}
	case *rule:
		has = inner.unexcluded().Next(fire.Add(-1)).Equal(fire)
		if next := inner.Next(fire.Add(-1)); next.Equal(fire) {
			to = next
		}
	default:
		to = k.Next(fire.Add(-1))
		if z, ok := k.(zoned); ok {
			to = to.In(z.loc)
		}
		if !to.Equal(fire) {
			return time.Time{}, false
		}
		return to, true
	}
	inBounds := func(t time.Time) bool { return !t.Before(b.from) && (b.until.IsZero() || !t.After(b.until)) }
	if !inBounds(to) {
		to = time.Time{}
	}
	return to, has && inBounds(fire)
}

// displace returns where one fire time of the inner Kind goes.
func (d *daysOff) displace(fire, asked time.Time) time.Time {
	day, working := strand.DayOf(fire), d.working()
	if _, works := working.Seek(day, day, strand.Forward); works {
		return fire
	}
	if d.Move == 0 {
		return time.Time{}
	}
	// Move this fire time alone. Its time of day may be one that the clock skipped.
	alone := d.dated.strands(asked).Within(fire, fire).On(func(m zone.Month) uint64 { return strand.Between(m, day, day) })
	return alone.Moved(working, d.Move).Next(time.Time{})
}
