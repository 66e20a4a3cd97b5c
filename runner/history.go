package runner

import "time"

// A history is a job's counts and last event.
type history struct {
	ran              int64
	scheduled, start time.Time
	duration         time.Duration
	*trouble         // nil as long as every run has gone well, which keeps a job small
}

// trouble is what only a job that has failed or fallen behind needs.
type trouble struct {
	counts    [Missed + 1]int64 // by Outcome, except Ran
	outcome   Outcome
	err       error
	backlog   fifo[run] // runs that wait, under Queue, for an earlier one
	reporting int       // announced events that a handler or the logger still holds
}

func (t *history) troubled() *trouble {
	if t.trouble == nil {
		t.trouble = &trouble{outcome: t.lastOutcome()}
	}
	return t.trouble
}

func (t *history) add(ev *Event) {
	t.scheduled, t.start, t.duration = ev.Scheduled, ev.Start, ev.Duration
	if ev.Outcome == Ran {
		t.ran++
	} else {
		t.troubled().counts[ev.Outcome]++
	}
	if t.trouble != nil {
		t.outcome, t.err = ev.Outcome, ev.Err
	}
}

func (t *history) lastOutcome() Outcome {
	switch {
	case t.trouble != nil:
		return t.outcome
	case t.ran > 0:
		return Ran
	}
	return 0
}

// fill sets the counts and last event of s.
func (t *history) fill(s *Status) {
	s.Ran = t.ran
	if o := t.lastOutcome(); o != 0 {
		s.Last = Event{s.Name, o, t.scheduled, t.start, t.duration, nil}
	}
	if t.trouble != nil {
		s.Failed, s.Skipped, s.Missed, s.Last.Err = t.counts[Failed], t.counts[Skipped], t.counts[Missed], t.err
	}
}
