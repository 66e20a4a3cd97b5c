package schedule

import (
	"errors"
	"time"
)

// A bounded is the fire times of another Kind between two instants, both
// included. A zero time is no bound.
type bounded struct {
	Kind        // never a bounded
	from, until time.Time
}

var errEndsBeforeStart = errors.New("the trigger ends before it starts")

// Bound returns k with these bounds in place of any that it had. The start also
// anchors a rate.
func Bound(k Kind, from, until time.Time) Kind {
	k, from, until = boundsOf(k).Kind, from.Round(0), until.Round(0)
	if r, ok := k.(rate); ok {
		r.Anchor = from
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
	own.from, own.until = Later(own.from, b.from), Earlier(own.until, b.until)
	if r, ok := own.Kind.(rate); ok {
		own.from = r.Grid.Next(own.from.Add(-1)) // the new anchor must lie on the old grid
	}
	if own.isEmpty() {
		return Off()
	}
	return Bound(k, own.from, own.until)
}

func (b bounded) isEmpty() bool { return !b.until.IsZero() && b.until.Before(b.from) }

func (b bounded) Next(t time.Time) time.Time {
	if !t.Before(b.from) {
		return b.within(b.Kind.Next(t))
	}
	if b.Traits().Monotonic { // it has no grid to keep to
		return b.within(Later(b.Kind.Next(t), b.from).In(t.Location()))
	}
	return b.within(b.Kind.Next(b.from.Add(-1).In(t.Location())))
}

func (b bounded) Prev(t time.Time) time.Time {
	if !Reached(b.until, t.Add(-1)) {
		return b.within(b.Kind.Prev(t))
	}
	if b.Traits().Monotonic {
		return b.within(Grid{t, Period(b)}.Floor(b.until))
	}
	return b.within(b.Kind.Prev(b.until.Add(1).In(t.Location())))
}

// within returns fire, or the zero time if it is out of bounds.
func (b bounded) within(fire time.Time) time.Time {
	if fire.Before(b.from) || !b.until.IsZero() && fire.After(b.until) {
		return time.Time{}
	}
	return fire
}

func (b bounded) same(other Kind) bool {
	o, ok := other.(bounded)
	return ok && b.from.Equal(o.from) && b.until.Equal(o.until) && b.Kind.same(o.Kind)
}

func (b bounded) String() string {
	text := b.Kind.String()
	if !b.from.IsZero() {
		if _, bounds := split(text); bounds != "" {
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
	if !b.until.IsZero() {
		text += ", until " + timeWords(b.until)
	}
	return text
}
