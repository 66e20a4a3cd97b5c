//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/internal/outage"
)

// faults strikes four times, each during a burst and while one replica has
// inserted a batch of jobs and not committed it. The replicas work the jobs too.
// Schedules that fire every second run throughout, and must show no gap.
func (t *trial) faults(ctx context.Context) error {
	err := t.scheduler.Put(ctx, cluster.Schedule{Name: "second/all", Trigger: everySecond, Args: report{}, CatchUp: cluster.CatchUpAll})
	if err == nil {
		err = t.spawn(3, working)
	}
	if err != nil {
		return err
	}
	lead := time.Second/2 + time.Duration(t.due)*200*time.Microsecond
	for _, fault := range []struct {
		name   string
		strike func(context.Context, *replica) error
	}{
		{"SIGKILL", t.killReplica},
		{"A frozen replica", func(context.Context, *replica) error { return nil }},
		{"A PostgreSQL crash", t.crashDatabase},
		{"A restart of everything", t.restartAll},
	} {
		at, victim, err := t.trapReplica(ctx, lead)
		if err == nil {
			err = fault.strike(ctx, victim)
		}
		if err == nil {
			err = t.oneJobEach(ctx, at)
		}
		took := time.Since(at)
		_ = victim.thaw() // fails if it is dead
		if err == nil {
			err = t.noGaps(ctx, "second/%")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", fault.name, err)
		}
		t.printf("%s: one job for each of %d fire times, after %.1f s", fault.name, t.due, took.Seconds())
	}

	var last, again int
	err = t.pool.QueryRow(ctx, "SELECT max(id) FROM river_job").Scan(&last)
	if err == nil {
		err = t.await(ctx, 250*time.Millisecond, "SELECT NOT EXISTS (SELECT FROM river_job WHERE id <= $1 AND state <> 'completed')", last)
	}
	if err == nil {
		err = t.pool.QueryRow(ctx, "SELECT count(*) FROM river_job WHERE attempt > 1").Scan(&again)
	}
	if err == nil {
		t.printf("Every job completed, %d of them after River's rescue from an interrupted attempt", again)
	}
	return err
}

// trapReplica starts a burst, and returns the replica that froze in it.
func (t *trial) trapReplica(ctx context.Context, lead time.Duration) (at time.Time, victim *replica, err error) {
	if err := os.WriteFile(filepath.Join(t.dir, trap), nil, 0o600); err != nil {
		return at, nil, err
	}
	at, _, err = t.putDue(ctx, lead)
	if err != nil {
		return at, nil, err
	}
	time.Sleep(time.Until(at) - time.Second/3)
	if _, err := t.scheduler.Client().InsertMany(ctx, slices.Repeat([]river.InsertManyParams{{Args: chore{}}}, len(t.replicas))); err != nil {
		return at, nil, err
	}
	err = poll(ctx, time.Millisecond, "a replica to freeze", func() (bool, error) {
		if i := slices.IndexFunc(t.replicas, (*replica).hasFrozen); i >= 0 {
			victim = t.replicas[i]
		}
		return victim != nil, nil
	})
	return at, victim, err
}

func (r *replica) thaw() error {
	if r == nil {
		return nil
	}
	return r.Process.Signal(syscall.SIGCONT)
}

func (t *trial) killReplica(_ context.Context, victim *replica) error {
	victim.kill()
	t.replicas = slices.DeleteFunc(t.replicas, func(r *replica) bool { return r == victim })
	return t.spawn(1, working)
}

func (t *trial) crashDatabase(_ context.Context, victim *replica) error {
	defer t.pool.Reset()
	return outage.Crash(func() {
		_ = victim.thaw()
		time.Sleep(2 * time.Second) // the outage
	})
}

func (t *trial) restartAll(ctx context.Context, victim *replica) error {
	var errs []error
	for _, r := range t.replicas {
		errs = append(errs, r.Process.Signal(syscall.SIGTERM))
	}
	errs = append(errs, victim.thaw())
	for _, r := range t.replicas {
		errs = append(errs, r.Wait())
	}
	t.replicas = nil
	if err := errors.Join(append(errs, t.crashDatabase(ctx, nil))...); err != nil {
		return err
	}
	return t.spawn(3, working)
}

// noGaps checks schedules that fire every second, once they have reached now.
func (t *trial) noGaps(ctx context.Context, pattern string) error {
	err := t.await(ctx, 50*time.Millisecond, "SELECT bool_and(next_at > $1) FROM cronexpr_schedule WHERE name LIKE $2", time.Now(), pattern)
	if err != nil {
		return err
	}
	var faulty *string
	err = t.pool.QueryRow(ctx, `SELECT string_agg(name, ', ') FROM (
		SELECT name FROM (SELECT args->>'cron_name', (args->>'cron_at')::timestamptz FROM river_job) AS job (name, at) WHERE name LIKE $1
		GROUP BY name HAVING count(*) <> count(DISTINCT at) OR count(*) <> 1 + extract(epoch FROM max(at) - min(at))) AS faulty`, pattern).Scan(&faulty)
	if err == nil && faulty != nil {
		err = fmt.Errorf("a fire time was lost or doubled in %s", *faulty)
	}
	return err
}
