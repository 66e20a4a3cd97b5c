package pgtest_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

type Report struct{ cluster.Tick }

func (Report) Kind() string { return "report" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var weekdayReport = cluster.Schedule{Name: "report", Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=UTC 0 9 * * MON-FRI")), Args: Report{}}

func TestNoReportAtTheWeekend(t *testing.T) {
	saturday := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	monday := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

	pool, setClock := pgtest.WithClock(t, saturday)
	events := make(chan cluster.Event, 10)
	s, err := cluster.New(pool, cluster.Config{OnEvent: func(ev cluster.Event) { events <- ev }})
	must(t, err)
	must(t, s.Put(t.Context(), weekdayReport))
	go func() { _ = s.Run(t.Context()) }()

	setClock(monday)
	if ev := <-events; ev.Outcome != cluster.Enqueued || !ev.Scheduled.Equal(monday) {
		t.Errorf("got %+v", ev)
	}
}

func TestWorkersRunWhateverTheClockSays(t *testing.T) {
	for _, year := range []int{2001, 2091} { // 1 January is a Monday
		start := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		pool, setClock := pgtest.WithClock(t, start)
		worked := make(chan time.Time, 1)
		workers := river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[Report]) error { worked <- job.Args.At; return nil }))
		s, err := cluster.New(pool, cluster.Config{River: &river.Config{Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}}})
		must(t, err)
		must(t, s.Put(t.Context(), weekdayReport))
		must(t, s.Client().Start(t.Context()))
		t.Cleanup(func() { <-s.Client().Stopped() })
		go func() { _ = s.Run(t.Context()) }()
		setClock(start.Add(9 * time.Hour))
		pgtest.Wait(t, "the job", func() bool { return len(worked) > 0 })
		if at := <-worked; !at.Equal(start.Add(9 * time.Hour)) {
			t.Errorf("the job is for %v", at)
		}
	}
}

func TestEveryFormOfConnectionStringAndNothingIsLeftBehind(t *testing.T) {
	pool := pgtest.Schema(t, -1)
	c := pool.Config().ConnConfig
	for _, server := range []string{
		fmt.Sprintf("postgres://%s:%s@%s:%d/%s", c.User, c.Password, c.Host, c.Port, c.Database),
		fmt.Sprintf("user=%s password=%s host=%s port=%d dbname=%s", c.User, c.Password, c.Host, c.Port, c.Database),
	} {
		var schema string
		t.Run("", func(t *testing.T) {
			t.Setenv("CRONEXPR_TEST_DATABASE_URL", server)
			must(t, pgtest.River(t).QueryRow(t.Context(), "SELECT current_schema(), count(*) FROM river_job").Scan(&schema, nil))
		})
		var left bool
		must(t, pool.QueryRow(t.Context(), "SELECT to_regnamespace($1) IS NOT NULL", schema).Scan(&left))
		if left {
			t.Errorf("the schema %s is left", schema)
		}
	}
}
