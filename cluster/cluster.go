// Package cluster runs a schedule once across many replicas, on River and
// PostgreSQL.
//
// At each fire time, or tick, every replica inserts a River job that is unique
// on the schedule's name and the instant, and the database keeps the first. No
// replica leads, so ticks go on while any one is up. River works the job, at
// least once. The exact guarantee and a whole example are in docs/cluster.md.
//
// Each replica calls [New], adds the same jobs with [Scheduler.Add], starts
// [Scheduler.Client] if it is to work them too, and calls [Scheduler.Run].
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/cronexpr/cronexpr/runner"
)

// A Config holds a Scheduler's settings. The zero Config makes a replica that
// enqueues jobs and leaves the work to others.
type Config struct {
	// River configures [Scheduler.Client]. Its retention periods limit each
	// [Job.Window], so they must be the same for every client of the database.
	River *river.Config

	// OnError is told of each insert that fails, and of ticks that are given
	// up. It may be called concurrently. If it is nil they go to the default
	// [log/slog] logger. The errors of workers are River's to handle.
	OnError func(job string, err error)
}

// A Scheduler is one replica's part in enqueuing ticks. Its methods may be
// called from any goroutine.
type Scheduler struct {
	client    *river.Client[pgx.Tx]
	store     store
	checker   checker
	runner    *runner.Runner
	onError   func(job string, err error)
	retention time.Duration // the least time for which River keeps a finished job
	skew      time.Duration // added to the clock; only tests set it
	used      atomic.Bool   // Run has been called
	started   atomic.Bool
}

// New returns a Scheduler that has no jobs. It does not use the database, which
// must have River's migrations by the time of [Scheduler.Run].
//
// New makes the River client, because a client does not reveal how long it
// keeps finished jobs, and a tick is unique only for that long.
func New(pool *pgxpool.Pool, config Config) (*Scheduler, error) {
	if pool == nil {
		return nil, errors.New("cluster: nil pool")
	}
	settings := config.River.WithDefaults()
	if settings.Test.DisableUniqueEnforcement {
		return nil, errors.New("cluster: with DisableUniqueEnforcement every replica would enqueue its own job")
	}
	client, err := river.NewClient(riverpgxv5.New(pool), settings)
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	s := &Scheduler{client: client, onError: config.OnError, retention: shortestRetention(settings)}
	if s.store, err = newPostgres(pool, client); err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	if s.checker, err = newChecker(settings); err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	if s.onError == nil {
		s.onError = func(job string, err error) {
			slog.Error("cluster: enqueuing failed", "job", job, "error", err)
		}
	}
	// A run that is skipped or missed loses nothing, so it is not worth a log
	// line: the next one enqueues every tick that is due.
	s.runner = runner.New(runner.Config{OnError: s.onError, OnEvent: func(runner.Event) {}})
	return s, nil
}

// Client returns the River client, which is yours to start, to stop and to use
// for other jobs. A replica that does not start it still enqueues.
func (s *Scheduler) Client() *river.Client[pgx.Tx] { return s.client }

// Add adds a job, before or during Run. It does not use the database. It fails
// if replicas could disagree on the job's ticks, if River would refuse its
// Args, or as [runner.Runner.Add] does.
func (s *Scheduler) Add(job Job) error {
	e, err := s.newEnqueuer(job)
	if err != nil {
		return fmt.Errorf("cluster: job %q: %w", job.Name, err)
	}
	// Under Queue, a tick that comes as a run is ending still gets a run.
	err = s.runner.Add(runner.Job{Name: job.Name, Trigger: job.Trigger, Overlap: runner.Queue, Run: e.run})
	if err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	if s.started.Load() {
		s.wake(job.Name)
	}
	return nil
}

// Run catches up on each job's latest missed tick, and enqueues ticks until ctx
// ends. Then it gives inserts that are going or being retried ten seconds, and
// returns nil unless it had to abandon one. A Scheduler runs only once.
func (s *Scheduler) Run(ctx context.Context) error {
	if s.used.Swap(true) {
		return errors.New("cluster: Run was already called, and a Scheduler runs only once")
	}
	if ctx.Err() == nil {
		s.runner.Start()
		s.started.Store(true)
		for _, job := range s.runner.Jobs() {
			s.wake(job.Name)
		}
	}
	if err := s.runner.Run(ctx); err != nil {
		return fmt.Errorf("cluster: stopped before every tick that was due could be inserted: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// wake gives a job its first run without waiting for a tick.
func (s *Scheduler) wake(name string) {
	_ = s.runner.RunNow(name) // fails only if runs are waiting already, or after a stop
}
