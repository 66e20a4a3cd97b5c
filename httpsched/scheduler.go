package httpsched

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/store"
	"github.com/cronexpr/cronexpr/runner"
)

// A scheduler keeps the schedules in memory, on disk and in the runner alike.
// Each change goes to disk first, so one that fails there has changed nothing.
type scheduler struct {
	pool   *pool
	disk   *store.Store[schedule, progress]
	runner *runner.Runner
	limit  int

	// open ends when no more runs may start, not even those already due.
	open context.Context
	shut context.CancelFunc

	mu      sync.Mutex // taken after an entry's, and never held while writing
	entries []*entry   // in order of id, with those still on their way to disk
}

func newScheduler(config *Config, p *pool, disk *store.Store[schedule, progress]) *scheduler {
	s := &scheduler{pool: p, disk: disk, limit: config.MaxSchedules}
	// The pool is the bound. This one lets a crowd wait without a goroutine each.
	going := config.MaxJobs
	if disk.UndoesIntents() {
		going = max(going, going+lookahead) // without overflow
	}
	s.runner = runner.New(runner.Config{
		Location:      config.Location,
		MaxConcurrent: going,
		OnEvent:       func(runner.Event) {}, // or it would log as skipped the runs that a restart makes up
	})
	s.open, s.shut = context.WithCancel(p.app.Life)
	return s
}

// start puts the stored schedules in force. It is called before anything else.
func (s *scheduler) start(stored []store.Saved[schedule, progress]) error {
	for _, saved := range stored { // in order of id
		e := s.newEntry(saved.Schedule.ID)
		e.schedule = saved.Schedule
		if saved.Note != nil && saved.Note.Series == e.Series {
			e.progress = *saved.Note
		}
		if e.Run != nil && e.Run.Response == nil {
			e.Run = e.Run.Fail(interrupted)
			e.Run.Log(e.origin())
			s.note(e)
		}
		s.entries = append(s.entries, e)
		if err := s.install(e); err != nil {
			return err
		}
	}
	s.runner.Start()
	s.followClock()
	return nil
}

// stop, after shut, waits until the runs that are going have been recorded.
func (s *scheduler) stop() {
	s.followClock()
	_ = s.runner.Shutdown(context.Background()) // fails only if the context ends
}

// followClock takes Through back to now where the runner has, because the clock
// was corrected. Else a fire time that passes before the next start is lost.
func (s *scheduler) followClock() {
	for _, e := range s.list() {
		e.mu.Lock()
		if now := time.Now(); !e.gone && !e.waiting && e.Through.After(now) {
			if next := e.snapshot().next; !next.IsZero() && !next.After(e.Through) {
				e.Through = now.UTC()
				s.note(e)
			}
		}
		e.mu.Unlock()
	}
}

func (s *scheduler) newEntry(id string) *entry {
	return &entry{id: id, runner: s.runner, stuck: new(atomic.Int32)}
}

// install hands e to the runner, which has its first run wait for any that is
// still going under the same id.
func (s *scheduler) install(e *entry) error {
	e.earlier = e.Skipped
	wanted, retire := context.WithCancel(s.open)
	e.retire = retire
	series, own := e.Series, make(lane, 1)
	return s.runner.Add(runner.Job{
		Name:    e.id,
		Trigger: e.trigger(e.Run == nil),
		LastRun: e.Through,
		Run: func(ctx context.Context) error {
			s.fire(firing{e, series, wanted, own, runner.ScheduledAt(ctx)})
			return nil
		},
	})
}

// uninstall takes e from the runner. A run that has not been sent is dropped.
func (s *scheduler) uninstall(e *entry) error {
	e.retire()
	return s.runner.Remove(e.id)
}

// put creates or replaces a schedule. It asks allow first, with nil if there is
// none to replace.
func (s *scheduler) put(c schedule, allow func(*schedule) error) (_ snapshot, created bool, err error) {
	e, created, err := s.lockOrCreate(c.ID)
	if err != nil {
		return snapshot{}, false, err
	}
	defer e.mu.Unlock()
	var old *schedule
	if !created {
		old = &e.schedule
	}
	continues := !created && c.continues(old)
	if continues {
		c.Anchor, c.progress = old.Anchor, old.progress
	}
	if err = allow(old); err == nil {
		err = s.write(c.ID, &c, old)
	}
	if err != nil {
		if created {
			s.drop(e)
		}
		return snapshot{}, false, err
	}

	if !c.Request.Equal(e.Request) {
		e.stuck = new(atomic.Int32)
	}
	e.schedule = c
	if !continues {
		if !created {
			_ = s.uninstall(e) // install fails too if this does
		}
		e.waiting = false
		err = s.install(e)
	}
	return e.snapshot(), created, err
}

// remove deletes a schedule if allow agrees. A run that is going is left to finish.
func (s *scheduler) remove(id string, allow func(*schedule) error) (snapshot, error) {
	e := s.find(id)
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
	}
	if e == nil || e.gone {
		return snapshot{}, errNoSchedule(id)
	}
	if err := allow(&e.schedule); err != nil {
		return snapshot{}, err
	}
	if err := s.write(id, nil, &e.schedule); err != nil {
		return snapshot{}, err
	}
	last := e.snapshot()
	last.next = time.Time{}
	defer s.drop(e) // only then may the id be added again
	return last, s.uninstall(e)
}

func errNoSchedule(id string) error {
	return refusal(http.StatusNotFound, "there is no schedule %s", id)
}

// write stores a change. The cause of a failure names the server's files, so it
// goes to the log and not to the caller.
func (s *scheduler) write(id string, after, before *schedule) error {
	if err := s.disk.Change(id, after, before); err != nil {
		slog.Error("httpsched: cannot store a schedule", "id", id, "error", err)
		return errStore
	}
	return nil
}

// lockOrCreate returns the entry of id, locked. One that it creates is empty,
// and already counts toward the limit.
func (s *scheduler) lockOrCreate(id string) (e *entry, created bool, err error) {
	for {
		s.mu.Lock()
		i, found := searchCursor(s.entries, id)
		if !found {
			defer s.mu.Unlock()
			if len(s.entries) >= s.limit {
				return nil, false, refusal(http.StatusConflict, "the limit of %d schedules is reached; delete one first", s.limit)
			}
			e = s.newEntry(id)
			e.mu.Lock()
			s.entries = slices.Insert(s.entries, i, e)
			return e, true, nil
		}
		e = s.entries[i]
		s.mu.Unlock()
		if e.mu.Lock(); !e.gone {
			return e, false, nil
		}
		e.mu.Unlock()
	}
}

// drop takes e, which is locked, out of the list.
func (s *scheduler) drop(e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, _ := searchCursor(s.entries, e.id)
	s.entries, e.gone = slices.Delete(s.entries, i, i+1), true
}

// find returns the entry of id, or nil.
func (s *scheduler) find(id string) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := searchCursor(s.entries, id); found {
		return s.entries[i]
	}
	return nil
}

func (s *scheduler) get(id string) (snapshot, bool) {
	if e := s.find(id); e != nil {
		return e.current()
	}
	return snapshot{}, false
}

func (s *scheduler) list() []*entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.entries)
}
