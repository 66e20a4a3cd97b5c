//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

// added is a burst of schedules that every replica has in its code.
func (t *trial) added(ctx context.Context) error {
	start := time.Now()
	at := start.Add(time.Second + time.Duration(t.due)*250*time.Microsecond).Truncate(time.Second)
	err := os.WriteFile(filepath.Join(t.dir, "due"), fmt.Append(nil, t.due, at.Unix()), 0o600)
	if err == nil {
		err = t.spawn(3, adding)
	}
	if err == nil {
		err = t.await(ctx, 250*time.Millisecond, "SELECT count(*) = $1 FROM cronexpr_schedule", t.due)
	}
	if err != nil {
		return err
	}
	t.printf("The first start of three replicas that each add %d jobs: %.2f s", t.due, time.Since(start).Seconds())
	time.Sleep(time.Until(at))
	if err := t.await(ctx, 100*time.Millisecond, "SELECT count(*) >= $1 FROM river_job", t.due); err != nil {
		return err
	}
	t.printf("Enqueued: %.2f s. Peak memory of a replica: %s", time.Since(at).Seconds(), t.peakMemory())
	return t.oneJobEach(ctx, at)
}

func addDue(s *cluster.Scheduler, dir string) error {
	var n int
	var at int64
	text, err := os.ReadFile(filepath.Join(dir, "due"))
	if err == nil {
		_, err = fmt.Sscan(string(text), &n, &at)
	}
	for i := range n {
		err = errors.Join(err, s.Add(cluster.Job{Name: customer(i), Trigger: runner.Once(time.Unix(at, 0).UTC()), Args: func(t cluster.Tick) river.JobArgs { return report{t, i} }}))
	}
	return err
}
