package lint

import (
	"fmt"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// clockChanges warns of the fire times in the coming year that a clock skips or
// repeats, and says what the named system does with them.
//
// A cadence that simply goes on surprises nobody. So an expression that selects
// every hour is warned of only where the system falls silent for a pass, and only
// in a zone that was chosen for it. There is no warning for a time of day that the
// named system runs once in a repeated hour.
func (c *checker) clockChanges() {
	clock := c.systemClock()
	everyHour := c.Sets.Hours == syntax.AllHours
	fallsSilent := clock.Repeated != "" && clock.Repeated != dialect.BothPasses && c.Bound.Location() != nil
	if clock.OnlyUTC || everyHour && !fallsSilent || c.isGuess(syntax.Hour) {
		return
	}
	loc, now := c.Now.Location(), c.Now.Unix()
	for p := range zone.Periods(loc, now, c.Now.AddDate(1, 0, 0).Unix()-1) {
		before, after := p.Start+int64(p.Reached), p.Start+int64(p.Offset)
		wall := c.Walls.Next(time.Unix(min(before, after)-1, 0))
		if p.Start <= now || wall.IsZero() || wall.Unix() >= max(before, after) || everyHour && after > before {
			continue
		}
		code, verb, theirs := "skipped-time", "skips", clock.Skipped
		ours, others := "once, at "+time.Unix(after, 0).UTC().Format(time.TimeOnly), "lose the run"
		if after < before {
			code, verb, theirs = "repeated-time", "repeats", clock.Repeated
			ours, others = "on the first pass only", "lose or double runs"
			if c.Bound.IsCadence() {
				ours = "on both passes"
			}
		}
		if (theirs == dialect.FirstPass || theirs == dialect.SecondPass) && !c.Bound.IsCadence() {
			continue // a time of day runs once, as it is meant to
		}
		outcome, hint := "cronexpr fires "+ours, "other schedulers may "+others+"; to be safe everywhere, choose another hour, or UTC"
		switch {
		case everyHour:
			outcome, hint = c.SystemName()+" "+string(theirs), "to keep the rhythm through that hour, use UTC"
		case theirs != "":
			outcome, hint = c.SystemName()+" "+string(theirs), "choose another hour, or UTC"
		case !c.Detected:
			outcome, hint = c.SystemName()+" does not document what it does then", "choose another hour, or UTC"
		}
		c.report(code, syntax.Hour,
			fmt.Sprintf("on %s the clock in %s %s %s; %s", wall.Format(longDate), loc, verb, wall.Format(time.TimeOnly), outcome), hint)
	}
}

// systemClock returns how the named system treats this text at a clock change.
func (c *checker) systemClock() dialect.Clock {
	// Of the macros, only @hourly has such a *.
	starred := c.wrote(syntax.Minute, syntax.LeadingStar) || c.wrote(syntax.Hour, syntax.LeadingStar) || c.Items == nil && c.Sets.Hours == syntax.AllHours
	switch {
	case c.Detected:
		return dialect.Clock{}
	case starred && c.Clock.Starred != nil:
		return *c.Clock.Starred
	}
	return c.Clock
}
