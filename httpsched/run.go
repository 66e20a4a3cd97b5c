package httpsched

import (
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

const (
	// maxStuck bounds the handlers of one schedule that have outlasted their
	// timeout and still not returned. Go cannot end them, and each holds a goroutine.
	maxStuck = 10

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
	begun  progress // what the schedule's progress becomes when the request is sent
	intent []byte   // that, as it is stored
	missed int64    // the fire times before this one that will get no run
	call   replay.Call
	job    *job // nil unless the schedule starts jobs
	sent   bool
	err    error // why the disk would not record it
}

func (e *entry) origin() string { return "schedule/" + e.id }

// inForce reports whether the schedule has neither been deleted nor started afresh
// since d began. It expects d.mu to be held.
func (d *dueRun) inForce() bool { return !d.gone && d.Series == d.begun.Series }

// run is what the runner calls for a fire time, once the run has a place.
//
// The run is written down twice before it is sent. First comes an intent, which is
// synced, so that a power cut cannot repeat the run. The commit follows at the last
// moment, so that after a stop or a kill a run that was not sent is made up.
func (s *scheduler) run(e *entry, install int, fireTime time.Time) {
	d := s.intend(e, install, fireTime)
	if d == nil {
		return
	}
	if d.err == nil {
		d.err = s.disk.Sync()
	}
	var outcome *replay.Run
	switch {
	case d.err != nil:
	case d.call.Stuck.Load() >= maxStuck:
		d.job, d.begun.Job = nil, ""
		outcome = replay.Begin().End(nil, tooManyStuck)
	case d.job != nil:
		// Not through App, which need not mount the Service, and where a replay that
		// came back to it would be refused.
		s.jobs.add(d.job)
		outcome = s.jobs.send(d.job, d.call)
	default:
		outcome = s.app.Send(d.call)
	}
	s.record(d, outcome)
}

// intend stores the intent of a run and returns it, or nil if there is to be none.
func (s *scheduler) intend(e *entry, install int, fireTime time.Time) *dueRun {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.isInstalledAs(install) || s.stopping.Load() {
		return nil
	}
	// The runner keeps all the waiting runs of a schedule that may overlap. Those
	// whose fire time came while an earlier one was waiting are skipped here.
	now := time.Now()
	if e.starting || e.cameBeforeLatestRun(fireTime, now) {
		e.ownSkips++
		return nil
	}
	if e.unstored {
		e.countSkips() // so that only later ones count
	}
	d := &dueRun{entry: e, missed: e.missedBefore(fireTime, s.location)}
	d.begun = progress{Series: e.Series, Through: later(now, fireTime), Run: replay.Begin(), Skipped: e.Skipped, Missed: e.Missed + d.missed}
	d.call = replay.Call{Origin: e.origin(), Request: e.Request, Stuck: e.stuck, Enter: func() bool { return s.commit(d) }}
	if target, isJob := asJob(e.Request); isJob {
		d.job = &job{id: newID(), schedule: e.id, request: target, run: d.begun.Run}
		d.begun.Job = d.job.id
	}
	e.starting = true
	d.intent, d.err = s.disk.Intend(e.id, &d.begun)
	return d
}

// cameBeforeLatestRun reports whether the latest run started at or after a fire time.
// That is not so if the clock has been set back since. It expects e.mu to be held.
func (e *entry) cameBeforeLatestRun(fireTime, now time.Time) bool {
	return e.Run != nil && !fireTime.After(e.Run.Started) && !fireTime.After(e.Through) && !e.Through.After(now)
}

// commit reports whether d is to be sent, and if so records that it has been.
func (s *scheduler) commit(d *dueRun) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.inForce() || s.stopping.Load() {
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
	d.progress, d.starting, d.unstored = d.begun, false, false
}

// record keeps the outcome of d. If there is none, it takes back the intent.
func (s *scheduler) record(d *dueRun, outcome *replay.Run) {
	skipped, newFault := s.conclude(d, outcome)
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
		d.starting = false
		if d.err != nil {
			newFault = !d.unstored
			s.retryLater(d.entry)
		}
	case !d.sent: // it failed before it could be
		s.advance(d)
	}
	if outcome != nil && d.Run == d.begun.Run { // else a later job has begun
		d.Run = outcome
		if d.job == nil || d.Trigger.Delay() > 0 {
			d.Through = later(outcome.Completed, d.Through) // the fire times that passed meanwhile were skipped
		}
	}
	if outcome != nil {
		skipped = d.countSkips()
	}
	s.note(d.entry)
	return skipped, newFault
}

// note stores the progress of e, which is locked. That would cancel the intent of a
// run that is starting, so then it is left to that run.
func (s *scheduler) note(e *entry) {
	if !e.starting {
		_ = s.disk.Set(e.id, &e.progress) // fails only for a year that JSON cannot hold
	}
}

// retryLater has the runner make up a run of e that could not be stored. The run
// holds no place meanwhile, so callers' jobs go on. It expects e.mu to be held.
func (s *scheduler) retryLater(e *entry) {
	e.unstored = true
	if e.retry != nil {
		return
	}
	e.retry = time.AfterFunc(retryPause, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.retry = nil
		if e.unstored && !e.gone && !e.starting {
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
	status, _ := e.runner.Status(e.name)
	if status.Missed == e.gaps && !e.unstored || e.Trigger.Delay() > 0 {
		return 0
	}
	e.gaps = status.Missed
	return max(e.Trigger.Count(e.Through.In(loc), fireTime)-1, 0)
}
