package runner

import "time"

// A tally is what Status tells of a job, beside its state.
type tally struct {
	ran int64

	// These are of the last event that is Ran or Failed.
	scheduled, start time.Time
	duration         time.Duration

	rare *rare // nil until it is needed
}

// rare is the part of a tally that most jobs never need, and so take no memory for.
type rare struct {
	failed, skipped, missed, excluded int64

	err      error     // of the last event that is Ran or Failed
	included time.Time // the next fire time that Exclude accepted, when Status last asked
}

// needRare returns t.rare, which it makes if need be.
func (t *tally) needRare() *rare {
	if t.rare == nil {
		t.rare = new(rare)
	}
	return t.rare
}

// count adds an event of x to the tally of its job, unless that has been removed.
func (x *run) count(ev *Event) {
	e := x.entry
	e.series = ev.Outcome
	switch {
	case x.orphan:
	case ev.Outcome == Ran:
		e.ran++
		e.keepLast(ev)
	case ev.Outcome == Failed:
		e.needRare().failed++
		e.keepLast(ev)
	case ev.Outcome == Skipped:
		e.needRare().skipped++
	case ev.Outcome == Missed:
		e.needRare().missed++
	}
}

func (t *tally) keepLast(ev *Event) {
	t.scheduled, t.start, t.duration = ev.Scheduled, ev.Start, ev.Duration
	if t.rare != nil {
		t.rare.err = ev.Err
	}
}

// tell fills in the counts and the last event of s.
func (t *tally) tell(s *Status) {
	last := Event{Job: s.Name, Outcome: Ran, Scheduled: t.scheduled, Start: t.start, Duration: t.duration}
	s.Ran = t.ran
	if r := t.rare; r != nil {
		s.Failed, s.Skipped, s.Missed, s.Excluded, last.Err = r.failed, r.skipped, r.missed, r.excluded, r.err
	}
	if last.Err != nil {
		last.Outcome = Failed
	}
	if s.Ran+s.Failed > 0 {
		s.Last = last
	}
}
