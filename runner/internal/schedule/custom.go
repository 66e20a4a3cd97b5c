package schedule

import (
	"fmt"
	"reflect"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A custom is a Schedule of the user's. Only its Next is trusted: a Prev or a
// MarshalText may come from an embedded Expression, and tell of other times.
type custom struct{ Schedule }

// Prev looks back twice as far each time, and then bisects, because a year may
// hold millions of fire times.
func (c custom) Prev(t time.Time) time.Time {
	var last time.Time
	limit := t.Add(-1)
	for back := time.Second; !Reached(last, limit); back *= 2 {
		if back < 0 { // past 292 years
			return time.Time{}
		}
		last = c.Next(t.Add(-back))
	}
	for high := limit; ; {
		next := c.Next(last.In(t.Location()))
		if !Reached(next, limit) || !next.After(last) {
			return last
		}
		last = next
		mid := last.Add(max(high.Sub(last)/2, 0)).In(t.Location())
		if fire := c.Next(mid); Reached(fire, limit) {
			last = Later(last, fire)
		} else {
			high = mid
		}
	}
}

func (c custom) Traits() Traits {
	s, ok := c.Schedule.(interface{ IsCadence() bool })
	return Traits{Cadence: ok && s.IsCadence(), Floating: true, UserCode: true}
}

func (c custom) same(other Kind) bool {
	// Comparing two functions would panic.
	return reflect.ValueOf(c.Schedule).Comparable() && other == c
}

func (c custom) storable() error { return fmt.Errorf("a %T has no text form", c.Schedule) }

func (c custom) String() string {
	if s, ok := c.Schedule.(fmt.Stringer); ok {
		return s.String()
	}
	return fmt.Sprintf("%T", c.Schedule)
}

func (c custom) describe() string {
	if s, ok := c.Schedule.(interface{ Describe() string }); ok {
		return s.Describe()
	}
	return "By the schedule " + c.String()
}

// strands takes the Schedule's zone to be the one that it answers in.
func (c custom) strands(at time.Time) strand.Set {
	if next := c.Next(at); !next.IsZero() {
		at = next
	} else if last := c.Prev(at); !last.IsZero() {
		at = last
	}
	return strand.OfInstants(c, 0, at.Location())
}
