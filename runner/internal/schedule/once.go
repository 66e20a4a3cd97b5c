package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A once is one instant.
type once struct{ at time.Time }

// Once returns the Kind that fires at one instant.
func Once(at time.Time) Kind {
	if at.IsZero() {
		return checked(once{}, &syntax.Note{Code: "bad-time", Reason: "no time for Once"})
	}
	return once{at.Round(0)}
}

// IsOnce reports whether k is from Once, with or without bounds and days off.
func IsOnce(k Kind) bool {
	if d, ok := as[*daysOff](k); ok {
		k = d.inner
	}
	return is[once](k)
}

func (o once) Next(t time.Time) time.Time { return o.only(o.at.After(t), t) }
func (o once) Prev(t time.Time) time.Time { return o.only(o.at.Before(t), t) }

// only returns the instant, in the zone of t, if ok.
func (o once) only(ok bool, t time.Time) time.Time {
	if !ok {
		return time.Time{}
	}
	return o.at.In(t.Location())
}

func (o once) strands(time.Time) strand.Set {
	return strand.OfInstants(o, 0, o.at.Location()).Within(o.at, o.at)
}

func (o once) same(other Kind) bool {
	p, ok := other.(once)
	return ok && o.at.Equal(p.at)
}

func (once) Traits() Traits     { return Traits{} }
func (once) storable() error    { return nil }
func (o once) String() string   { return "@once " + formatTime(o.at) }
func (o once) describe() string { return "Once, on " + timeWords(o.at) }
