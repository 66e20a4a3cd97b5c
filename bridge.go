package cronexpr

import (
	"time"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// The runner's recurrence rules and days off use this package's day rules.
func init() {
	bridge.Sets = func(e bridge.Expression) syntax.Sets { return e.(Expression).fields.Sets }
	bridge.FromSets = func(s syntax.Sets, loc *time.Location) bridge.Expression { return fromSets(s, loc) }
	bridge.Days = func(s syntax.Sets, year, month int) uint64 { return selectedDays(&s, year, month) }
}
