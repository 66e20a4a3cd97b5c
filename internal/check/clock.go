package check

import (
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// clockChanges warns of the fires in the coming year that a clock skips or
// repeats. It leaves out expressions that select every hour: a cadence that
// simply goes on surprises nobody.
func (c *checker) clockChanges() {
	if c.Sets.Hours == syntax.AllHours || c.isGuess(syntax.Hour) {
		return
	}
	loc, now := c.Now.Location(), c.Now.Unix()
	for p := range zone.Periods(loc, now, c.Now.AddDate(1, 0, 0).Unix()-1) {
		before, after := p.Start+int64(p.Reached), p.Start+int64(p.Offset)
		wall := c.Walls.Next(time.Unix(min(before, after)-1, 0))
		if p.Start <= now || wall.IsZero() || wall.Unix() >= max(before, after) {
			continue
		}
		code, verb, outcome, others := "skipped-time", "skips", "once, at "+time.Unix(after, 0).UTC().Format(time.TimeOnly), "lose the run"
		if after < before {
			code, verb, outcome, others = "repeated-time", "repeats", "on the first pass only", "lose or double runs"
			if c.Fires.IsCadence() {
				outcome = "on both passes"
			}
		}
		c.report(code, syntax.Hour,
			fmt.Sprintf("on %s the clock in %s %s %s; cronexpr fires %s", wall.Format(longDate), loc, verb, wall.Format(time.TimeOnly), outcome),
			"other schedulers may "+others+"; to be safe everywhere, choose another hour, or UTC")
	}
}
