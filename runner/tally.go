package runner

import "time"

// A tally is a job's counts and last event, packed so that an idle job is small.
type tally struct {
	ran              int64
	scheduled, start int64 // Unix nanoseconds; 0 for the zero time
	duration         time.Duration
	*trouble         // nil as long as every run has gone well
}

// trouble is what only a job that has failed or fallen behind needs.
type trouble struct {
	counts  [Missed + 1]int64 // by Outcome, except Ran
	outcome Outcome
	err     error
	backlog fifo[run] // runs that wait, under Queue, for an earlier one

	reporting int // announced events that a handler or the logger still holds
}

func (t *tally) troubled() *trouble {
	if t.trouble == nil {
		t.trouble = &trouble{outcome: t.lastOutcome()}
	}
	return t.trouble
}

func (t *tally) add(ev *Event) {
	t.scheduled, t.start, t.duration = packTime(ev.Scheduled), packTime(ev.Start), ev.Duration
	if ev.Outcome == Ran {
		t.ran++
	} else {
		t.troubled().counts[ev.Outcome]++
	}
	if t.trouble != nil {
		t.outcome, t.err = ev.Outcome, ev.Err
	}
}

func (t *tally) lastOutcome() Outcome {
	switch {
	case t.trouble != nil:
		return t.outcome
	case t.ran > 0:
		return Ran
	}
	return 0
}

// fill sets the counts and last event of s.
func (t *tally) fill(s *Status) {
	s.Ran = t.ran
	if o := t.lastOutcome(); o != 0 {
		s.Last = Event{s.Name, o, unpackTime(t.scheduled), unpackTime(t.start), t.duration, nil}
	}
	if t.trouble != nil {
		s.Failed, s.Skipped, s.Missed, s.Last.Err = t.counts[Failed], t.counts[Skipped], t.counts[Missed], t.err
	}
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
