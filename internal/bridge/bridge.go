// Package bridge lets the runner's triggers look inside a cronexpr.Expression.
// Go cannot export a name to one module alone, so the root package sets the
// function below when it is initialized, and its own API stays as it is.
package bridge

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// An Expression is always a cronexpr.Expression, which this package cannot name.
type Expression interface{ Location() *time.Location }

// Open returns what an expression selects, and its rule for clock changes.
var Open func(e Expression) (syntax.Sets, zone.Rule)
