package httpsched

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

const (
	// maxStuck bounds the handlers of one schedule that have outlasted their
	// timeout and still not returned. Go cannot end them, and each holds a goroutine.
	maxStuck = 10

	// lookahead is how many runs may store their intent before their turn, so that
	// a crowd needs few syncs. One that has no place within patience takes its
	// intent back.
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

// A firing is a fire time of one series of an entry.
type firing struct {
	*entry
	series string
	wanted context.Context // ends with the series, or when no more runs may start
	own    lane
	due    time.Time
}

func (e *entry) origin() string { return "schedule/" + e.id }

// inForce reports whether the schedule has neither been deleted nor started
// afresh since it fired. It expects f.mu to be held.
func (f firing) inForce() bool { return !f.gone && f.Series == f.series }

// update calls change with the entry locked if f is in force, and reports whether it did.
func (f firing) update(change func()) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.inForce() {
		return false
	}
	change()
	return true
}

// fire makes the run of f when its turn comes.
//
// The run is written down twice. The intent is synced, together with those of
// other runs, and keeps a power cut from repeating it. It is confirmed at the last
// moment, so that after any other end a run that was not sent is made up.
//
// A run that cannot be written down waits, as a restart would repeat it.
func (s *scheduler) fire(f firing) {
	f.update(func() { f.waiting = true })
	for tries := 0; f.wanted.Err() == nil; tries++ {
		in := s.pool.enter(f.wanted, f.own, f.origin())
		if in == nil {
			return
		}
		begun, err := s.awaitTurn(f)
		if begun != nil {
			err = s.send(f, in, begun)
		} else {
			in.leave()
			s.record(f, nil)
		}
		if err == nil {
			return
		}
		if tries == 0 {
			slog.Error("httpsched: cannot store a run, so it waits", "id", f.id, "error", err)
		}
		select {
		case <-time.After(retryPause):
		case <-f.wanted.Done():
		}
	}
}

// awaitTurn returns the progress that f is to make, with the intent stored and a
// place in the pool taken; or nil, with no place.
func (s *scheduler) awaitTurn(f firing) (*progress, error) {
	begun, err := s.intend(f)
	if begun == nil {
		return nil, err
	}
	// In a crowd the intent reaches the disk during the wait for a place. If not,
	// the place is given back, or a stalled disk would fill the pool.
	for s.pool.await(f.wanted, patience) {
		if s.disk.IsSynced(f.id) {
			return begun, nil
		}
		s.pool.leave()
		if err := s.disk.Sync(f.id); err != nil {
			return nil, err
		}
	}
	// A power cut loses every run that is intended, so none stays so for long.
	s.record(f, nil)
	if !s.pool.await(f.wanted, math.MaxInt64) {
		return nil, nil
	}
	if begun, err = s.intend(f); begun != nil {
		if err = s.disk.Sync(f.id); err == nil {
			return begun, nil
		}
	}
	s.pool.leave()
	return nil, err
}

// intend writes down the intent of f. It returns nil if that fails or f is outdated.
func (s *scheduler) intend(f firing) (begun *progress, err error) {
	if !f.update(func() {
		begun = &progress{Series: f.series, Through: f.due.UTC(), Run: replay.Begin(), Skipped: f.Skipped}
		err = s.disk.Intend(f.id, begun)
	}) || err != nil {
		return nil, err
	}
	return begun, nil
}

// send makes and records the run of f, and sees that its lane and place are given
// up. It fails, with nothing sent, if the disk does.
func (s *scheduler) send(f firing, in lane, begun *progress) (err error) {
	f.mu.Lock()
	request, stuck := f.Request, f.stuck
	f.mu.Unlock()
	target, isJob := asJob(request)
	call := replay.Call{Origin: f.origin(), Request: target, Stuck: func(change int32) { stuck.Add(change) }}
	call.Enter = func() (entered bool) {
		f.update(func() {
			if s.open.Err() == nil {
				if err = s.disk.Confirm(f.id); err == nil {
					f.progress, f.waiting, f.going, entered = *begun, false, true, true
				}
			}
		})
		return entered
	}
	switch {
	case stuck.Load() >= maxStuck:
		s.pool.leave()
		in.leave()
		s.record(f, replay.Begin().End(nil, tooManyStuck))
	case isJob:
		// The pool is called directly: App need not mount it, and a replay that
		// came back through ServeHTTP would be refused.
		s.record(f, s.pool.startFor(f.id, in, call))
	default:
		s.record(f, s.pool.app.Send(call))
		s.pool.leave() // only now, so that a kill leaves no more in doubt than there are places
		in.leave()
	}
	return err
}

// record keeps the outcome of f. With no run, it takes back the intent.
func (s *scheduler) record(f firing, run *replay.Run) {
	var skipped int64
	f.mu.Lock()
	if f.going = false; f.inForce() {
		if run != nil {
			skipped = f.snapshot().Skipped - f.Skipped
			// Fire times that passed meanwhile were skipped, not missed.
			f.Through, f.Run, f.Skipped, f.waiting = f.due.UTC(), run, f.Skipped+skipped, false
			if run.Completed.After(f.due) {
				f.Through = run.Completed.UTC()
			}
		}
		s.note(f.entry)
	}
	f.mu.Unlock()
	if run != nil {
		run.Log(f.origin())
	}
	if skipped > 0 {
		slog.Warn("httpsched: fire times were skipped while a run was waiting or going", "replay", f.origin(), "skipped", skipped)
	}
}

// note stores the progress of e, which is locked. The store keeps trying after a
// failure, which the next run reports, or else Close.
func (s *scheduler) note(e *entry) { _ = s.disk.Note(e.id, &e.progress) }
