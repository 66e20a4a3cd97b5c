//go:build unix

package main

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

var zones = []string{
	"America/New_York", "Asia/Kathmandu", "Europe/Berlin", "UTC", "America/Los_Angeles", "America/Sao_Paulo", "Europe/London",
	"Africa/Cairo", "Asia/Kolkata", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland",
}

func customer(i int) string { return fmt.Sprintf("customer/%d", i) }

// daily returns the schedules of customers first to last-1. Each has one of
// the zones, and fires every day at the time of day of at(i) there.
func daily(first, last int, at func(i int) time.Time) (schedules []cluster.Schedule, err error) {
	locations := make([]*time.Location, len(zones))
	for i, name := range zones {
		locations[i], err = time.LoadLocation(name)
		if err != nil {
			return nil, err
		}
	}
	for i := first; i < last; i++ {
		local := at(i).In(locations[i%len(zones)])
		trigger, err := runner.ParseTrigger(fmt.Sprintf("CRON_TZ=%v %s * * *", local.Location(), local.Format("05 04 15")))
		if err != nil {
			return nil, err
		}
		schedules = append(schedules, cluster.Schedule{Name: customer(i), Trigger: trigger, Args: report{Customer: i}})
	}
	return schedules, nil
}

// putDue stores schedules that are all due at one instant. It says when that is
// and how long Put took. If Put overruns lead it tries again with more.
func (t *trial) putDue(ctx context.Context, lead time.Duration) (at time.Time, took time.Duration, err error) {
	for ; ; lead *= 2 {
		at = time.Now().Add(lead + time.Second).Truncate(time.Second)
		schedules, err := daily(0, t.due, func(int) time.Time { return at })
		if err != nil {
			return at, 0, err
		}
		start := time.Now()
		if err := t.scheduler.Put(ctx, schedules...); err != nil || time.Now().Before(at) {
			return at, time.Since(start), err
		}
		t.printf("(Put ended after its schedules were due; trying again)")
	}
}

// poll calls done until it is true, for up to five minutes.
func poll(ctx context.Context, period time.Duration, what string, done func() (bool, error)) error {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(period) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up waiting for: %s", what)
}

// await polls a query until it is true.
func (t *trial) await(ctx context.Context, period time.Duration, query string, args ...any) error {
	return poll(ctx, period, query, func() (ok bool, err error) {
		err = t.pool.QueryRow(ctx, query, args...).Scan(&ok)
		return ok, err
	})
}

// drained waits until no stored schedule is left to claim for at.
func (t *trial) drained(ctx context.Context, at time.Time) error {
	const first = "(SELECT due_at FROM cronexpr_schedule WHERE due_at IS NOT NULL AND %s ORDER BY alone, due_at LIMIT 1)"
	time.Sleep(time.Until(at))
	return t.await(ctx, 20*time.Millisecond, fmt.Sprintf("SELECT least("+first+", "+first+") > $1", "alone = false", "alone = true"), at)
}

// oneJobEach checks that each customer has exactly one job for at.
func (t *trial) oneJobEach(ctx context.Context, at time.Time) error {
	// A row that went to the back of the queue escapes drained.
	if err := t.await(ctx, 100*time.Millisecond, "SELECT NOT EXISTS (SELECT FROM cronexpr_schedule WHERE next_at <= $1)", at); err != nil {
		return err
	}
	var jobs, customers int
	err := t.pool.QueryRow(ctx, `SELECT count(*), count(DISTINCT args->'customer') FROM river_job
		WHERE (args->>'cron_at')::timestamptz = $1 AND args->>'cron_name' = 'customer/' || (args->>'customer')`, at).Scan(&jobs, &customers)
	if err == nil && (jobs != t.due || customers != t.due) {
		err = fmt.Errorf("%d customers were due at %v, and %d of them got %d jobs", t.due, at, customers, jobs)
	}
	return err
}
