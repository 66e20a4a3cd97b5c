package runner

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/schedule"
)

const (
	// slack is how late a timer may be in ordinary running. Fire times that
	// close are not overdue, or a rate of a millisecond would keep losing some.
	slack = 20 * time.Millisecond

	// maxExcluded bounds a search for a fire time that Exclude accepts. It is
	// about a week of minutes.
	maxExcluded = 10_000
)

// A planner works out what one job does next, as of one moment. It works on a copy
// of the entry, so it can call the user's Schedule and Exclude without the lock.
//
// Its times are on the job's clock, and the zero time means none. Each result is
// set as soon as it is known, so that a panic in Exclude leaves the job its next
// fire time.
type planner struct {
	*job
	at   reading
	now  time.Time
	zone *time.Location // for a trigger that has none
	position

	next    time.Time // the fire time to wait for
	wake    time.Time // when to wake for it
	toRun   time.Time // the fire time to run now
	missed  time.Time // the first of the overdue fire times that will not run
	leftOut bool      // Exclude accepted none of those that are due
	err     error     // the user's Schedule did not advance
}

func (r *Runner) planner(e *entry, at reading) planner {
	return planner{job: e.job, at: at, now: at.on(e.job.clock), zone: r.config.Location, position: e.position, next: e.next}
}

// decide finds the next fire time. If the one that was planned is due, it first
// chooses what to run.
func (p *planner) decide(due bool) {
	first := p.next
	p.next = time.Time{}
	switch {
	case !due, p.notBefore.After(p.at.mono): // a clock step does not cut InitialDelay short
		p.waitFor(p.first())
	case p.clock == monoClock && p.bounded(first).IsZero(): // a clock step has taken it past Until
	case p.isDelay:
		p.fireDelay(first)
	default:
		p.fire(first)
	}
}

// first returns the first fire time from the cursor on.
func (p *planner) first() time.Time {
	if p.clock == wallClock {
		return p.after(p.cursor.Add(-1))
	}
	from, _ := p.Trigger.Bounds()
	return p.bounded(later(p.cursor, p.at.fromWall(monoClock, from)))
}

// fire deals with all the fire times that are due, from first on.
func (p *planner) fire(first time.Time) {
	last, next := first, p.after(first)
	// If the one after is due as well, and neither jitter nor a late timer explains
	// that, catch up: only the latest runs.
	if reached(next, p.now) && p.now.Sub(first)-slack > min(p.Jitter, next.Sub(first)) {
		last = later(next, p.latest(p.now))
		next = p.after(last)
	}
	if p.clock == wallClock {
		p.cursor = last.Add(1)
	} else {
		p.cursor = last.Add(p.period)
	}
	p.waitFor(next)
	p.choose(first, last)
}

// fireDelay is fire for a fixed delay, which has only one fire time at a time.
func (p *planner) fireDelay(t time.Time) {
	if from, _ := p.Trigger.Bounds(); from.After(p.at.wall) { // the clock has been set back
		p.waitFor(p.first())
		return
	}
	if p.now.Sub(t)-slack > p.Jitter && p.inGrace(t) { // overdue, so it runs as of now
		t = p.bounded(p.now)
	}
	p.cursor = p.now.Add(p.period) // the end of a run moves the cursor on
	p.waitFor(p.bounded(p.cursor))
	if !t.IsZero() {
		p.choose(t, t)
	}
}

// choose picks the latest fire time from first to last that Exclude accepts.
func (p *planner) choose(first, last time.Time) {
	for n := 1; p.excludes(last); n++ {
		switch {
		case !last.After(first):
			p.leftOut = true
			return
		case n == maxExcluded:
			p.missed = first
			return
		}
		last = later(first, p.latest(last.Add(-1)))
	}
	if last.After(first) {
		if t := p.included(first); t.Before(last) {
			p.missed = t
		}
	}
	if p.inGrace(last) {
		p.toRun = last
	} else if p.missed.IsZero() {
		p.missed = last
	}
}

func (p *planner) inGrace(t time.Time) bool {
	return p.Grace == 0 || p.now.Sub(t)-p.Jitter <= max(p.Grace, slack)
}

// waitFor plans to wake for the fire time t, after InitialDelay and with jitter.
func (p *planner) waitFor(t time.Time) {
	if t.IsZero() {
		return
	}
	jitter := p.Jitter
	if jitter > 0 && !p.isDelay {
		if following := p.after(t); !following.IsZero() {
			jitter = min(jitter, following.Sub(t))
		}
	}
	p.next, p.wake = t, later(t, p.now.Add(p.notBefore.Sub(p.at.mono)))
	if jitter > 0 {
		p.wake = p.wake.Add(rand.N(jitter))
	}
}

// after returns the first fire time after t. On the monotonic clock, t must be one itself.
func (p *planner) after(t time.Time) time.Time {
	switch {
	case p.clock == monoClock:
		return p.bounded(t.Add(p.period))
	case !t.Before(p.fired):
		return p.ask(p.Trigger, t)
	}
	// The clock has been set back. Until it has caught up, only cadences fire.
	next := p.ask(p.Trigger, p.fired)
	for _, part := range p.Trigger.Parts() {
		if part.isCadence() {
			next = earlier(next, p.ask(part, t))
		}
	}
	return next
}

// ask returns the trigger's next fire time after t, if it really is after t.
func (p *planner) ask(trigger Trigger, t time.Time) time.Time {
	next := trigger.Next(t.In(p.zone)).Round(0)
	if reached(next, t) {
		p.err = fmt.Errorf("schedule does not advance: Next(%v) is %v", t, next)
		return time.Time{}
	}
	return next
}

// latest returns the last fire time up to and including t.
func (p *planner) latest(t time.Time) time.Time {
	if p.clock == wallClock {
		return p.Trigger.Prev(t.Add(1).In(p.zone)).Round(0)
	}
	_, until := p.Trigger.Bounds()
	return schedule.Grid{Anchor: p.cursor, Period: p.period}.Floor(earlier(t, p.at.fromWall(monoClock, until)))
}

// included returns the first fire time, from t on, that Exclude accepts, or zero if
// there is none nearby.
func (p *planner) included(t time.Time) time.Time {
	for range maxExcluded {
		if t.IsZero() || !p.excludes(t) {
			return t
		}
		t = p.after(t)
	}
	return time.Time{}
}

func (p *planner) excludes(t time.Time) bool {
	if p.Exclude == nil {
		return false
	}
	if p.period > 0 { // a rate or a delay has no zone
		t = p.wall(t).In(p.zone)
	}
	return p.Exclude(t)
}

// bounded returns t, a monotonic time, or zero if the trigger has ended by then.
func (p *planner) bounded(t time.Time) time.Time {
	if _, until := p.Trigger.Bounds(); !until.IsZero() && p.wall(t).After(until) {
		return time.Time{}
	}
	return t
}

// wall returns t as users see it.
func (p *planner) wall(t time.Time) time.Time { return p.at.toWall(p.clock, t) }
