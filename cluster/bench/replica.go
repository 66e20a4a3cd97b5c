//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster"
	"github.com/cronexpr/cronexpr/runner"
)

type report struct {
	cluster.Tick
	Customer int `json:"customer"`
}

func (report) Kind() string { return "report" }

// A chore is a job that keeps a replica busy when a fault strikes. A replica works
// one at a time.
type chore struct{}

func (chore) Kind() string { return "chore" }

func (chore) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: "chores"} }

// The roles of a replica.
const (
	enqueuing = "enqueuing"
	adding    = "adding"  // it adds the jobs that the file "due" describes
	working   = "working" // it also works jobs, adds one, and can be made to freeze
)

// trap is a file. The replica that removes it freezes in the middle of a batch.
const trap = "trap"

var everySecond = runner.FixedRate(time.Second).From(time.Unix(0, 0))

// serveIfReplica does not return in a process that spawn started.
func serveIfReplica() {
	if len(os.Args) != 4 || os.Args[1] != "replica" {
		return
	}
	go func() { // the parent has gone
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	if err := serve(os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func serve(role, dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	config.ConnConfig.Tracer = &pollSpy{polled: sync.OnceFunc(func() { fmt.Println() })}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	if role != working {
		s, err := cluster.New(pool, cluster.Config{})
		if err == nil && role == adding {
			err = addDue(s, dir)
		}
		if err != nil {
			return err
		}
		return s.Run(ctx)
	}

	freeze := func(ctx context.Context, jobs []*rivertype.JobInsertParams, insert func(context.Context) ([]*rivertype.JobInsertResult, error)) ([]*rivertype.JobInsertResult, error) {
		results, err := insert(ctx)
		if err == nil && len(jobs) >= 50 && os.Remove(filepath.Join(dir, trap)) == nil {
			err = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		}
		return results, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[report]) error { return nil }))
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[chore]) error { time.Sleep(1500 * time.Millisecond); return nil }))
	s, err := cluster.New(pool, cluster.Config{River: &river.Config{
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 500}, "chores": {MaxWorkers: 1}},
		Workers:              workers,
		JobTimeout:           2 * time.Second,
		RescueStuckJobsAfter: 2 * time.Second, // in place of an hour
		Middleware:           []rivertype.Middleware{river.JobInsertMiddlewareFunc(freeze)},
		Logger:               slog.New(slog.DiscardHandler),
	}})
	if err != nil {
		return err
	}
	err = s.Add(cluster.Job{Name: "second/added", Trigger: everySecond, Args: func(t cluster.Tick) river.JobArgs { return report{Tick: t} }})
	if err != nil {
		return err
	}
	work := context.WithoutCancel(ctx)
	if err := s.Client().Start(work); err != nil {
		return err
	}
	return errors.Join(s.Run(ctx), s.Client().Stop(work))
}

// A pollSpy calls polled whenever a replica looks for rows that are due.
type pollSpy struct{ polled func() }

func (p *pollSpy) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.HasPrefix(query.SQL, "-- peek") {
		p.polled()
	}
	return ctx
}

func (*pollSpy) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

type replica struct{ *exec.Cmd }

// spawn starts n replicas, each in a zone of its own, and waits until they run.
func (t *trial) spawn(n int, role string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var ready []io.Reader
	for range n {
		cmd := exec.Command(self, "replica", role, t.dir)
		cmd.Env = append(os.Environ(), "DATABASE_URL="+t.pool.Config().ConnString(), "TZ="+zones[len(t.replicas)], "GORACE=halt_on_error=1")
		cmd.Stderr = os.Stderr
		if _, err := cmd.StdinPipe(); err != nil {
			return err
		}
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			return err
		}
		ready = append(ready, stdout)
		if err := cmd.Start(); err != nil {
			return err
		}
		t.replicas = append(t.replicas, &replica{cmd})
	}
	for _, r := range ready {
		if _, err := r.Read(make([]byte, 1)); err != nil {
			return fmt.Errorf("waiting for a replica to poll: %w", err)
		}
	}
	return nil
}

func (t *trial) killAll() {
	for _, r := range t.replicas {
		r.kill()
	}
	t.replicas = nil
}

func (r *replica) kill() {
	_ = r.Process.Kill() // fails only if it has ended
	_ = r.Wait()
}

func (r *replica) hasFrozen() bool {
	var status syscall.WaitStatus
	pid, _ := syscall.Wait4(r.Process.Pid, &status, syscall.WUNTRACED|syscall.WNOHANG, nil)
	return pid > 0 && status.Stopped()
}

// peakMemory returns the most that any replica has had resident, where Linux tells.
func (t *trial) peakMemory() string {
	peak := 0
	for _, r := range t.replicas {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.Process.Pid))
		m := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
		if m == nil {
			return "unknown"
		}
		kB, _ := strconv.Atoi(string(m[1]))
		peak = max(peak, kB)
	}
	return fmt.Sprintf("%.0f MB", float64(peak)*1024/1e6)
}
