package runner

import (
	"log/slog"
	"time"
)

// An entry is the state of a named job. It outlives a Replace.
type entry struct {
	*spec
	slot    time.Time     // the next fire time, on the job's clock; zero if none
	firedTo time.Duration // the latest wall time fired for, since the epoch
	backlog *fifo[run]    // runs that wait, under Queue, for an earlier one
	tally   tally
	index   int32 // in the heap of the job's clock
	active  int32 // runs past the overlap rule: waiting, ready or going
	running int32 // of those, the ones that are ready or going

	begun    bool // the first slot has been asked for
	planning bool // a timeline is at work, without the lock
	hasFired bool
	paused   bool
	removed  bool
}

func (r *Runner) timeline(e *entry, now reading) timeline {
	return timeline{spec: e.spec, at: now, now: now.on(e.clock()), zone: r.config.Location, slot: e.slot}
}

// begin makes s the job of e, and plans its first slot.
func (r *Runner) begin(e *entry, s *spec, now reading) {
	since := s.lastRun
	if s.clock() == wallClock {
		// A Replace must neither lose a slot that is due nor, given an old
		// LastRun or a clock that stepped back, repeat one.
		wall := now.on(wallClock)
		if since.IsZero() && s.initialDelay == 0 && e.clock() == wallClock && !e.paused && reached(e.slot, wall) {
			since = e.slot.Add(-1)
		}
		if fired := r.epoch.Round(0).Add(e.firedTo); e.hasFired && (!since.IsZero() || !fired.Before(wall)) {
			since = later(since, fired)
		}
	}
	r.dequeue(e)
	e.spec, e.slot, e.begun, e.planning = s, time.Time{}, true, false
	if s.kind != kindOff {
		r.plan(e, now, func(l *timeline, st *step) { l.begin(st, since) })
		r.dispatch()
	}
}

func (r *Runner) resume(e *entry) {
	if e.planning || e.slot.IsZero() {
		return // it is about to be queued, or has nothing to wait for
	}
	hasFired := e.hasFired
	r.plan(e, r.clock.read(), func(l *timeline, st *step) { l.resume(st, hasFired) })
	r.dispatch()
}

// plan has decide work out a step for e, which is in no heap, and takes it.
func (r *Runner) plan(e *entry, now reading, decide func(*timeline, *step)) {
	l := r.timeline(e, now)
	var st step
	e.planning = true
	r.call(func() error {
		decide(&l, &st)
		return l.err
	}, func(err error) {
		if e.spec != l.spec || e.removed || r.closed {
			return // overtaken while the lock was free
		}
		e.planning = false
		if !e.paused {
			r.fire(e, &l, &st)
		}
		if err != nil {
			r.announce(e, Event{Outcome: Failed, Scheduled: l.wall(e.slot), Err: err})
		}
		r.enqueue(e, &st)
	})
}

// fire acts on the slots that st found to be due.
func (r *Runner) fire(e *entry, l *timeline, st *step) {
	if !st.missed.IsZero() {
		r.announce(e, Event{Outcome: Missed, Scheduled: l.wall(st.missed), Err: errOverdue})
	}
	if st.run.IsZero() || e.kind == kindDelay && e.active > 0 {
		return
	}
	scheduled := l.wall(st.run)
	e.firedTo, e.hasFired = scheduled.Round(0).Sub(r.epoch), true
	r.admit(run{entry: e, scheduled: scheduled})
}

// enqueue makes e wait for the next slot of st.
func (r *Runner) enqueue(e *entry, st *step) {
	e.slot = st.next
	switch {
	case st.next.IsZero():
		r.log(slog.LevelInfo, "job has no more fire times", e.name, nil)
	case e.paused:
	case e.kind == kindDelay && e.active > 0: // restartDelay will queue it
	default:
		r.heaps[e.clock()].push(e, st.due.Sub(r.epoch))
	}
}

func (r *Runner) dequeue(e *entry) {
	if e.index != notQueued {
		r.heaps[e.clock()].remove(e)
	}
}

// restartDelay plans the next slot of a fixed delay whose run ended at end.
func (r *Runner) restartDelay(e *entry, end reading) {
	if e.slot.IsZero() || e.planning || e.removed || r.closed {
		return
	}
	l := r.timeline(e, end)
	var st step
	// An extra run must not bring forward a first slot that is further off.
	l.wait(&st, l.bound(later(e.slot, l.now.Add(e.period))), l.now)
	r.enqueue(e, &st)
}
