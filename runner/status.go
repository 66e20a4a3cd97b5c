package runner

import "time"

// A Status is a snapshot of one job.
type Status struct {
	Name  string
	State State

	// Next is the next fire time, without jitter. It is zero if none is
	// planned: before Start, after a stop, if the job is paused, off or ended,
	// while a fixed delay waits for a run to end, and if Exclude rejects the
	// next 10,000.
	Next time.Time

	// Last is the latest event that is [Ran] or [Failed], whatever was skipped
	// since. Its Outcome is zero if there has been none.
	Last Event

	Running int // runs going now
	Queued  int // runs waiting, under Queue or for Config.MaxConcurrent

	Ran, Failed, Skipped, Missed int64 // events so far, by Outcome
}

// A State says what a job is doing. Where several apply, it is the last listed.
type State uint8

const (
	Idle     State = iota // waiting for a fire time, for its turn or for Start
	Ended                 // out of fire times, or the Runner has stopped
	Disabled              // the trigger is Off
	Running
	Paused
)

// String returns the state's name in lower case.
func (s State) String() string { return nameOf(s, "idle", "ended", "disabled", "running", "paused") }

// Status returns a snapshot of the named job, and whether there is one.
func (r *Runner) Status(name string) (Status, bool) {
	h := r.lock(name)
	defer h.mu.Unlock()
	e := h.jobs[name]
	if e == nil || e.removed {
		return Status{}, false
	}
	return h.status(e), true
}

// Jobs returns a snapshot of each job, sorted by name.
func (r *Runner) Jobs() []Status {
	names := r.names(func(*entry) bool { return true })

	// A long list must not hold up jobs, so a lock is taken for each in turn.
	list := make([]Status, 0, len(names))
	for _, name := range names {
		if s, ok := r.Status(name); ok {
			list = append(list, s)
		}
	}
	return list
}

func (h *shard) status(e *entry) Status {
	s := Status{
		Name: e.name, Last: e.last(), Running: int(e.running), Queued: e.waiting(),
		Ran: e.ran, Failed: e.counts[Failed], Skipped: e.counts[Skipped], Missed: e.counts[Missed],
	}
	switch {
	case e.paused:
		s.State = Paused
	case e.running > 0:
		s.State = Running
	case e.kind == kindOff:
		s.State = Disabled
	case h.closed, e.begun && !e.planning && e.slot.IsZero():
		s.State = Ended
	}
	if h.closed || e.paused || e.delayed() {
		return s
	}
	l := h.timeline(e, h.clock.read())
	s.Next = l.wall(h.upcoming(e, &l))
	return s
}

// upcoming returns the next slot of e that Exclude accepts.
//
// Exclude may itself ask for a Status, which must not go on for ever. So while
// one call is asking, the others ask only about a slot that nobody has yet.
func (h *shard) upcoming(e *entry, l *timeline) time.Time {
	if l.exclude == nil {
		return l.slot
	}
	nested := h.asking.Add(1) > 1
	defer h.asking.Add(-1)
	state := e.ownRare()
	if state.askedAt.Equal(l.slot) && nested {
		return state.upcoming
	}
	if !state.askedAt.Equal(l.slot) {
		state.askedAt, state.upcoming = l.slot, l.slot
	}
	slot := l.slot
	h.call(func() error {
		slot = l.included(slot)
		return nil
	}, func(error) {}) // a fault is reported when the slot fires
	state.askedAt, state.upcoming = l.slot, slot
	return slot
}
