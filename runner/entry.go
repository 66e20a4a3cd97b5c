package runner

import (
	"log/slog"
	"time"
)

// An entry is the state of a named job. It outlives a Replace.
type entry struct {
	*definition
	slot    time.Time     // the next fire time, on the job's clock; zero if none
	firedTo time.Duration // the latest wall time fired for, since the epoch
	links
	history history
	active  int32 // runs past the overlap rule: waiting, ready or going
	running int32 // of those, the ones that are ready or going

	begun    bool // the first slot has been asked for
	planning bool // a timeline is at work, without the lock
	hasFired bool
	paused   bool
	removed  bool
}

// delayed reports whether e is a fixed delay that waits for a run to end, when
// restartDelay will queue it.
func (e *entry) delayed() bool { return e.kind == kindDelay && e.active > 0 }

func (h *shard) timeline(e *entry, now reading) timeline {
	return timeline{definition: e.definition, at: now, now: now.on(e.clock()), zone: h.config.Location, slot: e.slot}
}

// begin makes s the job of e, and plans its first slot.
func (h *shard) begin(e *entry, s *definition, now reading) {
	// Only a slot on the wall clock means anything to another trigger. It stays
	// in e, in case a second Replace comes while this one has let go of the lock.
	if s.clock() != wallClock || e.clock() != wallClock {
		e.slot = time.Time{}
	}
	since, fired := s.lastRun, time.Time{}
	if since.IsZero() && s.initialDelay == 0 && !e.paused && reached(e.slot, now.on(wallClock)) {
		since = e.slot.Add(-1) // the old job was due and had not fired yet
	}
	if e.hasFired {
		fired = h.epoch.Round(0).Add(e.firedTo)
	}
	h.unlink(e)
	e.definition, e.begun, e.planning = s, true, false
	if s.kind != kindOff {
		l := h.timeline(e, now)
		defer h.dispatch()
		h.reschedule(e, &l, func() { l.begin(since, fired) })
	}
}

func (h *shard) resume(e *entry) {
	if e.planning || e.delayed() || e.slot.IsZero() {
		return // it is going to be queued, or has nothing to wait for
	}
	l, hasFired := h.timeline(e, h.clock.read()), e.hasFired
	defer h.dispatch()
	h.reschedule(e, &l, func() { l.resume(hasFired) })
}

// reschedule calls decide, a method of l, without the lock. Then it starts the
// run that l chose, if any, and queues e for its next slot.
func (h *shard) reschedule(e *entry, l *timeline, decide func()) {
	e.planning = true
	h.call(func() error {
		decide()
		return l.err
	}, func(err error) {
		if e.definition != l.definition || e.removed || h.closed {
			return // overtaken while the lock was free
		}
		e.planning = false
		if !e.paused {
			h.fire(e, l)
		}
		if err != nil {
			h.announce(e, Event{Outcome: Failed, Scheduled: l.wall(e.slot), Err: err})
		}
		h.enqueue(e, l)
	})
}

// fire acts on the slots that l found to be due.
func (h *shard) fire(e *entry, l *timeline) {
	if !l.missed.IsZero() {
		h.announce(e, Event{Outcome: Missed, Scheduled: l.wall(l.missed), Err: errOverdue})
	}
	if l.toRun.IsZero() || e.delayed() {
		return
	}
	scheduled := l.wall(l.toRun)
	e.firedTo, e.hasFired = scheduled.Round(0).Sub(h.epoch), true
	h.admit(run{entry: e, scheduled: scheduled})
}

// enqueue makes e wait for the slot that l planned.
func (h *shard) enqueue(e *entry, l *timeline) {
	e.slot = l.planned
	switch {
	case l.planned.IsZero():
		name := e.name
		h.chores.push(func() { h.log(slog.LevelInfo, "job has no more fire times", name, nil) })
	case !e.paused && !e.delayed():
		h.queues[e.clock()].push(e, l.due.Sub(h.epoch))
	}
}

// dequeue stops e from waiting for a slot.
func (h *shard) dequeue(e *entry) {
	if e.queued && e.begun {
		h.queues[e.clock()].remove(e)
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
	if e.slot.IsZero() || e.planning || e.removed || h.closed {
		return
	}
	l := h.timeline(e, h.clock.read())
	// An extra run must not bring forward a first slot that is further off.
	l.wait(l.bound(later(e.slot, l.now.Add(e.period))), l.now)
	h.enqueue(e, &l)
}
