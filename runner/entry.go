package runner

import (
	"context"
	"time"
)

// An entry is the state of a named job. It outlives a Replace, and stays after
// a Remove for as long as it has runs, so that a new job cannot overlap them.
type entry struct {
	*definition
	*rare
	slot  time.Time     // the next fire time, on the job's clock; zero if none
	fired time.Duration // the last wall time fired for, since the epoch, if hasFired
	links

	// label is held if the slot was within a minute when it was planned. Making it
	// is a third of a quick run's cost, and holding it a quarter of a job's memory.
	label context.Context

	ran int64 // runs that went well

	// The last run. With start as a Time, an entry would be in the next size class.
	scheduled time.Time
	start     int64 // Unix nanoseconds, or 0 if the job's function was not called
	duration  time.Duration

	active  int32  // runs past the overlap rule: waiting, ready or going
	running int32  // of those, the ones that are ready or going
	life    uint32 // how many removed jobs have had this entry

	begun    bool // the first slot has been asked for
	settled  bool // and, for this trigger, found
	planning bool // a timeline is at work, without the lock
	hasFired bool
	paused   bool
	removed  bool
}

// rare is the state that few jobs ever need. The others share nothingRare, which
// saves them a third of their memory, so write only through ownRare.
type rare struct {
	counts    [Missed + 1]int64 // by Outcome, except Ran
	err       error             // of the last run
	series    Outcome           // of the last event
	reporting int               // announced events that a handler or the logger still holds
	backlog   fifo[*run]        // runs that wait for an earlier one

	heldUntil time.Time // the end of InitialDelay, on the monotonic clock
	spent     time.Time // where the wall clock had got to when it was set back

	askedAt, upcoming time.Time // a slot, and the first from there that Exclude accepted
}

var nothingRare rare

func (e *entry) ownRare() *rare {
	if e.rare == &nothingRare {
		e.rare = new(rare)
	}
	return e.rare
}

// delayed reports whether e is a fixed delay that waits for a run to end, when
// restartDelay will queue it.
func (e *entry) delayed() bool { return e.kind == kindDelay && e.active > 0 && !e.succeeds() }

// succeeds reports whether e took the name of a removed job while that had
// runs, and has yet to fire.
func (e *entry) succeeds() bool { return e.life > 0 && !e.hasFired }

// hold returns what is left of InitialDelay.
func (e *entry) hold(now reading) time.Duration { return max(e.heldUntil.Sub(now.mono), 0) }

// waiting returns the number of runs that are accepted and not yet ready.
func (e *entry) waiting() int { return int(e.active-e.running) + e.backlog.len() }

// record counts ev, and keeps it if it is a run or a fault.
func (e *entry) record(ev *Event) {
	if ev.Outcome == Ran {
		e.ran++
	} else {
		e.ownRare().counts[ev.Outcome]++
	}
	if e.rare != &nothingRare {
		e.series = ev.Outcome
	}
	if ev.Outcome == Ran || ev.Outcome == Failed {
		e.scheduled, e.start, e.duration = ev.Scheduled, 0, ev.Duration
		if !ev.Start.IsZero() {
			e.start = ev.Start.UnixNano()
		}
		if e.rare != &nothingRare {
			e.err = ev.Err
		}
	}
}

// last returns the last event that record kept.
func (e *entry) last() Event {
	var start time.Time
	if e.start != 0 {
		start = time.Unix(0, e.start)
	}
	switch {
	case e.err != nil:
		return Event{e.name, Failed, e.scheduled, start, e.duration, e.err}
	case e.ran > 0:
		return Event{e.name, Ran, e.scheduled, start, e.duration, nil}
	}
	return Event{}
}
