// Package runner runs jobs on a cron schedule, at a fixed rate, with a fixed
// delay, every so many days or months, or once.
//
// By default a job never overlaps itself, a panic is reported like an error,
// a slow job delays no other, and a job that is overdue runs once.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Errors that a Runner's methods wrap. The error of a [Skipped] run wraps ErrBusy.
var (
	ErrDuplicate = errors.New("name is taken")
	ErrNotFound  = errors.New("no such job")
	ErrBusy      = errors.New("job is busy")
	ErrClosed    = errors.New("runner has stopped")
)

// A Config holds a Runner's settings. The zero Config is ready to use.
//
// Its functions may be called concurrently, and may call the Runner as a job
// may. A run is not over until they return, and a panic in one is logged.
type Config struct {
	// OnError receives the errors and panics of jobs that have no OnError of
	// their own. If it is nil they go to the default [log/slog] logger.
	OnError func(job string, err error)

	// OnEvent receives the outcome of every run. If it is nil, the first of
	// each series of skipped or missed runs is logged.
	OnEvent func(Event)

	// MaxConcurrent, if positive, limits the runs going at one time. Others
	// wait their turn, and count as running for their job's Overlap.
	MaxConcurrent int

	// Location is the zone of schedules that have none of their own.
	// The default is [time.Local].
	Location *time.Location

	// StopTimeout is how long [Runner.Run] lets jobs finish before it cancels
	// them, and how long it and [Runner.Close] wait for cancelled jobs to return.
	// The default is 10 seconds.
	StopTimeout time.Duration

	// Wrap, if set, is called in place of every job's Run, which it is given: to
	// trace, measure, lock or retry. What it returns is the run's result. run
	// returns a panic as a [*PanicError], and Job.Timeout covers all of Wrap.
	Wrap func(ctx context.Context, run func(context.Context) error) error

	// BaseContext, if set, gives every run's context its values. Its end stops
	// nothing: for that, pass it to [Runner.Run].
	BaseContext context.Context
}

// A Runner runs jobs. Its methods may be called before or after Start, from
// any goroutine, and from inside a job; but see [Runner.Close].
type Runner struct {
	config Config
	clock  clock
	epoch  time.Time // what due times count from
	seed   maphash.Seed
	shards []shard

	ctx     context.Context // the parent of every run's context
	cancel  context.CancelFunc
	live    atomic.Int32           // shards that are not both closed and without workers
	done    chan struct{}          // closed when live reaches 0
	start   func() *sync.WaitGroup // opens the shards, once; it waits for the first slots
	stop    func()                 // closes the shards and then stopped, once
	stopped chan struct{}

	asking        atomic.Int32 // calls of Status that are in an Exclude
	loggedLastRun atomic.Bool  // one in the future; after a restart, most would be
}

// New returns a Runner that has no jobs and has not started.
func New(config Config) *Runner { return newRunner(config, systemClock()) }

func newRunner(config Config, c clock) *Runner {
	config.Location = cmp.Or(config.Location, time.Local)
	config.StopTimeout = cmp.Or(config.StopTimeout, 10*time.Second)
	n := min(runtime.GOMAXPROCS(0), maxShards)
	if config.MaxConcurrent > 0 {
		n = 1 // one count and one line for all jobs
	}
	r := &Runner{
		config:  config,
		clock:   c,
		epoch:   c.read().mono,
		seed:    maphash.MakeSeed(),
		shards:  make([]shard, n),
		done:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
	for i := range r.shards {
		r.shards[i].init(r)
	}
	base := context.Background()
	if config.BaseContext != nil {
		base = context.WithoutCancel(config.BaseContext)
	}
	r.ctx, r.cancel = context.WithCancel(context.WithValue(base, runnerKey{}, r))
	r.live.Store(int32(n))
	r.start, r.stop = sync.OnceValue(r.openShards), sync.OnceFunc(r.closeShards)
	return r
}

// Add adds a job. It fails if the job is not valid, its name is taken
// ([ErrDuplicate]) or the Runner has stopped ([ErrClosed]).
func (r *Runner) Add(job Job) error { return r.put(&job, false) }

// Replace is like Add, but takes the place of any job of the same name. That
// job's counts and pause carry over, and a run of it that is still going counts
// for the new job's Overlap. A trigger that is [Trigger.Equal] to the old one
// keeps its timing. If Replace fails, the old job is untouched.
func (r *Runner) Replace(job Job) error { return r.put(&job, true) }

func (r *Runner) put(job *Job, replace bool) error {
	if err := job.validate(); err != nil {
		return jobError(job.Name, err)
	}
	h := r.lock(job.Name)
	defer h.mu.Unlock()
	s, e := h.keep(define(job)), h.jobs[job.Name]
	switch {
	case h.closed:
		return jobError(s.name, ErrClosed)
	case e == nil:
		e = h.entries.take(entry{definition: s, rare: &nothingRare}, len(h.jobs))
		h.jobs[s.name] = e
	case e.removed:
		*e = entry{definition: s, rare: &nothingRare, active: e.active, running: e.running, life: e.life}
	case !replace:
		return jobError(s.name, ErrDuplicate)
	case !e.begun || e.keepsSlot(s):
		e.definition = s
		return nil
	}
	if h.started {
		h.begin(e, s, r.clock.read())
	} else {
		h.unplanned.push(e, 0)
	}
	return nil
}

// Remove forgets a job. A run that is going is left to finish; runs that are
// waiting are skipped. If a job of the same name is added meanwhile, its first
// run waits for that one, unless its Overlap is [Allow].
func (r *Runner) Remove(name string) error {
	return r.with(name, func(h *shard, e *entry) error {
		h.unlink(e)
		e.removed = true
		e.life++
		if e.active == 0 {
			h.forget(e)
		}
		for e.backlog.len() > 0 {
			h.skip(e.backlog.pop(), errWithdrawn)
			h.dispatch()
		}
		return nil
	})
}

// Pause stops a job from firing until Resume. A run that is going is left to
// finish; scheduled runs that are waiting are skipped when their turn comes.
func (r *Runner) Pause(name string) error {
	return r.with(name, func(h *shard, e *entry) error {
		e.paused = true
		h.dequeue(e)
		return nil
	})
}

// Resume undoes Pause. The job goes on at its next fire time, and does not
// make up for those that passed.
func (r *Runner) Resume(name string) error {
	return r.with(name, func(h *shard, e *entry) error {
		if e.paused {
			e.paused = false
			h.resume(e)
		}
		return nil
	})
}

// RunNow starts an extra run of a job and does not wait for it. It works on a
// job that is paused, off or ended, and before Start. The job's Overlap
// applies: if the run is skipped, RunNow returns [ErrBusy].
func (r *Runner) RunNow(name string) error {
	return r.with(name, func(h *shard, e *entry) error {
		if h.closed {
			return jobError(name, ErrClosed)
		}
		defer h.dispatch()
		x := e.runFor(r.clock.read().wall)
		x.manual = true
		if !h.admit(x, e.overlap) {
			return jobError(name, ErrBusy)
		}
		return nil
	})
}

// with calls f on the named job, holding its shard's lock.
func (r *Runner) with(name string, f func(*shard, *entry) error) error {
	h := r.lock(name)
	defer h.mu.Unlock()
	e := h.jobs[name]
	if e == nil || e.removed {
		return jobError(name, ErrNotFound)
	}
	return f(h, e)
}

// lock locks and returns the shard that holds the jobs of that name.
func (r *Runner) lock(name string) *shard {
	h := &r.shards[maphash.String(r.seed, name)%uint64(len(r.shards))]
	h.mu.Lock()
	return h
}

func jobError(name string, err error) error { return fmt.Errorf("runner: job %q: %w", name, err) }
