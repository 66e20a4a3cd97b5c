package cronexpr

import (
	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

func init() {
	bridge.Open = func(e bridge.Expression) (syntax.Sets, zone.Rule) {
		f := e.(Expression).fields
		return f.Sets, f.clockChange
	}
	bridge.Days = func(s syntax.Sets, m zone.Month) uint64 { return selectedDays(&s, m) }
	bridge.LowestWall, bridge.InstantOf = lowestWall, instantOf
}
