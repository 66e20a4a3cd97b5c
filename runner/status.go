package runner

import "time"

// A Status is a snapshot of one job. As JSON, its trigger, state and error are text.
type Status struct {
	Name    string
	Trigger Trigger
	State   State

	// Next is the next fire time, without jitter. It is zero if none is
	// planned: before Start, after a stop, if the job is paused, off or ended,
	// while a fixed delay waits for a run to end, and if Exclude rejects the
	// next 10,000.
	Next time.Time `json:",omitzero"`

	// Last is the latest event that is [Ran] or [Failed], whatever was skipped
	// since. Its Outcome is zero if there has been none.
	Last Event `json:",omitzero"`

	Running int // runs going now
	Queued  int // runs waiting, under Queue or for Config.MaxConcurrent

	Ran, Failed, Skipped, Missed int64 // events so far, by Outcome

	Excluded int64 // times that the job was due, and Exclude left it nothing to run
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

// Status returns a snapshot of the named job, and whether there is one.
func (r *Runner) Status(name string) (Status, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.jobs[name]
	if e == nil || e.state == removed {
		return Status{}, false
	}
	s := Status{Name: name, Trigger: e.job.trigger(), Running: int(e.running), Queued: len(e.waiting())}
	e.tell(&s)
	switch {
	case e.state == paused:
		s.State = Paused
	case e.running > 0:
		s.State = Running
	case s.Trigger.IsOff():
		s.State = Disabled
	case r.closed, e.state == ended:
		s.State = Ended
	}
	switch {
	case r.closed || e.state != queued && e.state != planning:
	case e.job.rules.Exclude == nil:
		s.Next = e.position.Next(r.now())
	default:
		s.Next = r.upcoming(e)
	}
	return s, true
}

// Jobs returns a snapshot of each job, sorted by name.
func (r *Runner) Jobs() []Status {
	names := r.names(func(*entry) bool { return true })

	// A long list must not hold up jobs, so the lock is taken for each in turn.
	list := make([]Status, 0, len(names))
	for _, name := range names {
		if s, ok := r.Status(name); ok {
			list = append(list, s)
		}
	}
	return list
}

// upcoming returns the next fire time of e that Exclude accepts. It lets go of the
// lock while it asks.
//
// Exclude may itself ask for a Status, which must not go on for ever. So while
// one call is in an Exclude, others take the job's last answer if it has one.
func (r *Runner) upcoming(e *entry) time.Time {
	now, asked := r.now(), e.position
	answer := asked.Next(now) // stands if Exclude panics, which is reported when the job fires
	last := &e.needRare().included
	if last.IsZero() {
		*last = answer
	} else if r.asking > 0 {
		return *last
	}
	p := asked.Planner(now)
	r.asking++
	r.mu.Unlock()
	guard(func() error { answer = p.Upcoming(); return nil }, func(error) {
		r.mu.Lock()
		r.asking--
	})
	if e.position == asked {
		*last = answer
	}
	return answer
}
