package runner

import (
	"log/slog"
	"time"
)

// This file moves an entry from slot to slot, as a timeline decides.

func (h *shard) timeline(e *entry, now reading) timeline {
	l := timeline{at: now, now: now.on(e.clock), zone: h.config.Location}
	l.turnTo(e)
	return l
}

// turnTo makes l the timeline of e, a job on the same clock.
func (l *timeline) turnTo(e *entry) {
	l.definition, l.slot, l.spent, l.decision = e.definition, e.slot, e.spent, decision{}
}

func (h *shard) lastFired(e *entry) time.Time {
	if !e.hasFired {
		return time.Time{}
	}
	return h.epoch.Round(0).Add(e.fired)
}

func (h *shard) setFired(e *entry, t time.Time) {
	e.fired, e.hasFired = h.sinceEpoch(wallClock, t), true
}

// unchanged reports whether e has begun with the trigger of s.
func (e *entry) unchanged(s *definition) bool { return e.settled && e.trigger().Equal(s.trigger()) }

// keepsSlot reports whether s can take the place of e's job with no planning.
// A Schedule of the user's may be the same pointer with other times.
func (e *entry) keepsSlot(s *definition) bool {
	return !e.planning && e.unchanged(s) && (s.clock == monoClock || s.plain() && s.lastRun.Equal(e.lastRun))
}

// begin makes s the job of e, and plans its first slot.
func (h *shard) begin(e *entry, s *definition, now reading) {
	h.unlink(e)
	if e.settled = e.unchanged(s); !e.settled {
		// Only a slot on the wall clock means anything to another trigger.
		if s.clock != wallClock || e.clock != wallClock {
			e.slot = time.Time{}
		}
		if s.initialDelay > 0 || !e.heldUntil.IsZero() {
			e.ownRare().heldUntil = now.mono.Add(s.initialDelay)
		}
		if s.trigger().IsOnce() && e.hasFired { // no earlier run stands for this one
			e.hasFired, e.ownRare().spent = false, time.Time{}
		}
	}
	oldNews := e.settled && (s.lastRun.Equal(e.lastRun) || !s.lastRun.After(h.lastFired(e)))
	e.definition, e.begun, e.planning = s, true, false
	if s.kind == kindOff {
		return
	}
	o := origin{h.trustedLastRun(e, now), h.lastFired(e), e.hold(now), e.settled, oldNews}
	l := h.timeline(e, now)
	defer h.dispatch()
	h.reschedule(e, &l, func() { l.begin(o) })
}

func (h *shard) resume(e *entry) {
	if e.planning || e.delayed() || e.slot.IsZero() {
		return // it is going to be queued, or has nothing to wait for
	}
	l := h.timeline(e, h.clock.read())
	hasFired, hold := e.hasFired, e.hold(l.at)
	defer h.dispatch()
	h.reschedule(e, &l, func() { l.resume(hasFired, hold) })
}

// reschedule calls decide, a method of l, without the lock, and applies it.
func (h *shard) reschedule(e *entry, l *timeline, decide func()) {
	e.planning = true
	h.call(func() error {
		decide()
		return l.err
	}, func(err error) {
		// It may have been overtaken while the lock was free.
		if e.definition == l.definition && !e.removed && !h.closed {
			h.apply(e, l, err)
		}
	})
}

// apply starts the run that l chose, if any, and queues e for its next slot.
func (h *shard) apply(e *entry, l *timeline, err error) {
	if !e.paused {
		h.fire(e, l)
	} else if e.trigger().isOnceAt(l.toRun) {
		l.planned = l.toRun // for Resume
	}
	if err != nil {
		h.announce(e.runFor(l.wall(e.slot)), Event{Outcome: Failed, Err: err})
	}
	h.enqueue(e, l)
	e.planning, e.settled = false, true
}

// fire acts on the slots that l found to be due.
func (h *shard) fire(e *entry, l *timeline) {
	if !l.missed.IsZero() {
		h.announce(e.runFor(l.wall(l.missed)), Event{Outcome: Missed, Err: errOverdue})
	}
	if l.toRun.IsZero() || e.delayed() {
		return
	}
	x, overlap := e.runFor(l.wall(l.toRun)), e.overlap
	// A Once has no later chance, and a new job is not to blame for the run of a
	// removed one. Both wait where others are skipped.
	if overlap == Skip && e.active > 0 && (e.succeeds() || e.trigger().isOnceAt(x.scheduled)) {
		overlap = Queue
	}
	h.setFired(e, x.scheduled)
	h.admit(x, overlap)
}

// enqueue makes e wait for the slot that l planned.
func (h *shard) enqueue(e *entry, l *timeline) {
	hadEnded := e.settled && e.slot.IsZero()
	e.slot = l.planned
	if !e.slot.IsZero() && e.slot.Unix()-l.now.Unix() <= 60 {
		e.label = h.labelled(e)
	} else {
		e.label = nil
	}
	switch {
	case !l.planned.IsZero():
		if !e.paused && !e.delayed() {
			h.queues[e.clock].push(e, h.sinceEpoch(e.clock, l.due))
		}
	case hadEnded, e.hasFired && e.trigger().IsOnce(): // no news
	default:
		h.logLater(slog.LevelInfo, "job has no more fire times", slog.String("job", e.name))
	}
}

// keepForResume takes back the firing of x, which a pause has kept from running,
// if it is that of a Once.
func (h *shard) keepForResume(x *run) {
	if e := x.entry; !x.orphaned() && e.trigger().isOnceAt(x.scheduled) {
		e.slot = earlier(e.slot, x.scheduled)
		h.setFired(e, e.slot.Add(-1))
	}
}

// dequeue stops e from waiting for a slot.
func (h *shard) dequeue(e *entry) {
	if e.queued && e.begun {
		h.queues[e.clock].remove(e)
	}
}

// unlink stops e from waiting for a slot or for Start.
func (h *shard) unlink(e *entry) {
	if h.dequeue(e); e.queued {
		h.unplanned.remove(e)
	}
}

// restartDelay plans the next slot of a fixed delay whose run has just ended.
func (h *shard) restartDelay(e *entry) {
	if e.slot.IsZero() || e.planning || e.queued || h.closed { // if queued, the run was a removed job's
		return
	}
	l := h.timeline(e, h.clock.read())
	// An extra run must not bring forward a first slot that is further off.
	l.wait(l.bound(later(e.slot, l.now.Add(e.period))), l.now)
	h.enqueue(e, &l)
}
