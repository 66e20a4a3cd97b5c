package runner

import (
	"context"
	"time"
)

// An entry is all that the Runner knows of a named job. It outlives a Replace.
type entry struct {
	job *job
	ctx context.Context // the Runner's, with the job's pprof label
	position
	next time.Time // the fire time that was last planned, on the job's clock; zero if none
	links

	state      state
	series     Outcome // of the latest event
	isHeir     bool    // it took the name of a removed job that had runs left, and has yet to fire
	changes    uint32  // of state, by which a planner sees that it has been overtaken
	generation uint32  // how many jobs have been removed from this entry
	active     int32   // runs that Overlap has let in: waiting for a place, or with one
	running    int32   // of those, the ones with a place
	orphans    int32   // of those with none, the ones of removed jobs, to be skipped in their turn

	ran  int64 // runs that went well
	last Event // the latest that is Ran or Failed

	ledger *ledger // nil unless the Runner is from Open
	*rare
}

// A state says what an entry is waiting for before it fires again. Its runs go
// on whatever the state.
type state uint8

const (
	unplanned state = iota // for Start, or to be planned
	planning               // for the user's Schedule or Exclude to return
	queued                 // for its next fire time
	delayed                // for its runs to end, as the trigger is a fixed delay
	paused                 // for Resume
	ended                  // for nothing: it has no fire time left
	removed                // for its runs to end, which a new job of its name must not overlap
)

// setState ends whatever e was waiting for.
func (e *entry) setState(s state) {
	if e.state == queued {
		e.dequeue()
	}
	e.state = s
	e.changes++
}

// rare is what few jobs ever need. The others share nothingRare, so write to it
// only through ownRare.
type rare struct {
	backlog   fifo[*run] // runs that wait for an earlier one
	notBefore time.Time  // the end of InitialDelay, on the monotonic clock, until the job fires

	counts     [Missed + 1]int64 // by Outcome, except Ran
	excluded   int64
	reporting  int // announced events that a handler or the logger still holds
	unreported int // those that came while it held maxReporting

	askedAbout, answer time.Time // a fire time, and the first from there that Exclude accepted
}

var nothingRare rare

func (e *entry) ownRare() *rare {
	if e.rare == &nothingRare {
		e.rare = new(rare)
	}
	return e.rare
}

// reuse gives a removed entry to a new job, which keeps nothing but the runs that are left.
func (e *entry) reuse(j *job) {
	*e = entry{
		job: j, ctx: e.ctx, rare: &nothingRare, isHeir: true, changes: e.changes,
		generation: e.generation, active: e.active, running: e.running, orphans: e.orphans,
	}
}

// waiting returns the number of the job's runs that are accepted and have no place yet.
func (e *entry) waiting() int { return int(e.active-e.running-e.orphans) + len(e.backlog) }

// record counts ev, and keeps it if it is a run or a fault.
func (e *entry) record(ev *Event) {
	if ev.Outcome == Ran {
		e.ran++
	} else {
		e.ownRare().counts[ev.Outcome]++
	}
	e.series = ev.Outcome
	if ev.Outcome == Ran || ev.Outcome == Failed {
		e.last = *ev
	}
}
