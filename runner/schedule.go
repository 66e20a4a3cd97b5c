package runner

import (
	"reflect"
	"time"

	"github.com/cronexpr/cronexpr"
)

// A grid is an instant and all that lie a whole number of periods from it.
type grid struct {
	anchor time.Time
	period time.Duration
}

// floor returns the last instant up to and including t.
func (g grid) floor(t time.Time) time.Time {
	at := g.anchor
	for t.Sub(at).Abs() >= g.period { // again only if Sub saturates, at 292 years
		at = at.Add(t.Sub(at).Truncate(g.period))
	}
	if at.After(t) {
		return at.Add(-g.period)
	}
	return at
}

func (g grid) Next(t time.Time) time.Time { return g.floor(t).Add(g.period) }
func (g grid) Prev(t time.Time) time.Time { return g.floor(t.Add(-1)) }

// prev returns the last instant of s before t. It trusts no Prev method of a
// user's type, which may come from an embedded Expression and not match Next.
func prev(s Schedule, t time.Time) time.Time {
	if e, ok := s.(cronexpr.Expression); ok {
		return e.Prev(t)
	}
	// Look back twice as far each time, then bisect: a year may hold millions.
	var last time.Time
	limit := t.Add(-1)
	for back := time.Second; !reached(last, limit); back *= 2 {
		if back < 0 { // past 292 years
			return time.Time{}
		}
		last = s.Next(t.Add(-back))
	}
	for high := limit; ; {
		next := s.Next(last.In(t.Location()))
		if !reached(next, limit) || !next.After(last) {
			return last
		}
		last = next
		mid := last.Add(max(high.Sub(last)/2, 0)).In(t.Location())
		if next = s.Next(mid); reached(next, limit) {
			last = later(last, next)
		} else {
			high = mid
		}
	}
}

func sameSchedule(a, b Schedule) bool {
	if e, ok := a.(cronexpr.Expression); ok {
		other, ok := b.(cronexpr.Expression)
		return ok && e.String() == other.String()
	}
	// Comparing two functions would panic.
	return (a == nil || reflect.ValueOf(a).Comparable()) && a == b
}
