package httpsched

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

const (
	// maxStuck bounds the handlers of one schedule that have outlasted their
	// timeout and still not returned. Go cannot end them, and each holds a goroutine.
	maxStuck = 10

	// lookahead is how many runs beyond MaxJobs may store their intent, so that a
	// crowd needs few syncs. A power cut loses the runs that have one, so a run that
	// has no place within patience takes its intent back.
	lookahead = 512
	patience  = 100 * time.Millisecond

	// retryPause is the wait between tries of a run that the disk will not record.
	retryPause = 2 * time.Second
)

var (
	tooManyStuck = &replay.Failure{
		Code:   http.StatusServiceUnavailable,
		Reason: fmt.Sprintf("not run, because %d earlier runs timed out and their handlers have not returned", maxStuck),
	}
	interrupted = &replay.Failure{
		Code: http.StatusServiceUnavailable, Unknown: true,
		Reason: "the outcome is not known: the process ended before it was recorded",
	}
)

// A dueRun is a run of a schedule, from its fire time until its outcome is recorded.
type dueRun struct {
	*entry
	wanted   context.Context // ends when it may no longer be sent
	fireTime time.Time
	series   string
	missed   int64 // the fire times before this one that will get no run
	job      *job  // nil unless the schedule starts jobs
	detached bool  // the next run need not wait for its end
	ticket   *ticket

	begun  progress // what the schedule's progress becomes when the request is sent
	intent []byte   // that, as it is stored
	sent   bool
	err    error // why the disk would not record it
}

func (e *entry) origin() string { return "schedule/" + e.id }

// inForce reports whether the schedule has neither been deleted nor started afresh
// since d began. It expects d.mu to be held.
func (d *dueRun) inForce() bool { return !d.gone && d.Series == d.series }

// run is what the runner calls for a fire time.
//
// The run is written down twice before it is sent. First comes an intent, which is
// synced, so that a power cut cannot repeat the run. The commit follows at the last
// moment, so that after a stop or a kill a run that was not sent is made up.
func (s *scheduler) run(wanted context.Context, e *entry, fireTime time.Time) {
	d := s.newRun(wanted, e, fireTime)
	switch {
	case d == nil:
	case !s.awaitPlace(d):
		s.record(d, nil)
	case d.detached:
		settled := make(chan struct{})
		settle := sync.OnceFunc(func() { close(settled) })
		s.jobs.going.Go(func() {
			defer settle()
			s.record(d, s.send(d, settle))
		})
		<-settled
	default:
		s.record(d, s.send(d, func() {}))
	}
}

// newRun returns the run for a fire time, or nil if there is to be none.
func (s *scheduler) newRun(wanted context.Context, e *entry, fireTime time.Time) *dueRun {
	e.mu.Lock()
	defer e.mu.Unlock()
	if wanted.Err() != nil {
		return nil
	}
	if e.unstored {
		e.countSkips() // so that only later ones count
	}
	d := &dueRun{entry: e, wanted: wanted, fireTime: fireTime, series: e.Series, missed: e.missedBefore(fireTime, s.location)}
	if e.startsJobs() {
		d.job = &job{id: newID(), schedule: e.id}
		d.detached = e.Trigger.Delay() == 0 // a delay counts from the job's end
	}
	e.waiting = true
	return d
}

// awaitPlace reports whether d has got a place, and has its intent on the disk.
func (s *scheduler) awaitPlace(d *dueRun) bool {
	group := ""
	if d.detached {
		group = d.id + d.series
	}
	var held bool
	d.ticket, held = s.places.lineUp(group)
	if held {
		slog.Warn("httpsched: too many jobs overlap earlier ones, so a run waits", "replay", d.origin(), "limit", s.places.maxOverlaps())
	}
	if !s.intend(d) {
		return false
	}
	if s.places.take(d.wanted, d.ticket, patience) {
		return true
	}
	s.takeBack(d)
	select {
	case <-d.ticket.turn:
	case <-d.wanted.Done():
	}
	return s.intend(d) && s.places.take(d.wanted, d.ticket, 0)
}

// intend reports whether d is still wanted, and the disk has its intent.
func (s *scheduler) intend(d *dueRun) bool {
	d.mu.Lock()
	if d.wanted.Err() != nil {
		d.mu.Unlock()
		return false
	}
	d.begun = progress{Series: d.series, Through: later(time.Now(), d.fireTime), Run: replay.Begin(), Skipped: d.Skipped, Missed: d.Missed + d.missed}
	if d.job != nil {
		d.job.run, d.begun.Job = d.begun.Run, d.job.id
	}
	d.intended = true
	d.intent, d.err = s.disk.Intend(d.id, &d.begun)
	d.mu.Unlock()
	if d.err == nil {
		d.err = s.disk.Sync()
	}
	return d.err == nil && d.wanted.Err() == nil
}

// takeBack cancels the intent of d.
func (s *scheduler) takeBack(d *dueRun) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.inForce() {
		d.intended = false
		s.note(d.entry)
	}
}

// send makes the request of d, and calls onSent as it goes in. It returns the
// outcome, or nil if there was no run.
func (s *scheduler) send(d *dueRun, onSent func()) *replay.Run {
	d.mu.Lock()
	call := replay.Call{Origin: d.origin(), Request: d.Request, Stuck: d.stuck} // as it was put last
	d.mu.Unlock()
	call.Enter = func() bool {
		if s.commit(d) {
			onSent()
		}
		return d.sent
	}
	switch {
	case call.Stuck.Load() >= maxStuck:
		d.job, d.begun.Job = nil, ""
		return replay.Begin().End(nil, tooManyStuck)
	case d.job != nil:
		// Not through App, which need not mount the Service, and where a replay that
		// came back to it would be refused.
		d.job.request, _ = asJob(call.Request)
		s.jobs.add(d.job)
		return s.jobs.send(d.job, call, func() {})
	}
	return s.app.Send(call)
}

// commit reports whether d is to be sent, and if so records that it has been.
func (s *scheduler) commit(d *dueRun) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted.Err() != nil {
		return false
	}
	d.err = s.disk.Commit(d.id, d.intent)
	if d.err != nil {
		return false
	}
	s.advance(d)
	d.sent = true
	d.going++
	return true
}

// advance makes d the latest run of its entry, which is locked.
func (s *scheduler) advance(d *dueRun) {
	d.begun.Skipped = d.Skipped
	s.jobs.setLatest(d.id, d.job)
	d.progress, d.waiting, d.intended, d.unstored = d.begun, false, false, false
}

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

func later(a, b time.Time) time.Time {
	if b.After(a) {
		a = b
	}
	return a.UTC()
}

// missedBefore returns how many fire times have passed without a run before this one,
// while the Service was down or its disk was failing. It expects e.mu to be held.
func (e *entry) missedBefore(fireTime time.Time, loc *time.Location) int64 {
	status, _ := e.runner.Status(e.id)
	if status.Missed == e.gaps && !e.unstored || e.Trigger.Delay() > 0 {
		return 0
	}
	e.gaps = status.Missed
	return max(e.Trigger.Count(e.Through.In(loc), fireTime)-1, 0)
}
