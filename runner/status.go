package runner

import (
	"maps"
	"slices"
	"time"
)

// A Status is a snapshot of one job.
type Status struct {
	Name  string
	State State

	// Next is the next fire time, without jitter. It is zero if none is
	// planned: before Start, after a stop, if the job is paused, off or ended,
	// while a fixed delay waits for a run to end, and if Exclude rejects the
	// next 10,000.
	Next time.Time

	// Last is the latest event. Its Outcome is zero if there has been none.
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
	if e == nil {
		return Status{}, false
	}
	return h.status(e), true
}

// Jobs returns a snapshot of each job, sorted by name.
func (r *Runner) Jobs() []Status {
	var names []string
	for i := range r.shards {
		h := &r.shards[i]
		h.mu.Lock()
		names = slices.AppendSeq(slices.Grow(names, len(h.jobs)), maps.Keys(h.jobs))
		h.mu.Unlock()
	}
	slices.Sort(names)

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
	s := Status{Name: e.name, Running: int(e.running), Queued: e.waiting()}
	e.history.fill(&s)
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
	s.Next = l.wall(l.slot)
	if l.exclude != nil {
		h.call(func() error {
			s.Next = l.wall(l.included(l.slot))
			return nil
		}, func(error) {}) // a fault is reported when the slot fires
	}
	return s
}
