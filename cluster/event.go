package cluster

import (
	"errors"
	"log/slog"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/guard"
)

// An Event says what became of a schedule's fire time, or of a series of them
// that got no job. The replica that dealt with it tells it, after the commit.
// [Scheduler.RunNow] and [Scheduler.Backfill] tell only their callers.
type Event struct {
	Name      string // the schedule's; empty for an outage of the database
	Outcome   Outcome
	Scheduled time.Time     // the fire time, or the first of the series; zero if a failure has none
	Count     int64         // how many fire times; 0 for Failed, which settles none
	Lateness  time.Duration // from Scheduled until it was dealt with, by the database's clock
	JobID     int64         // the new job if Enqueued, and the unfinished one if Skipped
	Err       error         // the error or the reason; nil only for Enqueued
}

// An Outcome says what became of a fire time. It is empty if there has been none.
type Outcome string

// The outcomes. Their values are stored.
const (
	Enqueued Outcome = "enqueued" // it got a job
	Skipped  Outcome = "skipped"  // it got none, as the schedule's last job was unfinished
	Missed   Outcome = "missed"   // it got none, as it was too late or its schedule changed first
	Failed   Outcome = "failed"   // an attempt failed or was slow, and the fire time is still owed
)

// String returns o as a string.
func (o Outcome) String() string { return string(o) }

// errExpired is wrapped by the reason for a miss that OnError is told of.
var errExpired = errors.New("older than the Window")

// A report is an Event that is yet to be told.
type report struct {
	Event
	repeat bool // the schedule's previous outcome was the same, so only OnEvent is told
}

const (
	// handlerWait is how long a slow handler can hold up the next batch.
	handlerWait = 50 * time.Millisecond

	// maxTelling is how many batches' reports may wait for handlers that hang.
	maxTelling = 100
)

// tell hands reports to the program's handlers, on a goroutine of their own.
func (s *Scheduler) tell(reports ...report) {
	if len(reports) == 0 {
		return
	}
	telling := s.telling.Add(1)
	if telling > maxTelling {
		s.telling.Add(-1)
		untold := s.untold.Add(int64(len(reports)))
		if untold == int64(len(reports)) { // these are the first
			go slog.Error("cluster: OnEvent or OnError does not keep up, so events are being dropped")
		}
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, r := range reports {
			s.deliver(r)
		}
		others := s.telling.Add(-1)
		if others > 0 {
			return
		}
		untold := s.untold.Swap(0)
		if untold > 0 {
			slog.Error("cluster: OnEvent and OnError have caught up", "dropped", untold)
		}
	}()
	select {
	case <-done:
	case <-time.After(handlerWait):
	}
}

// awaitHandlers lets the last events be told before the program exits, unless a
// handler hangs.
func (s *Scheduler) awaitHandlers() {
	for deadline := time.Now().Add(5 * time.Second); s.telling.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(handlerWait)
	}
}

func (s *Scheduler) deliver(r report) {
	call := func(handler func()) {
		if err := guard.Recover(func() error { handler(); return nil }); err != nil {
			slog.Error("cluster: a handler failed", "job", r.Name, "outcome", r.Outcome, "error", r.Err, "failure", err)
		}
	}
	switch {
	case r.repeat || r.Outcome == Enqueued:
	case s.onError != nil && (r.Outcome == Failed || errors.Is(r.Err, errExpired)):
		call(func() { s.onError(r.Name, r.Err) })
	case r.Outcome == Failed:
		slog.Error("cluster: enqueuing failed", "job", r.Name, "error", r.Err)
	case s.onEvent == nil:
		slog.Warn("cluster: fire time "+r.Outcome.String(), "job", r.Name, "scheduled", r.Scheduled, "count", r.Count, "error", r.Err)
	}
	if s.onEvent != nil {
		call(func() { s.onEvent(r.Event) })
	}
}
