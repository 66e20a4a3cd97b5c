package httpsched

import (
	"log/slog"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// retryPause is the wait between tries of a run that the disk will not record.
const retryPause = 2 * time.Second

// record keeps the outcome of d, and gives up its place. If there is no outcome,
// it takes back the intent.
func (s *scheduler) record(d *dueRun, outcome *replay.Run) {
	skipped, newFault := s.conclude(d, outcome)
	// Whoever takes the place writes this outcome with its own commit, so a kill
	// leaves no more runs in doubt than there are places.
	s.places.leave(d.ticket)
	_ = s.disk.Flush() // the journal keeps trying, and the next run reports the fault
	if newFault {
		slog.Error("httpsched: cannot store a run, so it waits", "id", d.id, "error", d.err)
	}
	if outcome == nil {
		return
	}
	if d.job == nil { // a job logs itself
		outcome.Log(d.origin())
	}
	if d.missed > 0 {
		slog.Warn("httpsched: fire times were missed, and one run stood for them all", "replay", d.origin(), "missed", d.missed)
	}
	if skipped > 0 {
		slog.Warn("httpsched: fire times were skipped while a run was waiting or going", "replay", d.origin(), "skipped", skipped)
	}
}

// conclude is the part of record that changes the entry.
func (s *scheduler) conclude(d *dueRun, outcome *replay.Run) (skipped int64, newFault bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sent {
		d.going--
	}
	if !d.inForce() {
		return 0, false
	}
	switch {
	case outcome == nil:
		d.waiting, d.intended = false, false
		if d.err != nil {
			newFault = !d.unstored
			s.retryLater(d.entry)
		}
	case !d.sent: // it failed before it could be
		s.advance(d)
	}
	if outcome != nil && d.Run == d.begun.Run { // else a later job has begun
		d.Run = outcome
		if !d.detached {
			d.Through = later(outcome.Completed, d.Through) // the fire times that passed meanwhile were skipped
		}
	}
	if outcome != nil {
		skipped = d.countSkips()
	}
	s.note(d.entry)
	return skipped, newFault
}

// note stores the progress of e, which is locked. If a run has stored its intent,
// which this would cancel, it is left to that run.
func (s *scheduler) note(e *entry) {
	if !e.intended {
		_ = s.disk.Set(e.id, &e.progress) // fails only for a year that JSON cannot hold
	}
}

// retryLater has the runner make up a run of e that could not be stored. It expects
// e.mu to be held.
func (s *scheduler) retryLater(e *entry) {
	e.unstored = true
	if e.retry != nil {
		return
	}
	e.retry = time.AfterFunc(retryPause, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.retry = nil
		if e.unstored && !e.gone && !e.waiting {
			_ = s.reinstall(e) // fails only after a stop
		}
	})
}
