package interop

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

type Report struct{}

func (Report) Kind() string { return "report" }

func TestRiverPeriodicJob(t *testing.T) {
	pool := pgtest.River(t)
	loc, err := time.LoadLocation("Asia/Kathmandu")
	must(t, err)
	// Every other second of the next few minutes, by a clock whose minutes are
	// not the process's: read in the wrong zone, it would not fire in time.
	minute := time.Now().In(loc).Minute()
	e, err := cronexpr.Parse(fmt.Sprintf("*/2 %d-%d * * * *", minute, (minute+5)%60))
	must(t, err)

	scheduled := make(chan time.Time, 1000)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[Report]) error {
		scheduled <- job.ScheduledAt
		return nil
	}))
	config := &river.Config{Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}, Workers: workers}

	config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(
		e.In(loc),
		func() (river.JobArgs, *river.InsertOpts) { return Report{}, nil },
		nil,
	))

	config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(
		cronexpr.MustParse("0 0 31 2 *"),
		func() (river.JobArgs, *river.InsertOpts) {
			t.Error("River ran an expression that has no fire time")
			return nil, nil
		},
		nil,
	))
	client, err := river.NewClient(riverpgxv5.New(pool), config)
	must(t, err)
	must(t, client.Start(t.Context()))
	t.Cleanup(func() { <-client.Stopped() })

	var got []time.Time
	for deadline := time.After(2 * time.Minute); len(got) < 3; {
		select {
		case at := <-scheduled:
			got = append(got, at)
		case <-deadline:
			t.Fatalf("timed out with jobs for %v", got)
		}
	}
	first := got[0].Truncate(2 * time.Second)
	if want := []time.Time{first, first.Add(2 * time.Second), first.Add(4 * time.Second)}; !slices.EqualFunc(got, want, time.Time.Equal) {
		t.Errorf("jobs are for %v, want %v", got, want)
	}
}
