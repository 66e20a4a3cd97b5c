package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// Count returns the number of fire times after from, up to and including to.
func Count(k Kind, from, to time.Time) int64 {
	if c, ok := k.(cron); ok {
		return c.Count(from, to) // faster: it counts whole months at a time
	}
	return k.strands(from).Total(from, to).Count
}

// Gaps returns the shortest and longest time between the fire times that Count
// counts. A zero to means no end.
func Gaps(k Kind, from, to time.Time) (shortest, longest time.Duration) {
	if c, ok := k.(cron); ok {
		return c.Gaps(from, to)
	}
	set := k.strands(from)
	if to.IsZero() {
		// Go on until each strand has begun, and then until the calendar repeats.
		settled := from
		for i := range set {
			first := set[i : i+1].Next(from)
			settled = Later(settled, first)
			if !first.IsZero() {
				settled = Later(settled, set[i:i+1].Next(first))
			}
		}
		to = time.Unix(zone.Horizon(settled), 0)
	}
	total := set.Total(from, to)
	return total.Shortest, total.Longest
}
