// Package runner runs jobs on a cron schedule, at a fixed rate, with a fixed
// delay, every so many days or months, or once.
//
// By default a job never overlaps itself, a panic is reported like an error,
// a slow job delays no other, and a job that is overdue runs once. With
// [Open] in place of [New], that holds across restarts too.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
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
	epoch  reading         // when the Runner was made; due times count from it
	ctx    context.Context // the parent of every run's context
	cancel context.CancelFunc

	closeFile func() error // does its work once; it is called without the lock

	stopped chan struct{}  // closed when the Runner stops
	done    chan struct{}  // closed when, after that, the last worker has ended
	begun   sync.WaitGroup // counts the jobs whose first fire time Start is waiting for

	// mu guards the rest, and all entries. Unexported methods expect it to be held,
	// unless they say otherwise. It is never held around the user's code.
	mu              sync.Mutex
	started, closed bool

	jobs      map[string]*entry
	mostJobs  int         // the most that the map has held
	unstarted dueQueue    // the jobs added before Start, in order
	queues    [2]dueQueue // the jobs that wait for a fire time, by clockID

	line    fifo[*entry] // the jobs that wait for a place
	running int          // runs that have a place
	crew
	file *file // nil unless the Runner is from Open

	asking        int  // calls of Status that are in an Exclude
	loggedLastRun bool // a LastRun in the future has been logged
}

// New returns a Runner that has no jobs and has not started.
func New(config Config) *Runner { return newRunner(config, systemClock()) }

func newRunner(config Config, c clock) *Runner {
	config.Location = cmp.Or(config.Location, time.Local)
	config.StopTimeout = cmp.Or(config.StopTimeout, 10*time.Second)
	r := &Runner{
		config:  config,
		clock:   c,
		epoch:   c.read(),
		stopped: make(chan struct{}),
		done:    make(chan struct{}),
		jobs:    map[string]*entry{},

		closeFile: func() error { return nil },
	}
	base := context.Background()
	if config.BaseContext != nil {
		base = context.WithoutCancel(config.BaseContext)
	}
	r.ctx, r.cancel = context.WithCancel(context.WithValue(base, runnerKey{}, r))
	return r
}

// Add adds a job. It fails if the job is not valid, its name is taken
// ([ErrDuplicate]) or the Runner has stopped ([ErrClosed]).
func (r *Runner) Add(job Job) error { return r.put(job, false) }

// Replace is like Add, but takes the place of any job of the same name. That
// job's counts and pause carry over, and a run of it that is still going counts
// for the new job's Overlap. A trigger that is [Trigger.Equal] to the old one, or
// differs only in its bounds, keeps its timing. Any other counts from now. If
// Replace fails, the old job is untouched.
func (r *Runner) Replace(job Job) error { return r.put(job, true) }

// put takes the lock.
func (r *Runner) put(given Job, replace bool) error {
	j, err := r.newJob(given)
	if err != nil {
		return jobError(given.Name, err)
	}
	r.mu.Lock()
	defer r.unlock()
	var old *job
	e := r.jobs[j.Name]
	switch {
	case r.closed:
		return jobError(j.Name, ErrClosed)
	case e == nil:
		e = &entry{job: j}
		r.jobs[j.Name] = e
	case e.state == removed:
		e.job = j
		e.setState(unplanned)
	case !replace:
		return jobError(j.Name, ErrDuplicate)
	default:
		old, e.job = e.job, j
	}
	if r.started {
		r.install(e, old, r.clock.read())
	} else if old == nil {
		r.unstarted.push(e, 0)
	}
	r.lineUp(e) // runs that wait may now be allowed to overlap
	r.promote()
	r.flush()
	return nil
}

// Remove forgets a job. A run that is going is left to finish; runs that are
// waiting are skipped. If a job of the same name is added meanwhile, its first
// run waits for that one, unless its Overlap is [Allow].
func (r *Runner) Remove(name string) error {
	return r.change(name, func(e *entry) {
		e.dequeue()
		e.setState(removed)
		for _, x := range e.runs {
			x.orphan = true
		}
		for _, x := range slices.Clone(e.waiting()) {
			r.withdraw(x, errWithdrawn)
		}
		e.position, e.next, e.tally = position{}, time.Time{}, tally{} // for a new job of its name
		r.forget(e)
		if r.file != nil {
			delete(r.file.absent, name)
			r.file.journal.Delete(name)
		}
	})
}

// forget drops a removed entry, unless it has runs left.
func (r *Runner) forget(e *entry) {
	if len(e.runs) > 0 {
		return
	}
	r.mostJobs = max(r.mostJobs, len(r.jobs))
	delete(r.jobs, e.job.Name)
	if len(r.jobs) < r.mostJobs/4 { // a map never gives memory back
		r.jobs, r.mostJobs = maps.Collect(maps.All(r.jobs)), 0
	}
}

// Pause stops a job from firing until Resume. A run that is going is left to
// finish; scheduled runs that are waiting are skipped when their turn comes.
func (r *Runner) Pause(name string) error {
	return r.change(name, func(e *entry) {
		e.setState(paused)
		r.touch(e)
	})
}

// Resume undoes Pause. The job goes on at its next fire time, and does not
// make up for those that passed.
func (r *Runner) Resume(name string) error {
	return r.change(name, func(e *entry) {
		if e.state != paused {
			return
		}
		e.setState(unplanned)
		if r.started {
			now := r.clock.read()
			e.passOver(now)
			r.touch(e)
			r.plan(e, now)
		}
	})
}

// RunNow starts an extra run of a job and does not wait for it. It works on a
// job that is paused, off or ended, and before Start. The job's Overlap
// applies: if the run is skipped, RunNow returns [ErrBusy].
func (r *Runner) RunNow(name string) error {
	return r.with(name, func(e *entry) error {
		x := e.newRun(r.clock.read().wall)
		x.extra = true
		switch {
		case r.closed:
			return jobError(name, ErrClosed)
		case !r.admit(x, e.job.Overlap):
			return jobError(name, ErrBusy)
		}
		return nil
	})
}

// change is like with, and then waits until the change is in the file, if there is one.
func (r *Runner) change(name string, f func(*entry)) error {
	return r.with(name, func(e *entry) error {
		f(e)
		r.flush()
		return nil
	})
}

// with takes the lock and calls f on the named job.
func (r *Runner) with(name string, f func(*entry) error) error {
	r.mu.Lock()
	defer r.unlock()
	e := r.jobs[name]
	if e == nil || e.state == removed {
		return jobError(name, ErrNotFound)
	}
	return f(e)
}

func jobError(name string, err error) error { return fmt.Errorf("runner: job %q: %w", name, err) }
