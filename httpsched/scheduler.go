package httpsched

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
	"github.com/cronexpr/cronexpr/httpsched/internal/store"
	"github.com/cronexpr/cronexpr/runner"
)

// A schedule is all that is stored under an id.
type schedule struct {
	ID string `json:"id"`
	timing
	Request replay.Request `json:"request"`

	// Through is the time up to which every fire time has been dealt with. After
	// a restart, the latest one that has passed since is run.
	Through time.Time   `json:"through"`
	Run     *replay.Run `json:"run,omitempty"` // the latest
}

// Check implements store.Schedule.
func (c schedule) Check(id string) error {
	if c.ID != id {
		return fmt.Errorf("it holds the schedule %s, and must be named after it", quote(c.ID))
	}
	return cmp.Or(c.check(), checkRequest(c.Request))
}

// A snapshot is a schedule and what it is doing.
type snapshot struct {
	schedule
	running bool
	next    time.Time
}

// An entry is a schedule in force. Replacing the schedule makes a new entry.
type entry struct {
	schedule              // changed only with both the id's lock and scheduler.mu
	handlers atomic.Int32 // that have not returned
}

// A scheduler keeps the schedules in memory, on disk and in the runner alike.
// Each change goes to disk first, so one that fails there has changed nothing.
type scheduler struct {
	config *Config
	app    *replay.Player
	jobs   *pool
	disk   *store.Store[schedule]
	runner *runner.Runner

	// open ends when no more runs may start, not even those already due.
	open context.Context
	shut context.CancelFunc

	// locks order the changes to one id, and let others use the disk meanwhile.
	locks [256]sync.Mutex
	seed  maphash.Seed
	// writers holds a token for each run that is writing. Thousands may be due
	// at once: they must neither take a thread each nor hold up callers.
	writers chan struct{}

	mu      sync.Mutex // never held while writing
	entries map[string]*entry
	pending int // new ids on their way to disk, which count toward the limit
}

func newScheduler(config *Config, app *replay.Player, jobs *pool, disk *store.Store[schedule]) *scheduler {
	open, shut := context.WithCancel(app.Life)
	return &scheduler{
		config: config, app: app, jobs: jobs, disk: disk, open: open, shut: shut,
		runner:  runner.New(runner.Config{Location: config.Location}),
		seed:    maphash.MakeSeed(),
		writers: make(chan struct{}, 16),
		entries: map[string]*entry{},
	}
}

// start puts the stored schedules in force. It is called before anything else.
func (s *scheduler) start(stored []schedule) error {
	for _, c := range stored {
		if c.Run != nil && c.Run.Response == nil {
			c.Run = c.Run.Fail(interrupted)
			c.Run.Log("schedule/" + c.ID)
		}
		if err := s.install(&entry{schedule: c}); err != nil {
			return err
		}
	}
	s.runner.Start()
	return nil
}

// stop starts no more runs, and waits until those going have been recorded.
func (s *scheduler) stop() {
	s.shut()
	_ = s.runner.Shutdown(context.Background()) // fails only if the context ends
}

func (s *scheduler) install(e *entry) error {
	s.entries[e.ID] = e
	return s.runner.Add(runner.Job{
		Name:    e.ID,
		Trigger: e.trigger(),
		LastRun: e.Through,
		Run: func(ctx context.Context) error {
			s.fire(e, runner.ScheduledAt(ctx))
			return nil
		},
	})
}

// lock holds off other changes to id, and returns its entry, if it has one.
func (s *scheduler) lock(id string) (e *entry, unlock func()) {
	l := &s.locks[maphash.String(s.seed, id)%uint64(len(s.locks))]
	l.Lock()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[id], l.Unlock
}

// put creates or replaces a schedule, which counts its fire times from now.
func (s *scheduler) put(id string, t timing, q replay.Request, now time.Time) (_ snapshot, created bool, err error) {
	e := &entry{schedule: schedule{ID: id, timing: t, Request: q, Through: now.UTC()}}
	if t.Anchor.Equal(now) {
		e.Through = e.Through.Add(-1) // the first run is at once
	}
	old, unlock := s.lock(id)
	defer unlock()
	var before *schedule
	if old != nil {
		before = &old.schedule
		if s.continues(old, t, now) {
			e.Through = old.Through
		}
	} else if err := s.reserve(); err != nil {
		return snapshot{}, false, err
	}
	err = s.write(id, &e.schedule, before)

	s.mu.Lock()
	defer s.mu.Unlock()
	if old == nil {
		s.pending--
	}
	if err == nil && old != nil {
		err = s.runner.Remove(id)
	}
	if err == nil {
		err = s.install(e)
	}
	return s.snapshot(e), old == nil, err
}

// continues reports whether t, put at now, should go on from where e has got
// to. A cron that is put again, as at each deployment, must neither lose a fire
// time that is due nor repeat one that was claimed since now.
func (s *scheduler) continues(e *entry, t timing, now time.Time) bool {
	switch {
	case t.Seconds != 0 || t.Expression.String() != e.Expression.String():
		return false
	case e.Through.After(time.Now()):
		return false // left by a clock that was wrong
	}
	return e.Run == nil || e.Run.Response != nil || e.Through.After(now) // what fell due during a run was skipped
}

func (s *scheduler) reserve() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit := s.config.MaxSchedules; len(s.entries)+s.pending >= limit {
		return refusal(http.StatusConflict, "the limit of %d schedules is reached; delete one first", limit)
	}
	s.pending++
	return nil
}

// remove deletes a schedule. A run of it that is going is left to finish.
func (s *scheduler) remove(id string) (snapshot, error) {
	e, unlock := s.lock(id)
	defer unlock()
	if e == nil {
		return snapshot{}, errNoSchedule(id)
	}
	if err := s.write(id, nil, &e.schedule); err != nil {
		return snapshot{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, id)
	err := s.runner.Remove(id)
	return s.snapshot(e), err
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

func (s *scheduler) get(id string) (snapshot, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.entries[id]; e != nil {
		return s.snapshot(e), true
	}
	return snapshot{}, false
}

// list returns the schedules in order of id. It takes the lock for each in turn,
// so that a long list holds up no run.
func (s *scheduler) list() []snapshot {
	s.mu.Lock()
	ids := slices.AppendSeq(make([]string, 0, len(s.entries)), maps.Keys(s.entries))
	s.mu.Unlock()
	slices.Sort(ids)
	list := make([]snapshot, 0, len(ids))
	for _, id := range ids {
		if c, ok := s.get(id); ok {
			list = append(list, c)
		}
	}
	return list
}

// snapshot expects s.mu to be held.
func (s *scheduler) snapshot(e *entry) snapshot {
	status, _ := s.runner.Status(e.ID)
	return snapshot{e.schedule, status.Running > 0, status.Next}
}
