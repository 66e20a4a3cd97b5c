// Package cluster keeps schedules in PostgreSQL, and gives each fire time one
// River job however many replicas are running.
//
// Every replica claims the schedules that are due by the database's clock, and
// in one transaction inserts their jobs and moves them on. No replica leads.
// River works each job at least once. The manual is docs/cluster.md.
//
// Each replica calls [New], starts [Scheduler.Client] if it is to work jobs
// too, and calls [Scheduler.Run]. A schedule is either data, stored by
// [Scheduler.Put], or part of the program, given to [Scheduler.Add].
package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// A Config holds a Scheduler's settings. The zero Config makes a replica that
// enqueues jobs and leaves the work to others.
type Config struct {
	// River configures [Scheduler.Client]. Its Schema holds this package's
	// tables too, and its hooks and middleware see the job of every fire time.
	River *river.Config

	// OnError is told when a schedule starts to fail, and when it starts to miss
	// fire times for its Window. An outage of the database is told once, with no
	// name. If it is nil they go to the default [log/slog] logger. The errors of
	// workers are River's to handle.
	OnError func(name string, err error)

	// OnEvent is told what becomes of every fire time. If it is nil, the first of
	// each series that is missed or skipped is logged. Both handlers may be called
	// concurrently, and one that is slow holds up no schedule.
	OnEvent func(Event)
}

// A Scheduler is one replica's part in enqueuing jobs, and its way to change
// schedules. Its methods may be called from any goroutine.
type Scheduler struct {
	client    *river.Client[pgx.Tx]
	inserter  *river.Client[pgx.Tx]
	checker   checker
	table     *table.Table
	onError   func(name string, err error)
	onEvent   func(Event)
	retention time.Duration // the least time for which River keeps a finished job

	bulk, alone *sweeper // for most rows; for those that are slow or failing
	migrated    atomic.Bool
	failing     atomic.Int32 // how many sweepers cannot reach the database
	telling     atomic.Int32 // how many goroutines are calling the handlers
	untold      atomic.Int64 // how many events have been dropped because the handlers hang

	mu      sync.Mutex
	jobs    map[string]*addedJob
	toStore []*addedJob // added, and not yet in the table
	started time.Time   // when Run was called
	stopped bool
}

// New returns a Scheduler. It does not use the database, which must have
// River's migrations by the time of any call that does.
func New(pool *pgxpool.Pool, config Config) (*Scheduler, error) {
	if pool == nil {
		return nil, errors.New("cluster: nil pool")
	}
	settings := config.River.WithDefaults()
	if settings.Test.DisableUniqueEnforcement {
		return nil, errors.New("cluster: with DisableUniqueEnforcement a backfill could give a fire time a second job")
	}
	s := &Scheduler{
		table: table.New(pool, settings.Schema), onError: config.OnError, onEvent: config.OnEvent,
		retention: shortestRetention(settings), jobs: map[string]*addedJob{},
	}
	var err error
	s.inserter, err = newInserter(pool, *settings)
	if err == nil {
		s.checker, err = newChecker(settings)
	}
	if err == nil {
		s.client, err = river.NewClient(riverpgxv5.New(pool), settings)
	}
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	s.bulk, s.alone = s.newSweeper(false, bulkSize, bulkPatience), s.newSweeper(true, 1, fullPatience)
	return s, nil
}

// Client returns the River client, which is yours to start, to stop and to use
// for other jobs. A replica that does not start it still enqueues.
func (s *Scheduler) Client() *river.Client[pgx.Tx] { return s.client }

// Migrate creates or updates this package's tables, beside River's. Any number
// of replicas may call it at once. The other methods call it when they need to,
// so it is only for programs whose usual role may not create tables.
func (s *Scheduler) Migrate(ctx context.Context) error {
	if err := s.table.Migrate(ctx); err != nil {
		return fmt.Errorf("cluster: migrating: %w", err)
	}
	return nil
}

// Run enqueues jobs until ctx ends, on at most two of the pool's connections.
// Then it finishes the batch in hand, tells its events and returns nil; what is
// still due stays in the table. It waits for a database that is down, and fails
// if River's tables are missing or too old, or its own cannot be made. It runs
// only once.
func (s *Scheduler) Run(ctx context.Context) error {
	names, err := s.begin()
	if err != nil {
		return err
	}
	defer s.end()
	for ctx.Err() == nil {
		err := s.prepare(ctx, names)
		if errors.Is(err, table.ErrSchema) {
			return fmt.Errorf("cluster: %w", err)
		}
		if ctx.Err() == nil {
			s.bulk.reportOutage(err)
		}
		if err == nil {
			break
		}
		s.bulk.sleep(ctx, retryPause)
	}
	var sweepers sync.WaitGroup
	sweepers.Go(func() { s.alone.run(ctx) })
	s.bulk.run(ctx)
	sweepers.Wait()
	s.awaitHandlers()
	return nil
}

// begin returns the names of the jobs added so far.
func (s *Scheduler) begin() ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started.IsZero() {
		return nil, errors.New("cluster: Run was already called, and a Scheduler runs only once")
	}
	s.started = time.Now()
	return slices.Collect(maps.Keys(s.jobs)), nil
}

func (s *Scheduler) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

func (s *Scheduler) prepare(ctx context.Context, added []string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := s.table.Migrate(ctx); err != nil {
		return err
	}
	s.migrated.Store(true)
	return s.table.Tx(ctx, 0, func(tx table.Tx) error { return tx.Forget(ctx, added) })
}

// inBatch calls f in the caller's transaction, or in one of its own if that is nil.
func (s *Scheduler) inBatch(ctx context.Context, tx pgx.Tx, f func(*batch) error) error {
	b := s.newBatch()
	err := s.ensureMigrated(ctx, tx)
	if err == nil {
		err = s.inTx(ctx, tx, func(tx table.Tx) error {
			b.tx = tx
			return f(b)
		})
	}
	if err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	s.tell(b.reports...)
	return nil
}

func (s *Scheduler) inTx(ctx context.Context, tx pgx.Tx, f func(table.Tx) error) error {
	if tx != nil {
		return f(s.table.In(tx))
	}
	return s.table.Tx(ctx, fullPatience, f)
}

func (s *Scheduler) ensureMigrated(ctx context.Context, tx pgx.Tx) error {
	if s.migrated.Load() {
		return nil
	}
	var ok bool
	err := s.inTx(ctx, tx, func(tx table.Tx) (err error) {
		ok, err = tx.IsMigrated(ctx)
		return err
	})
	switch {
	case err != nil || ok:
	case tx != nil:
		err = s.table.MigrateApart(ctx)
	default:
		err = s.table.Migrate(ctx)
	}
	if err == nil {
		s.migrated.Store(true)
	}
	return err
}

// shortestRetention returns the least time for which River keeps a finished job.
// The Config must have its defaults filled in.
func shortestRetention(c *river.Config) time.Duration {
	shortest := time.Duration(math.MaxInt64)
	for _, d := range []time.Duration{c.CompletedJobRetentionPeriod, c.CancelledJobRetentionPeriod, c.DiscardedJobRetentionPeriod} {
		if d != -1 { // to River, -1 means for ever
			shortest = min(shortest, d)
		}
	}
	return shortest
}
