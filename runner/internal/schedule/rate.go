package schedule

import (
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A Grid is an instant and all that lie a whole number of periods from it.
type Grid struct {
	Anchor time.Time
	Period time.Duration
}

// Floor returns the last instant up to and including t.
func (g Grid) Floor(t time.Time) time.Time {
	at := g.Anchor
	for t.Sub(at).Abs() >= g.Period { // loops only beyond 292 years, where Sub saturates
		at = at.Add(t.Sub(at).Truncate(g.Period))
	}
	if at.After(t) {
		return at.Add(-g.Period)
	}
	return at
}

// Next returns the first instant after t.
func (g Grid) Next(t time.Time) time.Time { return g.Floor(t).Add(g.Period) }

// A rate fires once in each period of elapsed time. Bound gives it its anchor.
// With none, it counts from whatever time it is asked about.
type rate struct {
	Grid
	waits bool // it first fires after one period; otherwise a rate with no anchor fires at once
}

// Rate returns the Kind that fires every d.
func Rate(d time.Duration) Kind { return checked(rate{Grid: Grid{Period: d}}, checkPeriod(d)) }

// IsRate reports whether k is from Rate, with or without bounds.
func IsRate(k Kind) bool { return is[rate](k) }

// WaitsFirst reports whether k is a rate that waits for a period before it first fires.
func WaitsFirst(k Kind) bool {
	r, _ := as[rate](k)
	return r.waits
}

// Period returns the period of a rate or a delay, and 0 for any other Kind.
func Period(k Kind) time.Duration {
	switch k := boundsOf(k).Kind.(type) {
	case rate:
		return k.Period
	case delay:
		return k.period
	}
	return 0
}

func checkPeriod(d time.Duration) *syntax.Note {
	if d <= 0 {
		return &syntax.Note{Code: "bad-period", Reason: fmt.Sprintf("the period must be positive, not %v", d)}
	}
	return nil
}

func (r rate) gridThrough(t time.Time) Grid {
	switch {
	case r.waits && r.Period%time.Second == 0:
		return Grid{t.Add(-time.Duration(t.Nanosecond())), r.Period} // on whole seconds, as in robfig/cron
	case r.Anchor.IsZero():
		return Grid{t, r.Period}
	}
	return r.Grid
}

func (r rate) strands(at time.Time) strand.Set {
	grid := r.gridThrough(at)
	return strand.OfInstants(rate{Grid: grid}, r.Period, grid.Anchor.Location())
}

func (r rate) Next(t time.Time) time.Time { return r.gridThrough(t).Next(t).In(t.Location()) }
func (r rate) Prev(t time.Time) time.Time { return r.gridThrough(t).Floor(t.Add(-1)).In(t.Location()) }

func (r rate) Traits() Traits {
	return Traits{Monotonic: r.Anchor.IsZero(), Cadence: r.Period <= time.Hour}
}

func (r rate) same(other Kind) bool {
	o, ok := other.(rate)
	return ok && r.Period == o.Period && r.waits == o.waits && r.Anchor.Equal(o.Anchor)
}

func (rate) storable() error { return nil }

func (r rate) String() string {
	if r.waits {
		return "@every " + r.Period.String() + " wait first"
	}
	return "@every " + r.Period.String()
}

func (r rate) describe() string {
	if r.waits {
		return english.Every(english.Period(r.Period)) + ", starting after " + english.Period(r.Period)
	}
	return english.Every(english.Period(r.Period))
}
