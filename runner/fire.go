package runner

import (
	"errors"
	"log/slog"
	"time"
)

// This file takes an entry from one fire time to the next.

var errOverdue = errors.New("the fire time is overdue")

// install puts the job of e in force, in place of old, which may be nil.
func (r *Runner) install(e *entry, old *job, now reading) {
	j, before := e.job, e.position
	r.place(e, old, now)
	// A reload that changes nothing keeps the plan, with the jitter that was drawn
	// for it. But a Schedule of the user's may be the same pointer with other times.
	isPlanned := e.state == queued || e.state == ended
	if !isPlanned || e.position != before || j.isCustom || !j.Trigger.Equal(old.Trigger) {
		r.plan(e, now)
	}
}

// place sets the position from which the job of e goes on.
func (r *Runner) place(e *entry, old *job, now reading) {
	j := e.job
	goesOn := old != nil && sameGrid(old.Trigger, j.Trigger)
	isRestored := false
	if old == nil && r.file != nil {
		old, goesOn = r.restore(e, now)
		isRestored = old != nil
	}
	r.touch(e)
	if !goesOn {
		e.countFromNow(old, now)
	} else {
		e.rebound(old.Trigger, now)
		if j.clock == monoClock || j.LastRun.Equal(old.LastRun) {
			return
		}
	}
	lastRun := j.LastRun
	if isRestored && j.clock == monoClock { // a deploy that changes a period runs nothing early
		lastRun = later(lastRun, e.fired)
	}
	if lastRun.IsZero() {
		return
	}
	cursor := e.cursor
	e.goOnAfter(lastRun, now)
	if old != nil { // only a new job makes up for the time since LastRun
		e.cursor = later(e.cursor, cursor)
	}
	r.checkLastRun(e, lastRun, now)
}

// plan makes e wait for the first fire time from its position on.
func (r *Runner) plan(e *entry, now reading) {
	if !r.closed && e.state != paused && e.state != removed {
		r.advance(e, now, false)
	}
}

// advance has a planner decide what e does next, and does it. If that takes code
// of the user's, it lets go of the lock meanwhile.
func (r *Runner) advance(e *entry, now reading, due bool) {
	wasEnded := e.state == ended
	e.setState(planning)
	if !e.job.callsUser(due) {
		p := r.planner(e, now)
		p.decide(due)
		r.apply(e, &p, wasEnded)
		return
	}
	p, changes := r.planner(e, now), e.changes
	r.call(func() { p.decide(due) }, func(err error) {
		if err != nil {
			p.err = err
		}
		switch {
		case e.changes != changes: // whoever changed e has seen to its next fire time
		case r.closed:
			e.setState(unplanned)
		default:
			r.apply(e, &p, wasEnded)
		}
	})
}

// apply starts the run that p chose, if any, and queues e for its next fire time.
func (r *Runner) apply(e *entry, p *planner, wasEnded bool) {
	awaited := e.next
	r.touch(e)
	e.cursor, e.next, e.included = p.cursor, p.next, time.Time{}
	if p.leftOut {
		e.excluded++
	}
	if !p.missed.IsZero() {
		r.announce(e.newRun(p.wall(p.missed)), Event{Outcome: Missed, Err: errOverdue})
	}
	if !p.toRun.IsZero() {
		r.fire(e, p.wall(p.toRun))
	}
	if p.err != nil {
		r.announce(e.newRun(p.wall(awaited)), Event{Outcome: Failed, Err: p.err})
	}
	switch {
	case p.next.IsZero():
		e.setState(ended)
		if expected := wasEnded || p.Trigger.IsOff() || p.Trigger.IsOnce(); !expected {
			r.logLater(slog.LevelInfo, "job has no more fire times", slog.String("job", p.Name))
		}
	case p.isDelay && e.hasOwnRuns():
		e.setState(delayed)
	default:
		e.setState(queued)
		r.queues[p.clock].push(e, p.wake.Sub(r.epoch.on(p.clock)))
	}
}

// fire makes a run of e for the wall time t.
func (r *Runner) fire(e *entry, t time.Time) {
	overlap := e.job.Overlap
	// A Once has no later chance, and a new job is not to blame for the run of a
	// removed one. Both wait where others are skipped.
	if overlap == Skip && len(e.runs) > 0 && (!e.hasOwnRuns() || e.job.Trigger.isOnceAt(t)) {
		overlap = Queue
	}
	e.fired = later(e.fired, t.Round(0))
	r.admit(e.newRun(t), overlap)
}

// batch is how many jobs are fired in a row, before their runs start.
const batch = 128

// fireDue fires a batch of the jobs that are due on each clock.
func (r *Runner) fireDue() {
	for _, c := range []clockID{wallClock, monoClock} {
		now := r.clock.read()
		elapsed := now.since(r.epoch, c)
		for range batch {
			e := r.queues[c].first()
			if e == nil || e.due > elapsed || r.closed {
				break
			}
			callsUser := e.job.callsUser(true)
			r.advance(e, now, true)
			if callsUser { // that may have taken any time
				now = r.clock.read()
				elapsed = now.since(r.epoch, c)
			}
			if e.state == queued && e.due <= elapsed {
				break // it is due again, and would overlap a run that has had no chance to start
			}
		}
	}
}
