package interop

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/cronexpr/cronexpr"
)

type Report struct{}

func (Report) Kind() string { return "report" }

func TestRiverPeriodicJob(t *testing.T) {
	pool := database(t)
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

// database returns a pool on a new schema that has River's tables.
func database(t *testing.T) *pgxpool.Pool {
	url := os.Getenv("CRONEXPR_TEST_DATABASE_URL")
	if url == "" {
		t.Skip("needs PostgreSQL: run cluster/test.sh, which starts a throwaway one")
	}
	schema := "interop_" + strings.ToLower(rand.Text()[:10])
	pool, err := pgxpool.New(t.Context(), url+"&search_path="+schema)
	must(t, err)
	t.Cleanup(pool.Close)
	_, err = pool.Exec(t.Context(), "CREATE SCHEMA "+schema)
	must(t, err)
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	must(t, err)
	return pool
}
