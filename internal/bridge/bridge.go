// Package bridge lends the runner's triggers the inside of an expression, the day
// rules and the rules for clock changes, so that each is written once. Go cannot
// export a name to one module alone, so the root package sets the functions below
// when it is initialized, and its own API stays as it is.
package bridge

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// An Expression is always a cronexpr.Expression, which this package cannot name.
type Expression interface{ Location() *time.Location }

var (
	// Open returns what an expression selects, and its rule for clock changes.
	Open func(e Expression) (syntax.Sets, zone.Rule)
	// Days returns the days that s selects in a month. Bit n is day n.
	Days func(s syntax.Sets, m zone.Month) uint64
	// LowestWall returns the earliest wall time that can fire in p.
	LowestWall func(p zone.Period, rule zone.Rule) int64
	// InstantOf returns the first Unix time at which a wall time fires.
	InstantOf func(loc *time.Location, wall int64, rule zone.Rule) int64
)
