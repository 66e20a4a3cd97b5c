package schedule

import (
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A bounded is the fire times of another Kind between two instants, both
// included. A zero time is no bound.
type bounded struct {
	Kind        // never a bounded
	from, until time.Time
}

// askedZone marks a bound that is a date with no zone. It stands for that date in
// the zone that the trigger is asked in.
var askedZone = time.FixedZone("no zone", 0)

func (b bounded) floats() bool {
	return b.from.Location() == askedZone || b.until.Location() == askedZone
}

// in returns b with any date that has no zone read in loc.
func (b bounded) in(loc *time.Location) bounded {
	if b.from.Location() == askedZone {
		b.from = onDate(b.from, time.Time{}, loc)
	}
	if b.until.Location() == askedZone {
		b.until = endOfDay(onDate(b.until, time.Time{}, loc))
	}
	return b
}

// In returns k with any bound that is a date with no zone read in loc.
func In(k Kind, loc *time.Location) Kind {
	if b, ok := k.(bounded); ok && b.floats() {
		return b.in(loc)
	}
	return k
}

// endOfDay returns the last instant of t's date.
func endOfDay(t time.Time) time.Time {
	return onDate(strand.Date(strand.DayOf(t)+1), time.Time{}, t.Location()).Add(-1)
}

// Bound returns k with these bounds in place of any that it had. The start also
// anchors a rate.
func Bound(k Kind, from, until time.Time) Kind {
	k, from, until = boundsOf(k).Kind, from.Round(0), until.Round(0)
	if r, ok := k.(rate); ok {
		r.Anchor, r.waits = from, r.waits && from.IsZero()
		k = r
	}
	if from.IsZero() && until.IsZero() {
		return k
	}
	return bounded{k, from, until}
}

// Bounds returns the times given to Bound.
func Bounds(k Kind) (from, until time.Time) {
	b, _ := k.(bounded)
	return b.from, b.until
}

// boundsOf returns k as a bounded, which may have no bounds.
func boundsOf(k Kind) bounded {
	if b, ok := k.(bounded); ok {
		return b
	}
	return bounded{Kind: k}
}

// as returns k without its bounds, if that is a K.
func as[K Kind](k Kind) (K, bool) {
	inner, ok := boundsOf(k).Kind.(K)
	return inner, ok
}

func is[K Kind](k Kind) bool {
	_, ok := as[K](k)
	return ok
}

// narrow returns k held to both its own bounds and those of b.
func (b bounded) narrow(k Kind) Kind {
	own := boundsOf(k)
	if _, isBounded := k.(bounded); isBounded && (b.floats() || own.floats() && (!b.from.IsZero() || !b.until.IsZero())) {
		return bounded{Union(k), b.from, b.until} // keep both pairs: which is the narrower depends on the zone
	}
	own.from, own.until = Later(own.from, b.from), Earlier(own.until, b.until)
	if r, ok := own.Kind.(rate); ok {
		own.from = r.Grid.Next(own.from.Add(-1)) // the new anchor must lie on the old grid
	}
	if own.isEmpty() {
		return Off()
	}
	return Bound(k, own.from, own.until)
}

// isEmpty reports whether b ends before it starts, in whatever zone it is asked.
func (b bounded) isEmpty() bool {
	from := b.from
	if (from.Location() == askedZone) != (b.until.Location() == askedZone) {
		from = from.Add(-oneDay)
	}
	return !b.until.IsZero() && b.until.Before(from)
}

func (b bounded) Traits() Traits {
	traits := b.Kind.Traits()
	traits.Floating = traits.Floating || b.floats()
	return traits
}

func (b bounded) strands(at time.Time) strand.Set {
	b = b.in(at.Location())
	if b.Traits().Monotonic { // it counts on from its start, if that is further off
		at = Later(at, b.from.Add(-Period(b)))
	}
	return b.Kind.strands(at).Within(b.from, b.until)
}

func (b bounded) Next(t time.Time) time.Time {
	if b.floats() {
		b = b.in(t.Location())
	}
	var fire time.Time
	switch {
	case !t.Before(b.from):
		fire = b.Kind.Next(t)
	case b.Traits().Monotonic: // it has no grid to keep to
		fire = Later(b.Kind.Next(t), b.from).In(t.Location())
	default:
		fire = b.Kind.Next(b.from.Add(-1).In(t.Location()))
	}
	if !b.until.IsZero() && fire.After(b.until) {
		return time.Time{}
	}
	return fire
}

func (b bounded) Prev(t time.Time) time.Time {
	b = b.in(t.Location())
	var fire time.Time
	switch {
	case !Reached(b.until, t.Add(-1)):
		fire = b.Kind.Prev(t)
	case b.Traits().Monotonic:
		fire = Grid{t, Period(b)}.Floor(b.until)
	default:
		fire = b.Kind.Prev(b.until.Add(1).In(t.Location()))
	}
	if fire.Before(b.from) {
		return time.Time{}
	}
	return fire
}

func (b bounded) same(other Kind) bool {
	o, ok := other.(bounded)
	same := func(t, u time.Time) bool {
		return t.Equal(u) && (t.Location() == askedZone) == (u.Location() == askedZone)
	}
	return ok && same(b.from, o.from) && same(b.until, o.until) && b.Kind.same(o.Kind)
}

func (b bounded) String() string {
	text := b.Kind.String()
	if !b.from.IsZero() {
		if strings.Contains(text[strings.LastIndex(text, ")")+1:], " from ") {
			text = "(" + text + ")" // it has a "from" already
		}
		text += " from " + formatTime(b.from)
	}
	if !b.until.IsZero() {
		text += " until " + formatTime(b.until)
	}
	return text
}

func (b bounded) describe() string {
	text := b.Kind.describe()
	if !b.from.IsZero() {
		text += ", from " + timeWords(b.from)
	}
	switch {
	case b.until.IsZero():
	case b.until.Equal(endOfDay(b.until)):
		text += ", until the end of " + english.Date(b.until)
	default:
		text += ", until " + timeWords(b.until)
	}
	return text
}

func timeWords(t time.Time) string {
	if t.Location() == askedZone {
		return english.Date(t)
	}
	return english.DateAndTime(t) + t.Format(" MST")
}
