package timing

import (
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

// A Position is how far a job has got through its fire times. The zero Position is
// that of a job that has not started; see [Position.SetRules].
type Position struct {
	rules *Rules

	// cursor is on the job's clock. The fire times before it have been dealt with.
	// A trigger on the monotonic clock has no instants of its own, so there the
	// cursor is itself the next fire time.
	cursor time.Time

	// fired is the latest wall time that the job has fired for. It is after the
	// cursor only if the clock has been set back.
	fired time.Time

	// notBefore is the end of InitialDelay, on the monotonic clock. Jitter counts from
	// there at the earliest, which spreads out jobs that are overdue when they start.
	notBefore time.Time

	// next is the fire time that was last planned, on the job's clock, or zero.
	next time.Time
}

// SetRules puts rules in force, in place of any that p had. A trigger with the same fire
// times goes on where it was, and any other counts from now.
//
// keepsPlan is true if the fire time that was planned still holds. A reload that
// changes nothing then keeps the jitter that was drawn.
func (p *Position) SetRules(rules *Rules, now Reading) (keepsPlan bool, s Setback) {
	before := *p
	goesOn := before.rules != nil && sameGrid(before.rules.Trigger, rules.Trigger)
	s = p.switchTo(rules, goesOn, rules.LastRun, now)
	// A Schedule of the user's may be the same pointer with other times.
	isSame := goesOn && !rules.IsCustom && schedule.Equal(rules.Trigger, before.rules.Trigger)
	before.rules = rules
	return isSame && *p == before, s
}

// switchTo is the part of SetRules that Restore shares.
func (p *Position) switchTo(rules *Rules, goesOn bool, lastRun time.Time, now Reading) Setback {
	before := *p
	p.rules = rules
	if goesOn {
		p.changeBounds(before.rules.Trigger, now)
	} else {
		p.countFromNow(&before, now)
	}
	if lastRun.IsZero() || goesOn && (rules.Clock == Mono || lastRun.Equal(before.rules.LastRun)) {
		return Setback{}
	}
	cursor := p.cursor
	p.goOnAfter(lastRun, now)
	if before.rules != nil { // only a new job makes up for the time since LastRun
		p.cursor = later(p.cursor, cursor)
	}
	return p.checkLastRun(lastRun, now)
}

// countFromNow starts a trigger that the job has not had. before is where it was.
func (p *Position) countFromNow(before *Position, now Reading) {
	r, wall := p.rules, now.On(Wall)
	p.notBefore = now.Mono.Add(r.InitialDelay)
	if r.Clock == Mono {
		p.cursor = p.notBefore
		if schedule.WaitsFirst(r.Trigger) {
			p.cursor = now.fromWall(Mono, schedule.Bound(r.Trigger, time.Time{}, time.Time{}).Next(wall.Add(r.InitialDelay)))
		}
		return
	}
	p.cursor = wall
	if r.period == 0 {
		p.cursor = wall.Add(1) // strictly after now, like Next; only a rate fires at once
	}
	if before.rules != nil && before.rules.Clock == Wall {
		p.cursor = later(p.cursor, before.cursor) // after a small step back, repeat nothing
		if reached(before.next, wall) && !before.notBefore.After(now.Mono) {
			p.cursor = before.next // it was about to fire, which the new trigger may too
		}
	}
	if at := p.owedOnce(before, wall); !at.IsZero() {
		p.backTo(at)
	}
}

// changeBounds passes over what the old bounds kept out, which was never due.
func (p *Position) changeBounds(old schedule.Kind, now Reading) {
	oldFrom, oldUntil := schedule.Bounds(old)
	from, until := schedule.Bounds(p.rules.Trigger)
	keptOutEarly := !from.Equal(oldFrom) && oldFrom.After(now.toWall(p.rules.Clock, p.cursor))
	keptOutLate := !until.Equal(oldUntil) && reached(oldUntil, now.Wall)
	if keptOutEarly || keptOutLate {
		p.PassOver(now)
	}
}

// goOnAfter moves p to just after a run that an earlier process made.
func (p *Position) goOnAfter(lastRun time.Time, now Reading) {
	latest := later(lastRun, p.fired)
	if p.rules.Clock == Wall {
		p.cursor, p.fired = lastRun.Add(1), latest
	} else {
		p.cursor = now.fromWall(Mono, earlier(latest, now.Wall)).Add(p.rules.period)
	}
}

// PassOver gives up the fire times before now, as after a pause.
func (p *Position) PassOver(at Reading) {
	r, now := p.rules, at.On(p.rules.Clock)
	switch {
	case !p.cursor.Before(now):
	case r.Clock == Wall:
		p.skipTo(now)
	case r.IsDelay, p.fired.IsZero() && !schedule.WaitsFirst(r.Trigger): // there is no grid to keep
		p.cursor = later(now, p.notBefore)
	default:
		p.cursor = schedule.Grid{Anchor: p.cursor, Period: r.period}.Next(now.Add(-1))
	}
}

// RestartDelay counts a fixed delay from now, as a run has ended. An extra run does
// not bring forward a first fire time that is further off.
func (p *Position) RestartDelay(now Reading) {
	p.cursor = later(p.cursor, now.Mono.Add(p.rules.period))
}

// TakeBack makes it as if the wall time t, which was fired under these rules, had
// never been.
func (p *Position) TakeBack(t time.Time, rules *Rules, now Reading) {
	isRewound := p.rules.Clock == Wall && p.fired.After(p.cursor) // going back would forget what has fired
	if !isRewound && (rules == p.rules || sameGrid(rules.Trigger, p.rules.Trigger)) {
		p.backTo(now.fromWall(p.rules.Clock, t))
	}
}

// backTo leaves the fire time t, on the job's clock, yet to be dealt with.
func (p *Position) backTo(t time.Time) {
	p.cursor = earlier(p.cursor, t)
	if p.rules.Clock == Wall && !p.fired.Before(t) {
		p.fired = t.Add(-1)
	}
}
