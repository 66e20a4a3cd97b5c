// Example is one replica of a service that sends a report every five seconds.
// Start several with the same DATABASE_URL: each report is sent by one of them.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

// Report is an ordinary River job, whose arguments embed the tick.
type Report struct{ cluster.Tick }

func (Report) Kind() string { return "report" }

func send(_ context.Context, job *river.Job[Report]) error {
	fmt.Println("sending the report for", job.Args.At.Format(time.RFC3339))
	return nil
}

func serve(ctx context.Context, pool *pgxpool.Pool) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(send))

	s, err := cluster.New(pool, cluster.Config{River: &river.Config{
		Queues:     map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 10}},
		Workers:    workers,
		JobTimeout: 10 * time.Minute, // River's default is one minute
	}})
	if err != nil {
		return err
	}
	err = s.Add(cluster.Job{
		Name:    "report",
		Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=UTC */5 * * * * *")),
		Args:    func(t cluster.Tick) river.JobArgs { return Report{t} },
	})
	if err != nil {
		return err
	}

	// River cancels its jobs when the context of Start ends. Stop lets them finish.
	work := context.WithoutCancel(ctx)
	if err := s.Client().Start(work); err != nil {
		return err
	}
	return errors.Join(s.Run(ctx), s.Client().Stop(work))
}

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func run(args []string) error {
	command := serve
	switch {
	case len(args) == 1 && args[0] == "migrate":
		command = migrate
	case len(args) > 0:
		return errors.New("usage: example [migrate]")
	}
	url := os.Getenv("DATABASE_URL")
	if url == "" {
		return errors.New("set DATABASE_URL, as in postgres://localhost/example")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	return command(ctx, pool)
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
