package runner

import (
	"sync/atomic"

	"github.com/cronexpr/cronexpr/runner/internal/queue"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
)

// An entry is all that the Runner knows of a named job. It outlives a Replace.
type entry struct {
	job      *job
	position timing.Position // zero before Start
	item     queue.Item[*entry]
	planned  chan struct{} // while the state is planning; closed when the user's code has returned

	// runs holds the runs that are accepted and not over, in order. The first of
	// them, as many as running says, have a place. The others wait.
	runs    []*run
	running int32

	state   state
	inLine  bool    // it is in Runner.line
	unsaved bool    // it is in file.changed
	series  Outcome // of the latest event

	// These two are used without the lock.
	reporting  atomic.Int32 // announced events that a handler or the logger still holds
	unreported atomic.Int32 // those that came while it held maxReporting

	tally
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
		e.item.Remove()
	}
	e.state, e.planned = s, nil
}

// waiting returns the runs that have no place yet.
func (e *entry) waiting() []*run { return e.runs[e.running:] }

// hasOwnRuns reports whether e has runs, other than those that a removed job left.
func (e *entry) hasOwnRuns() bool { return len(e.runs) > 0 && !e.runs[len(e.runs)-1].orphan }
