// Example is one replica of a service that sends each customer a report on a
// schedule of their own. To try it on a throwaway PostgreSQL:
//
//	cluster/postgres.sh go -C cluster run ./example
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/cronexpr/cronexpr/cluster"
)

// Report is an ordinary River job, whose arguments embed a Tick.
type Report struct {
	cluster.Tick
	Customer string `json:"customer"`
}

func (Report) Kind() string { return "report" }

func send(_ context.Context, job *river.Job[Report]) error {
	fmt.Println("sending", job.Args.Customer, "the report for", job.Args.At.Format(time.RFC3339))
	return nil
}

func serve(ctx context.Context, pool *pgxpool.Pool, listener net.Listener) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(send))
	s, err := cluster.New(pool, cluster.Config{River: &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 10}},
		Workers: workers,
	}})
	if err != nil {
		return err
	}

	server := &http.Server{Handler: routes(s), ReadHeaderTimeout: 10 * time.Second}
	go func() { log.Print(server.Serve(listener)) }()

	// River cancels its jobs when the context of Start ends. Stop lets them finish.
	work := context.WithoutCancel(ctx)
	defer func() { _ = server.Shutdown(work) }()
	if !retry(ctx, func() error { return migrateRiver(ctx, pool) }) || !retry(ctx, func() error { return s.Client().Start(work) }) {
		return nil
	}
	return errors.Join(s.Run(ctx), s.Client().Stop(work))
}

// retry waits for a database that is down, which Run does by itself and River
// does not. It returns false if ctx ends first.
func retry(ctx context.Context, attempt func() error) bool {
	for told := false; ; told = true {
		err := attempt()
		if err == nil {
			return true
		}
		if !told {
			log.Print("waiting for the database: ", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return false
		}
	}
}

func migrateRiver(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func run(address, url string) error {
	if url == "" {
		return errors.New("set DATABASE_URL, or run this under cluster/postgres.sh")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("try: curl -X PUT -d 'CRON_TZ=Europe/Paris */5 * * * * *' http://%v/customers/acme", listener.Addr())
	return serve(ctx, pool, listener)
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "address of the HTTP API, which has no authentication")
	flag.Parse()
	if err := run(*address, os.Getenv("DATABASE_URL")); err != nil {
		log.Fatal(err)
	}
}
