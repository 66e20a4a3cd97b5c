package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/runner"
)

// TestMain makes this binary a replica when spawn starts it.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "replica" {
		log.Fatal(serveReplica(os.Args[2], os.Args[3]))
	}
	m.Run()
}

// A skewedClock is what River sees on a machine whose clock is wrong.
type skewedClock time.Duration

func (c skewedClock) Now() time.Time     { return time.Now().Add(time.Duration(c)) }
func (skewedClock) NowOrNil() *time.Time { return nil }

// serveReplica runs until it is killed or its parent has gone. The replica
// called "doomed" never finishes a job.
func serveReplica(name, skewText string) error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	skew, err := time.ParseDuration(skewText)
	if err != nil {
		return err
	}
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[report]) error {
		if name == "doomed" {
			fmt.Println("working")
			select {}
		}
		_, err := pool.Exec(ctx, "INSERT INTO worked VALUES ($1)", job.Args.At)
		return err
	}))
	s, err := New(pool, Config{River: &river.Config{
		ID:                   name,
		JobTimeout:           3 * time.Second,
		RescueStuckJobsAfter: 3 * time.Second,
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2}},
		Workers:              workers,
		Test:                 river.TestConfig{Time: skewedClock(skew)},
		Middleware: afterInsert(func(r *rivertype.JobInsertResult) {
			fmt.Printf("duplicate=%t\n", r.UniqueSkippedAsDuplicate)
		}),
	}})
	if err != nil {
		return err
	}
	s.skew = skew
	err = s.Add(Job{
		Name:    "report",
		Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=Europe/Paris * * * * * *")),
		Args:    func(k Tick) river.JobArgs { return report{k, name} },
	})
	if err != nil {
		return err
	}
	if err := s.Client().Start(ctx); err != nil {
		return err
	}
	return s.Run(ctx)
}

// A replica is a process that runs serveReplica.
type replica struct {
	kill func() // with SIGKILL

	mu     sync.Mutex
	output bytes.Buffer
}

func spawn(t *testing.T, pool *pgxpool.Pool, name, zone string, skew time.Duration) *replica {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	r := new(replica)
	cmd := exec.Command(self, "replica", name, skew.String())
	cmd.Env = append(os.Environ(), "DATABASE_URL="+pool.Config().ConnString(), "TZ="+zone, "GORACE=halt_on_error=1")
	cmd.Stdout, cmd.Stderr = r, r
	_, err = cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	r.kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // if it had ended, its state says how
		_ = cmd.Wait()
		if cmd.ProcessState.Exited() {
			t.Errorf("replica %s ended by itself: %v", name, cmd.ProcessState)
		}
	})
	t.Cleanup(func() {
		r.kill()
		if t.Failed() {
			t.Logf("replica %s said:\n%s", name, &r.output)
		}
	})
	return r
}

func (r *replica) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output.Write(p)
}

// said counts text in the replica's output.
func (r *replica) said(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.output.String(), text)
}
