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

	// lookahead is how many runs in line may store their intent, so that a
	// crowd needs few syncs. A power cut loses the runs that have one, so a run that
	// has no place within patience takes its intent back.
	lookahead = 512
	patience  = 100 * time.Millisecond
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
	d := &dueRun{entry: e, wanted: wanted, fireTime: fireTime, series: e.Series}
	if e.startsJobs() {
		d.job = &job{id: newID(), schedule: e.id}
		d.detached = e.Trigger.Delay() == 0 // a delay counts from the job's end
	}
	e.waiting = true
	return d
}

func (s *scheduler) lineUp(d *dueRun) {
	group := ""
	if d.detached {
		group = d.id + d.series
	}
	var held bool
	d.ticket, held = s.places.lineUp(group)
	if held {
		slog.Warn("httpsched: too many jobs overlap earlier ones, so a run waits", "replay", d.origin(), "limit", s.places.maxOverlaps())
	}
}

// awaitPlace reports whether d has got a place, and has its intent on the disk.
func (s *scheduler) awaitPlace(d *dueRun) bool {
	s.lineUp(d)
	// A run stores its intent as soon as it is near, so that many share a sync. If it
	// then has no place within patience, it tries again only when one is free for it.
	if !s.places.await(d.wanted, d.ticket, near, 0) || !s.intend(d) {
		return false
	}
	if s.places.await(d.wanted, d.ticket, placed, patience) {
		return true
	}
	s.takeBack(d)
	return s.places.await(d.wanted, d.ticket, offered, 0) && s.intend(d) && s.places.await(d.wanted, d.ticket, placed, 0)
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
