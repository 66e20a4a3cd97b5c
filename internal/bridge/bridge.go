// Package bridge lends the inside of an Expression to the packages above the
// root, without adding to its API. The root package sets these functions.
package bridge

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// An Expression is always a cronexpr.Expression, which this package cannot name.
type Expression interface{ Location() *time.Location }

var (
	// Sets returns what an expression selects.
	Sets func(e Expression) syntax.Sets
	// FromSets returns the expression that selects s, bound to loc if that is not nil.
	FromSets func(s syntax.Sets, loc *time.Location) Expression
	// Days returns the days that s selects in a month. Bit n is day n.
	Days func(s syntax.Sets, year, month int) uint64
)
