package timing

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// Saved is a Position as one process leaves it for the next, in wall times.
type Saved struct {
	Trigger       schedule.Kind // nil if it is known to be the one that the job has now
	Cursor, Fired time.Time
	Paused        bool
	OtherZone     bool // the process had another Settings.Zone
}

// Save returns the times of p for a Saved.
func (p *Position) Save(now Reading) (cursor, fired time.Time) {
	return now.toWall(p.rules.Clock, p.cursor), p.fired
}

// Restore is [Position.SetRules] for a job that an earlier process had. It reports
// whether the job goes on where it was, rather than counting from now.
func (p *Position) Restore(rules *Rules, saved Saved, now Reading) (goesOn bool, s Setback) {
	old := &Rules{Settings: Settings{Trigger: rules.Trigger}, Clock: rules.Clock}
	if saved.Trigger != nil {
		old.Trigger, old.Clock = saved.Trigger, clockOf(saved.Trigger)
	}
	*p = Position{rules: rules, cursor: now.fromWall(old.Clock, saved.Cursor), fired: saved.Fired, notBefore: now.Mono.Add(rules.InitialDelay)}

	// The clock may have been set back since.
	if old.Clock == Wall {
		s = p.checkLastRun(later(saved.Fired, saved.Cursor), now)
	} else {
		p.cursor = earlier(p.cursor, p.notBefore.Add(rules.period))
		s = p.checkLastRun(saved.Fired, now)
	}

	// In another zone, the same text means other times.
	isMoved := saved.OtherZone && old.Clock == Wall && rules.Trigger.Traits().Floating
	goesOn = !isMoved && (saved.Trigger == nil || sameGrid(saved.Trigger, rules.Trigger))
	if goesOn && saved.Paused {
		p.PassOver(now) // nobody knows when the process, and so the pause, ended
	}
	lastRun := rules.LastRun
	if rules.Clock == Mono { // a deploy that changes a period runs nothing early
		lastRun = later(lastRun, p.fired)
	}
	p.rules = old
	again := p.switchTo(rules, goesOn, lastRun, now)
	return goesOn, Setback{max(s.By, again.By), s.Repeats || again.Repeats}
}
