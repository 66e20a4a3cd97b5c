package cluster_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/cluster/pgtest"
	"github.com/cronexpr/cronexpr/runner"
)

type Report struct {
	cluster.Tick
	Customer string `json:"customer"`
}

func (Report) Kind() string { return "report" }

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// open returns a scheduler whose workers print, on a database with River's tables.
func open(ctx context.Context, worked func()) (*cluster.Scheduler, *pgxpool.Pool) {
	pool, err := pgtest.Open(ctx, 0)
	check(err)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[Report]) error {
		fmt.Println(job.Args.Name, "at", job.Args.At, "for", job.Args.Customer)
		worked()
		return nil
	}))
	s, err := cluster.New(pool, cluster.Config{River: &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 10}},
		Workers: workers,
	}})
	check(err)
	return s, pool
}

var nineInParis = runner.Cron(cronexpr.MustParse("CRON_TZ=Europe/Paris 0 9 * * MON-FRI"))

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	s, pool := open(ctx, stop)
	defer pool.Close()

	// The instant has passed, so the job runs late.
	once := runner.Once(time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC))
	check(s.Put(ctx, cluster.Schedule{Name: "welcome/acme", Trigger: once, Args: Report{Customer: "acme"}}))

	check(s.Client().Start(context.Background()))
	check(s.Run(ctx))
	check(s.Client().Stop(context.Background()))
	// Output: welcome/acme at 2026-01-05 09:00:00 +0000 UTC for acme
}

func ExampleScheduler_Put() {
	ctx := context.Background()
	s, pool := open(ctx, nil)
	defer pool.Close()

	err := s.Put(ctx, cluster.Schedule{
		Name:    "customer/acme",
		Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=Europe/Paris 0 9 * * MON-FRI")),
		Args:    Report{Customer: "acme"},
	})
	check(err)

	check(s.Pause(ctx, "customer/acme"))
	status, err := s.Get(ctx, "customer/acme")
	check(err)
	fmt.Println(status.Kind, string(status.Args), status.Paused)
	// Output: report {"customer": "acme"} true
}

func ExampleScheduler_PutTx() {
	ctx := context.Background()
	s, pool := open(ctx, nil)
	defer pool.Close()

	// The customer and the schedule are stored together, or not at all.
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if err := s.PutTx(ctx, tx, cluster.Schedule{Name: "customer/acme", Trigger: nineInParis, Args: Report{Customer: "acme"}}); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "INSERT INTO no_such_table VALUES ('acme')")
		return err
	})
	fmt.Println(err != nil)
	_, err = s.Get(ctx, "customer/acme")
	fmt.Println(err)
	// Output:
	// true
	// cluster: schedule "customer/acme": no such job
}

func ExampleScheduler_List() {
	ctx := context.Background()
	s, pool := open(ctx, nil)
	defer pool.Close()
	for _, name := range []string{"customer/acme", "customer/birch", "customer/cedar", "invoices"} {
		check(s.Put(ctx, cluster.Schedule{Name: name, Trigger: nineInParis, Args: Report{}}))
	}

	for after := ""; ; {
		page, err := s.List(ctx, "customer/", after, 2)
		check(err)
		for _, status := range page {
			fmt.Println(status.Name)
			after = status.Name
		}
		if len(page) < 2 {
			break
		}
	}
	// Output:
	// customer/acme
	// customer/birch
	// customer/cedar
}

func ExampleScheduler_Backfill() {
	ctx := context.Background()
	s, pool := open(ctx, nil)
	defer pool.Close()
	check(s.Put(ctx, cluster.Schedule{Name: "customer/acme", Trigger: nineInParis, Args: Report{Customer: "acme"}}))

	january := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	fmt.Println(s.Backfill(ctx, "customer/acme", january, january.AddDate(0, 1, 0)))
	// Output: 22 <nil>
}

func ExampleScheduler_Add() {
	s, pool := open(context.Background(), nil)
	defer pool.Close()

	err := s.Add(cluster.Job{
		Name:    "digest",
		Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=UTC 0 6 * * *")),
		Args:    func(t cluster.Tick) river.JobArgs { return Report{Tick: t, Customer: "all"} },
	})
	fmt.Println(err)

	err = s.Add(cluster.Job{Name: "zoneless", Trigger: runner.Cron(cronexpr.MustParse("0 6 * * *"))})
	fmt.Println(err)
	// Output:
	// <nil>
	// cluster: job "zoneless": not valid: the trigger has no zone, so each replica would read it in its own: bind a named zone, as in CRON_TZ=Europe/Paris or CRON_TZ=UTC
}
