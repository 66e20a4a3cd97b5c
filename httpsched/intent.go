package httpsched

import (
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// A run is written down twice before it is sent. First comes an intent, which is
// synced, so that a power cut cannot repeat the run. The commit follows at the last
// moment, so that after a stop or a kill a run that was not sent is made up.

// intend reports whether d is still wanted, and the disk has its intent.
func (s *scheduler) intend(d *dueRun) bool {
	d.mu.Lock()
	if d.wanted.Err() != nil {
		d.mu.Unlock()
		return false
	}
	d.missed = max(d.missed, d.missedBefore(d.fireTime, s.location))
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

func later(a, b time.Time) time.Time {
	if b.After(a) {
		a = b
	}
	return a.UTC()
}
