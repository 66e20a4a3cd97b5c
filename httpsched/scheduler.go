package httpsched

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/httpsched/internal/store"
	"github.com/cronexpr/cronexpr/runner"
)

// A scheduler keeps the schedules in memory, on disk and in the runner alike.
// Each change goes to disk first, so one that fails there has changed nothing.
type scheduler struct {
	app      *replay.Player
	jobs     *jobTable
	places   *places
	disk     *store.Store[schedule, progress]
	runner   *runner.Runner
	location *time.Location
	limit    int
	open     context.Context // ends when no more runs may be sent

	mu      sync.Mutex // taken after an entry's, and never held while writing
	entries []*entry   // in order of id, with those still on their way to disk
}

// start puts the stored schedules in force. It is called before anything else.
func (s *scheduler) start(stored []store.Saved[schedule, progress]) error {
	lost := 0
	for _, saved := range stored { // in order of id
		e := s.newEntry(saved.Schedule.ID)
		e.set(saved.Schedule)
		if saved.Note != nil && saved.Note.Series == e.Series {
			e.progress = *saved.Note
		}
		if saved.NoteLost { // any fire time up to now may have had its run
			e.Through = time.Now().UTC()
			s.note(e)
			lost++
		}
		s.restoreRun(e)
		s.entries = append(s.entries, e)
		if err := s.install(e); err != nil {
			return err
		}
	}
	s.restoreJobs()
	if lost > 0 {
		slog.Warn("httpsched: runs.log is missing, so no earlier fire time is made up", "schedules", lost)
	}
	if err := s.disk.Flush(); err != nil {
		return err
	}
	s.runner.Start()
	return nil
}

// restoreRun settles the latest run of a stored schedule.
func (s *scheduler) restoreRun(e *entry) {
	switch {
	case e.Run == nil:
	case e.Run.Response == nil:
		e.Run = e.Run.Fail(interrupted)
		e.Run.Log(e.origin())
		s.note(e)
	case e.hasOnlyA202():
		e.Run.Unknown, e.Run.Error = true, "the outcome is not known: an earlier release recorded only that the job was accepted"
	}
}

// restoreJobs lists the latest job of each stored schedule.
func (s *scheduler) restoreJobs() {
	starters := slices.DeleteFunc(s.list(), func(e *entry) bool { return e.Job == "" })
	slices.SortFunc(starters, func(a, b *entry) int { return a.Run.Started.Compare(b.Run.Started) })
	for _, e := range starters {
		target, _ := asJob(e.Request)
		j := &job{id: e.Job, schedule: e.id, request: target, run: e.Run}
		s.jobs.add(j)
		s.jobs.setLatest(e.id, j)
	}
}

func (s *scheduler) newEntry(id string) *entry {
	return &entry{id: id, runner: s.runner, stuck: new(atomic.Int32), uninstall: func() {}}
}

// install hands e, which is locked, to the runner.
func (s *scheduler) install(e *entry) error {
	wanted, cancel := context.WithCancel(s.open)
	e.uninstall, e.runnerSkips, e.gaps = cancel, 0, 0
	return s.runner.Add(runner.Job{
		Name:     e.id, // the runner has the first run wait for any that is going under that name
		Trigger:  e.Trigger,
		LastRun:  e.Through,
		OnRewind: func(now time.Time) { s.rewind(wanted, e, now) },
		Run: func(ctx context.Context) error {
			s.run(wanted, e, runner.ScheduledAt(ctx))
			return nil
		},
	})
}

// reinstall has the runner plan e afresh from its progress. A run that was waiting
// is made up.
func (s *scheduler) reinstall(e *entry) error {
	if !e.waiting { // else the run that makes up for them counts them
		e.countSkips()
	}
	e.uninstall()
	_ = s.runner.Remove(e.id) // a new entry has no job yet
	return s.install(e)
}

// rewind stores that the clock has been set back, and that e's fire times count
// from now. Else the next restart would wait for the old time to come again.
func (s *scheduler) rewind(wanted context.Context, e *entry, now time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if wanted.Err() != nil || !e.Through.After(time.Now()) {
		return
	}
	c := e.schedule
	c.Through = now.UTC()
	moved := c.moveAnchorBack(now, c.Run != nil)
	if moved {
		_ = s.write(e.id, &c, &e.schedule) // which logs a failure
	}
	e.set(c)
	s.note(e)
	_ = s.disk.Flush() // the journal keeps trying
	if moved {
		_ = s.reinstall(e) // fails only after a stop
	}
}

// put creates or replaces a schedule. It asks allow first, with nil if there is
// none to replace.
func (s *scheduler) put(c schedule, allow func(*snapshot) error) (_ snapshot, created bool, err error) {
	e, created, err := s.lockOrCreate(c.ID)
	if err != nil {
		return snapshot{}, false, err
	}
	defer e.mu.Unlock()
	var old *schedule
	if created {
		err = allow(nil)
	} else {
		before := e.snapshot()
		old, err = &e.schedule, allow(&before)
	}
	continues := !created && c.continues(old)
	if continues {
		c.takeOver(old)
	}
	if err == nil {
		err = s.write(c.ID, &c, old)
	}
	if err != nil {
		if created {
			s.drop(e)
		}
		return snapshot{}, false, err
	}

	replan := !continues || !c.Trigger.Equal(e.Trigger) || c.startsJobs() != e.startsJobs()
	if !c.Request.Equal(e.Request) {
		e.stuck = new(atomic.Int32)
	}
	if !continues {
		e.countSkips() // they are not the new schedule's
		e.waiting, e.intended, e.unstored = false, false, false
		s.jobs.setLatest(e.id, nil)
	}
	e.set(c)
	if replan {
		err = s.reinstall(e)
	}
	if replan && continues { // its note would outweigh the progress in its file
		s.note(e)
		_ = s.disk.Flush() // the journal keeps trying
	}
	return e.snapshot(), created, err
}

// remove deletes a schedule if allow agrees. A run that is going is left to finish.
func (s *scheduler) remove(id string, allow func(*snapshot) error) (snapshot, error) {
	e := s.find(id)
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
	}
	if e == nil || e.gone {
		return snapshot{}, errNoSchedule(id)
	}
	last := e.snapshot()
	if err := allow(&last); err != nil {
		return snapshot{}, err
	}
	if err := s.write(id, nil, &e.schedule); err != nil {
		return snapshot{}, err
	}
	last.next = time.Time{}
	s.jobs.setLatest(id, nil)
	e.uninstall()
	defer s.drop(e) // only then may the id be added again
	return last, s.runner.Remove(e.id)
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
		e.mu.Lock()
		if !e.gone {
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
