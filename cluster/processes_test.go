package cluster

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

// waitForTicks waits until there is a job for n seconds from now or later.
func waitForTicks(t *testing.T, pool *pgxpool.Pool, n time.Duration) {
	t.Helper()
	target := time.Now().Add(n * time.Second)
	pgtest.Wait(t, "more jobs", func() bool { return slices.ContainsFunc(enqueued(t, pool), target.Before) })
}

// wantEveryTickOnce checks the jobs so far, and returns their ticks. A gap gets
// time to close, since a replica that has just joined may be ahead of the rest.
func wantEveryTickOnce(t *testing.T, pool *pgxpool.Pool) (ticks []time.Time) {
	t.Helper()
	pgtest.Wait(t, "every tick to have a job", func() bool {
		ticks = enqueued(t, pool)
		if n := len(slices.CompactFunc(slices.Clone(ticks), time.Time.Equal)); n != len(ticks) {
			t.Fatalf("%d jobs for %d ticks: %v", len(ticks), n, ticks)
		}
		return slices.EqualFunc(ticks, everySecond(ticks[0], ticks[len(ticks)-1]), time.Time.Equal)
	})
	return ticks
}

func TestThreeProcesses(t *testing.T) {
	pool := pgtest.River(t)
	_, err := pool.Exec(t.Context(), "CREATE TABLE worked (tick timestamptz)")
	must(t, err)

	// The replica to be killed is the one whose loss hurts most: River's leader,
	// in the middle of a job, and with its fast clock the first to each insert.
	doomed := spawn(t, pool, "doomed", "Asia/Kathmandu", 3*time.Second)
	pgtest.Wait(t, "a leader at work", func() bool {
		return doomed.said("working") > 0 && slices.Contains(column[string](t, pool, "SELECT leader_id FROM river_leader"), "doomed")
	})
	// The others start once their clocks have passed the first tick, so that
	// none has an earlier one of its own.
	first := enqueued(t, pool)[0]
	const slowBy = 2 * time.Second
	pgtest.Wait(t, "the first tick", func() bool { return time.Since(first) > slowBy })
	steady := spawn(t, pool, "steady", "UTC", 0)
	slow := spawn(t, pool, "slow", "America/New_York", -slowBy)
	pgtest.Wait(t, "all three to insert", func() bool { return steady.said("duplicate=") >= 3 && slow.said("duplicate=") >= 3 })
	wantEveryTickOnce(t, pool)

	must(t, pgtest.Crash(func() {
		down := time.Now()
		pgtest.Wait(t, "several ticks to fail everywhere", func() bool {
			return time.Since(down) > 4*time.Second &&
				doomed.said("will retry") > 0 && steady.said("will retry") > 0 && slow.said("will retry") > 0
		})
	}))
	pool.Reset()
	waitForTicks(t, pool, 4)
	wantEveryTickOnce(t, pool)

	doomed.kill()
	waitForTicks(t, pool, 6) // beyond all that its fast clock had reached
	ticks := wantEveryTickOnce(t, pool)

	pgtest.Wait(t, "every tick to be worked", func() bool {
		worked := column[time.Time](t, pool, "SELECT tick FROM worked")
		return !slices.ContainsFunc(ticks, func(tick time.Time) bool { return !slices.ContainsFunc(worked, tick.Equal) })
	})
	if rescued := column[int](t, pool, "SELECT id FROM river_job WHERE attempted_by[1] = 'doomed' AND attempt > 1"); len(rescued) == 0 {
		t.Error("no job of the killed replica was worked again")
	}

	steady.kill()
	waitForTicks(t, pool, 2)
	slow.kill()
	ticks = wantEveryTickOnce(t, pool)
	dropped := doomed.said("duplicate=true") + steady.said("duplicate=true") + slow.said("duplicate=true")
	if dropped == 0 {
		t.Error("the replicas never met on a tick")
	}
	t.Logf("%d ticks, one job each; %d duplicates dropped", len(ticks), dropped)
}
