package runner

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// A builtin is a Schedule of this package's own: a once, a calendar or a union.
type builtin interface {
	Schedule
	Prev(t time.Time) time.Time
	validate() error
}

// A once is one instant.
type once struct{ at time.Time }

func (o once) Next(t time.Time) time.Time { return o.only(o.at.After(t), t) }
func (o once) Prev(t time.Time) time.Time { return o.only(o.at.Before(t), t) }

// only returns the instant, in the zone of t, if ok.
func (o once) only(ok bool, t time.Time) time.Time {
	if !ok {
		return time.Time{}
	}
	return o.at.In(t.Location())
}

func (o once) validate() error {
	if o.at.IsZero() {
		return errors.New("no time for Once")
	}
	return nil
}

func (o once) String() string   { return "@once " + formatTime(o.at) }
func (o once) Describe() string { return "Once, on " + timeWords(o.at) }

// A union is the instants of several triggers. It is held by a pointer, so that
// a Trigger stays comparable.
type union struct{ parts []Trigger }

func (u *union) Next(t time.Time) (next time.Time) {
	for _, part := range u.parts {
		next = earlier(next, part.Next(t))
	}
	return next
}

func (u *union) Prev(t time.Time) (last time.Time) {
	for _, part := range u.parts {
		last = later(last, part.Prev(t))
	}
	return last
}

func (u *union) validate() error {
	if len(u.parts) == 0 {
		return errors.New("a union of no triggers")
	}
	for _, part := range u.parts {
		if err := part.validate(); err != nil {
			return err
		}
		if !part.IsOff() && part.clock() != wallClock {
			return fmt.Errorf("%q has no instants of its own to join; anchor a rate, as in (@every 90m from 2027-01-04T09:00:00Z)", part)
		}
	}
	return nil
}

func (u *union) String() string {
	texts := make([]string, len(u.parts))
	for i, part := range u.parts {
		// Without parentheses, a part's zone or bounds would be read as the union's.
		texts[i] = part.String()
		if _, bounds := split(texts[i]); len(u.parts) == 1 || bounds != "" || strings.Contains(texts[i], "TZ=") {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, "; ")
}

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
	switch s := s.(type) {
	case cronexpr.Expression:
		return s.Prev(t)
	case builtin:
		return s.Prev(t)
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
	switch a := a.(type) {
	case cronexpr.Expression:
		b, ok := b.(cronexpr.Expression)
		return ok && a.Equal(b)
	case once:
		b, ok := b.(once)
		return ok && a.at.Equal(b.at)
	case calendar:
		b, ok := b.(calendar)
		return ok && a.days == b.days && a.months == b.months && a.anchor.Equal(b.anchor) && zone.Same(a.anchor.Location(), b.anchor.Location())
	}
	// Comparing two functions would panic.
	return (a == nil || reflect.ValueOf(a).Comparable()) && a == b
}
