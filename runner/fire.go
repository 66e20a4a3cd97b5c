package runner

import (
	"errors"
	"log/slog"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// This file takes an entry from one fire time to the next.

var errOverdue = errors.New("the fire time is overdue")

// install puts the job of e in force.
func (r *Runner) install(e *entry, now timing.Reading) {
	var keepsPlan bool
	var setback timing.Setback
	rec, isStored := r.claim(e)
	if isStored {
		setback = r.restore(e, rec, now)
	} else {
		keepsPlan, setback = e.position.SetRules(&e.job.rules, now)
	}
	r.touch(e)
	r.tellSetback(e.job, setback, now)
	if !keepsPlan || e.state != queued && e.state != ended {
		r.plan(e, now)
	}
}

// plan makes e wait for the first fire time from its position on.
func (r *Runner) plan(e *entry, now timing.Reading) {
	if !r.closed && e.state != paused && e.state != removed {
		r.advance(e, now, false)
		r.setTimerFor(e)
	}
}

// advance has a Planner decide what e does next, and does it. If that takes code of
// the user's, it is left to a task, which closes e.planned.
func (r *Runner) advance(e *entry, now timing.Reading, due bool) {
	wasEnded := e.state == ended
	if !e.job.rules.CallsUser(due) {
		p := e.position.Planner(now)
		p.Decide(due)
		r.apply(e, &p, now, wasEnded)
		return
	}
	p, planned := e.position.Planner(now), make(chan struct{})
	e.setState(planning)
	e.planned = planned
	r.mu.Go(func() {
		defer close(planned)
		guard(func() error { p.Decide(due); return p.Err }, func(err error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			p.Err = err
			switch {
			case e.planned != planned: // whoever changed e meanwhile has seen to its next fire time
			case r.closed:
				e.setState(unplanned)
			case due:
				r.apply(e, &p, now, wasEnded)
				r.endBatch(r.agendaOf(e))
			default:
				r.apply(e, &p, now, wasEnded)
				r.setTimerFor(e)
			}
		})
	})
}

// apply starts the run that p chose, if any, and queues e for its next fire time.
func (r *Runner) apply(e *entry, p *timing.Planner, now timing.Reading, wasEnded bool) {
	j, awaited := e.job, e.position.Next(now)
	e.setState(unplanned)
	e.position = p.Position
	if e.rare != nil {
		e.rare.included = time.Time{}
	}
	r.touch(e)
	if p.LeftOut {
		e.needRare().excluded++
	}
	if !p.Missed.IsZero() {
		r.announce(e.newRun(p.Missed), Event{Outcome: Missed, Err: errOverdue})
	}
	if !p.ToRun.IsZero() {
		r.admit(e.newRun(p.ToRun))
	}
	if p.Err != nil {
		r.announce(e.newRun(awaited), Event{Outcome: Failed, Err: p.Err})
	}
	switch t := j.trigger(); {
	case p.Wake.IsZero():
		e.setState(ended)
		if isExpected := wasEnded || t.IsOff() || t.IsOnce(); !isExpected {
			r.logLater(slog.LevelInfo, "job has no more fire times", slog.String("job", j.name))
		}
	case j.rules.IsDelay && e.hasOwnRuns():
		e.setState(delayed)
	default:
		r.enqueue(e, p.Wake)
	}
}
