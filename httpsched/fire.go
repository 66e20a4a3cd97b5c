package httpsched

import (
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// maxStuck bounds the handlers of one schedule that have outlasted their timeout
// and still not returned. Go cannot end them, and each holds a goroutine.
const maxStuck = 10

var (
	stuck       = &replay.Failure{Code: http.StatusServiceUnavailable, Reason: fmt.Sprintf("not run, because %d earlier runs timed out and their handlers have not returned", maxStuck)}
	interrupted = &replay.Failure{Code: http.StatusServiceUnavailable, Reason: "the process ended before the outcome of the run was recorded"}
)

// fire makes the run of e for the fire time due.
func (s *scheduler) fire(e *entry, due time.Time) {
	if s.claim(e, due) {
		result := s.send(e, "schedule/"+e.ID)
		result.Log("schedule/" + e.ID)
		s.record(e, result)
	}
}

// lockForRun is lock for a run of e. It reports whether e is still in force.
func (s *scheduler) lockForRun(e *entry) (current bool, unlock func()) {
	s.writers <- struct{}{}
	found, unlockID := s.lock(e.ID)
	return found == e, func() {
		unlockID()
		<-s.writers
	}
}

// claim stores that the fire time due is dealt with, before the request is sent,
// so that no crash can make it run twice. It reports whether to send it.
func (s *scheduler) claim(e *entry, due time.Time) bool {
	current, unlock := s.lockForRun(e)
	defer unlock()
	if !current || s.open.Err() != nil {
		return false
	}
	claimed := e.schedule
	claimed.Through, claimed.Run = due.UTC(), replay.Begin()
	s.save(&claimed)
	if s.open.Err() != nil { // stopped meanwhile: leave the run to the next process
		s.save(&e.schedule)
		return false
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	e.Through, e.Run = claimed.Through, replay.Begin()
	return true
}

func (s *scheduler) send(e *entry, origin string) *replay.Run {
	// The pool is called directly: App need not mount it, and a replay that came
	// back through ServeHTTP would be refused.
	if q, ok := asJob(e.Request); ok {
		j, err := s.jobs.start(q, e.ID)
		if err != nil {
			return replay.Begin().End(nil, &replay.Failure{Code: errPoolFull.code, Reason: errPoolFull.reason})
		}
		return replay.Begin().End(j.accepted(""), nil)
	}
	if e.handlers.Load() >= maxStuck {
		return replay.Begin().End(nil, stuck)
	}
	e.handlers.Add(1)
	return s.app.Send(origin, e.Request, func() { e.handlers.Add(-1) })
}

// record keeps the result of a run, unless e was replaced or deleted meanwhile.
func (s *scheduler) record(e *entry, result *replay.Run) {
	current, unlock := s.lockForRun(e)
	defer unlock()
	done := e.schedule
	done.Run = result
	// Fire times that passed during the run were skipped, not missed.
	if result.Completed.After(done.Through) {
		done.Through = result.Completed
	}
	if current {
		s.save(&done)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e.Through, e.Run = done.Through, result
}

// save only logs a failure: a full disk must not stop every schedule, the one
// that would clear it included.
func (s *scheduler) save(c *schedule) {
	if err := s.disk.Change(c.ID, c, c); err != nil {
		slog.Error("httpsched: cannot store a run", "id", c.ID, "error", err)
	}
}
