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
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/crew"
	"github.com/cronexpr/cronexpr/runner/internal/queue"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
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
	now    func() timing.Reading // tests step it
	poll   time.Duration         // how often watchClock looks
	epoch  timing.Reading        // when the Runner was made; due times count from it
	ctx    context.Context       // the parent of every run's context
	cancel context.CancelFunc

	closeFile func() error  // does its work once; it is called without the lock
	stopped   chan struct{} // closed when the Runner stops
	done      chan struct{} // closed when, after that, the last task has ended

	// mu guards the rest, and all entries. Unexported methods expect it to be held,
	// unless they say otherwise. It is never held around the user's code or the disk:
	// what may block is left to a task (see [crew.Lock.Go]), or to the caller of the API.
	mu              crew.Lock
	started, closed bool

	jobs       map[string]*entry
	mostJobs   int                 // the most that the map has held
	unstarted  queue.ByDue[*entry] // the jobs added before Start, in order
	firstPlans []chan struct{}     // what Start waits for

	agendas [2]agenda // by timing.Clock

	line    queue.FIFO[*entry] // the jobs that wait for a place
	running int                // runs that have a place
	file    *file              // nil unless the Runner is from Open

	asking        int  // calls of Status that are in an Exclude
	loggedLastRun bool // a LastRun in the future has been logged
}

// New returns a Runner that has no jobs and has not started.
func New(config Config) *Runner { return newRunner(config, timing.Now) }

func newRunner(config Config, now func() timing.Reading) *Runner {
	config.Location = cmp.Or(config.Location, time.Local)
	config.StopTimeout = cmp.Or(config.StopTimeout, 10*time.Second)
	r := &Runner{
		config:    config,
		now:       now,
		poll:      pollInterval(),
		epoch:     now(),
		closeFile: func() error { return nil },
		stopped:   make(chan struct{}),
		done:      make(chan struct{}),
		jobs:      map[string]*entry{},
		agendas:   [...]agenda{{clock: timing.Wall}, {clock: timing.Mono}},
	}
	base := context.Background()
	if config.BaseContext != nil {
		base = context.WithoutCancel(config.BaseContext)
	}
	r.ctx, r.cancel = context.WithCancel(context.WithValue(base, runnerKey{}, r))
	return r
}
