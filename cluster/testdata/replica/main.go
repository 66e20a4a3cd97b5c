// Replica is built on two releases by the test of a rolling upgrade. It has a
// stored schedule and an added one, and tags their jobs with its argument.
// A third fires at odd seconds if that is "new", and else at even ones.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

type note struct{ cluster.Tick }

func (note) Kind() string { return "note" }

func tag(_ context.Context, job *rivertype.JobInsertParams) error {
	job.Tags = os.Args[1:]
	return nil
}

func run(ctx context.Context) error {
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	s, err := cluster.New(pool, cluster.Config{River: &river.Config{Hooks: []rivertype.Hook{river.HookInsertBeginFunc(tag)}}})
	if err != nil {
		return err
	}
	changed := runner.Cron(cronexpr.MustParse("CRON_TZ=UTC 0/2 * * * * *"))
	if os.Args[1] == "new" {
		changed = runner.Cron(cronexpr.MustParse("CRON_TZ=UTC 1/2 * * * * *"))
	}
	args := func(t cluster.Tick) river.JobArgs { return note{t} }
	often := runner.FixedRate(100 * time.Millisecond)
	err = errors.Join(
		s.Put(context.WithoutCancel(ctx), cluster.Schedule{Name: "stored", Trigger: often, Args: note{}, CatchUp: cluster.CatchUpAll}),
		s.Add(cluster.Job{Name: "added", Trigger: often, Args: args, CatchUp: cluster.CatchUpAll}),
		s.Add(cluster.Job{Name: "changed", Trigger: changed, Args: args}),
	)
	if err != nil {
		return err
	}
	return s.Run(ctx)
}

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}
