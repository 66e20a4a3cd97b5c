package schedule

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A delay fires a period after each run ends. It cannot know when that is, so
// it counts from whatever time it is asked about.
type delay struct{ period time.Duration }

// Delay returns the Kind that fires d after each run ends.
func Delay(d time.Duration) Kind { return checked(delay{d}, checkPeriod(d)) }

// IsDelay reports whether k is from Delay, with or without bounds.
func IsDelay(k Kind) bool { return is[delay](k) }

func (d delay) Next(t time.Time) time.Time { return t.Add(d.period).In(t.Location()) }
func (d delay) Prev(t time.Time) time.Time { return t.Add(-d.period).In(t.Location()) }
func (delay) Traits() Traits               { return Traits{Monotonic: true} }
func (d delay) same(other Kind) bool       { return other == d }
func (delay) storable() error              { return nil }
func (d delay) String() string             { return "@delay " + d.period.String() }
func (d delay) describe() string           { return english.Period(d.period) + " after each run ends" }

func (d delay) strands(at time.Time) strand.Set { return Rate(d.period).strands(at) }
