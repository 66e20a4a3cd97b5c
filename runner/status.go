package runner

import (
	"slices"
	"strings"
	"time"
)

// A Status is a snapshot of one job.
type Status struct {
	Name  string
	State State

	// Next is the next fire time, without jitter. It is zero if none is
	// planned: before Start, after a stop, if the job is paused, off or ended,
	// and while a fixed delay waits for a run to end.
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
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.jobs[name]
	if e == nil {
		return Status{}, false
	}
	return r.status(e, r.clock.read()), true
}

// Jobs returns a snapshot of each job, sorted by name.
func (r *Runner) Jobs() []Status {
	r.mu.Lock()
	entries := make([]*entry, 0, len(r.jobs))
	for _, e := range r.jobs {
		entries = append(entries, e)
	}
	r.mu.Unlock()

	// A long list must not hold up jobs, so the lock is taken for each in turn.
	list := make([]Status, 0, len(entries))
	now := r.clock.read()
	for _, e := range entries {
		r.mu.Lock()
		if !e.removed {
			list = append(list, r.status(e, now))
		}
		r.mu.Unlock()
	}
	slices.SortFunc(list, func(a, b Status) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func (r *Runner) status(e *entry, now reading) Status {
	t := &e.tally
	s := Status{
		Name: e.name, Last: t.last(e.name), Running: int(e.running), Queued: e.queued(),
		Ran: t.counts[Ran-1], Failed: t.counts[Failed-1], Skipped: t.counts[Skipped-1], Missed: t.counts[Missed-1],
	}
	switch {
	case e.paused:
		s.State = Paused
	case e.running > 0:
		s.State = Running
	case e.kind == kindOff:
		s.State = Disabled
	case r.closed, e.begun && !e.planning && e.slot.IsZero():
		s.State = Ended
	}
	if r.closed || e.paused || e.kind == kindDelay && e.active > 0 {
		return s
	}
	l := r.timeline(e, now)
	s.Next = l.wall(l.slot)
	if l.exclude != nil {
		r.call(func() error {
			s.Next = l.wall(l.included(l.slot))
			return nil
		}, func(error) {}) // a fault is reported when the slot fires
	}
	return s
}

// A tally is a job's counts and last event, in half the space of their
// exported form.
type tally struct {
	counts           [Missed]int64
	scheduled, start int64 // Unix nanoseconds; 0 for the zero time
	duration         time.Duration
	err              error
	outcome          Outcome
}

func (t *tally) add(ev *Event) {
	t.counts[ev.Outcome-1]++
	t.scheduled, t.start = packTime(ev.Scheduled), packTime(ev.Start)
	t.duration, t.err, t.outcome = ev.Duration, ev.Err, ev.Outcome
}

func (t *tally) last(job string) Event {
	if t.outcome == 0 {
		return Event{}
	}
	return Event{job, t.outcome, unpackTime(t.scheduled), unpackTime(t.start), t.duration, t.err}
}

func packTime(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

func unpackTime(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.Unix(0, n)
}
