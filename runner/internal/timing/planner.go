package timing

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

const (
	// Slack is how late a timer may be in ordinary running. Fire times that
	// close are not overdue, or a rate of a millisecond would keep losing some.
	Slack = 20 * time.Millisecond

	// maxExcluded bounds a search for a fire time that Exclude accepts. It is
	// about a week of minutes.
	maxExcluded = 10_000
)

// A Planner works out what one job does next, as of one moment. It has its own copy
// of the Position, so the runner need hold no lock while it calls the user's code.
//
// The zero time means none. Each result is set as soon as it is known, so that a
// panic in Exclude leaves the job its next fire time.
type Planner struct {
	Position
	at  Reading
	now time.Time // on the job's clock, as are all the times that methods pass around

	Wake    time.Time // when to plan again, on the job's clock
	ToRun   time.Time // the wall time to run for now
	Missed  time.Time // the first of the overdue wall times that will not run
	LeftOut bool      // Exclude accepted none of those that are due
	Err     error     // the user's Schedule did not advance
}

// Planner returns a Planner that begins where p is.
func (p *Position) Planner(at Reading) Planner {
	return Planner{Position: *p, at: at, now: at.On(p.rules.Clock)}
}

// Next returns the wall time that was last planned, without jitter.
func (p *Position) Next(now Reading) time.Time { return now.toWall(p.rules.Clock, p.next) }

// CallsUser reports whether [Planner.Decide] would call code of the user's.
func (r *Rules) CallsUser(due bool) bool { return r.IsCustom || due && r.Exclude != nil }

// Decide finds the next fire time. If the one that was planned is due, it first
// chooses what to run.
func (p *Planner) Decide(due bool) {
	first := p.next
	p.next = time.Time{}
	switch {
	case !due, p.notBefore.After(p.at.Mono): // a clock step does not cut InitialDelay short
		p.waitFor(p.first())
	case p.rules.Clock == Mono && p.bounded(first).IsZero(): // a clock step has taken it past Until
	case p.rules.IsDelay:
		p.fireDelay(first)
	default:
		p.fire(first)
	}
}

// Upcoming returns the first wall time, from the planned one on, that Exclude accepts.
func (p *Planner) Upcoming() time.Time { return p.wall(p.included(p.next)) }

// first returns the first fire time from the cursor on.
func (p *Planner) first() time.Time {
	if p.rules.Clock == Wall {
		return p.after(p.cursor.Add(-1))
	}
	from, _ := schedule.Bounds(p.rules.Trigger)
	return p.bounded(later(p.cursor, p.at.fromWall(Mono, from)))
}

// fire deals with all the fire times that are due, from first on.
func (p *Planner) fire(first time.Time) {
	last, next := first, p.after(first)
	// If the one after is due as well, and neither jitter nor a late timer explains
	// that, catch up: only the latest runs.
	if reached(next, p.now) && p.now.Sub(first)-Slack > min(p.rules.Jitter, next.Sub(first)) {
		last = later(next, p.latest(p.now))
		next = p.after(last)
	}
	if p.rules.Clock == Wall {
		p.cursor = last.Add(1)
	} else {
		p.cursor = last.Add(p.rules.period)
	}
	p.waitFor(next)
	p.choose(first, last)
}

// fireDelay is fire for a fixed delay, which has only one fire time at a time.
func (p *Planner) fireDelay(t time.Time) {
	if from, _ := schedule.Bounds(p.rules.Trigger); from.After(p.at.Wall) { // the clock has been set back
		p.waitFor(p.first())
		return
	}
	if p.now.Sub(t)-Slack > p.rules.Jitter && p.inGrace(t) { // overdue, so it runs as of now
		t = p.bounded(p.now)
	}
	p.cursor = p.now.Add(p.rules.period) // the end of a run moves the cursor on
	p.waitFor(p.bounded(p.cursor))
	if !t.IsZero() {
		p.choose(t, t)
	}
}

// choose picks the latest fire time from first to last that Exclude accepts.
func (p *Planner) choose(first, last time.Time) {
	for n := 1; p.excludes(last); n++ {
		switch {
		case !last.After(first):
			p.LeftOut = true
			return
		case n == maxExcluded:
			p.Missed = p.wall(first)
			return
		}
		last = later(first, p.latest(last.Add(-1)))
	}
	if last.After(first) {
		if t := p.included(first); t.Before(last) {
			p.Missed = p.wall(t)
		}
	}
	if p.inGrace(last) {
		p.ToRun = p.wall(last)
		p.fired = later(p.fired, p.ToRun.Round(0))
	} else if p.Missed.IsZero() {
		p.Missed = p.wall(last)
	}
}

func (p *Planner) inGrace(t time.Time) bool {
	return p.rules.Grace == 0 || p.now.Sub(t)-p.rules.Jitter <= max(p.rules.Grace, Slack)
}

// waitFor plans to wake for the fire time t, after InitialDelay and with jitter.
func (p *Planner) waitFor(t time.Time) {
	if t.IsZero() {
		return
	}
	jitter := p.rules.Jitter
	if jitter > 0 && !p.rules.IsDelay {
		if following := p.after(t); !following.IsZero() {
			jitter = min(jitter, following.Sub(t))
		}
	}
	p.next, p.Wake = t, later(t, p.now.Add(p.notBefore.Sub(p.at.Mono)))
	if jitter > 0 {
		p.Wake = p.Wake.Add(rand.N(jitter))
	}
}

// after returns the first fire time after t. On the monotonic clock, t must be one itself.
func (p *Planner) after(t time.Time) time.Time {
	switch {
	case p.rules.Clock == Mono:
		return p.bounded(t.Add(p.rules.period))
	case !t.Before(p.fired):
		return p.ask(p.rules.Trigger, t)
	}
	// The clock has been set back. Until it has caught up, only cadences fire.
	next := p.ask(p.rules.Trigger, p.fired)
	for _, part := range schedule.Parts(p.rules.Trigger) {
		if isCadence(part) {
			next = earlier(next, p.ask(part, t))
		}
	}
	return next
}

// ask returns the trigger's next fire time after t, if it really is after t.
func (p *Planner) ask(trigger schedule.Kind, t time.Time) time.Time {
	next := trigger.Next(t.In(p.rules.Zone)).Round(0)
	if reached(next, t) {
		p.Err = fmt.Errorf("schedule does not advance: Next(%v) is %v", t, next)
		return time.Time{}
	}
	return next
}

// latest returns the last fire time up to and including t.
func (p *Planner) latest(t time.Time) time.Time {
	if p.rules.Clock == Wall {
		return p.rules.Trigger.Prev(t.Add(1).In(p.rules.Zone)).Round(0)
	}
	_, until := schedule.Bounds(p.rules.Trigger)
	return schedule.Grid{Anchor: p.cursor, Period: p.rules.period}.Floor(earlier(t, p.at.fromWall(Mono, until)))
}

// included returns the first fire time, from t on, that Exclude accepts, or zero if
// there is none nearby.
func (p *Planner) included(t time.Time) time.Time {
	for range maxExcluded {
		if t.IsZero() || !p.excludes(t) {
			return t
		}
		t = p.after(t)
	}
	return time.Time{}
}

func (p *Planner) excludes(t time.Time) bool {
	if p.rules.Exclude == nil {
		return false
	}
	if p.rules.period > 0 { // a rate or a delay has no zone
		t = p.wall(t).In(p.rules.Zone)
	}
	return p.rules.Exclude(t)
}

// bounded returns t, a monotonic time, or zero if the trigger has ended by then.
func (p *Planner) bounded(t time.Time) time.Time {
	if _, until := schedule.Bounds(p.rules.Trigger); !until.IsZero() && p.wall(t).After(until) {
		return time.Time{}
	}
	return t
}

// wall returns t as users see it.
func (p *Planner) wall(t time.Time) time.Time { return p.at.toWall(p.rules.Clock, t) }
