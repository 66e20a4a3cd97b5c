package recipes

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/internal/doctest"
	"github.com/cronexpr/cronexpr/runner"
)

func TestDocsQuoteTheTests(t *testing.T) {
	doctest.Quotes(t, "../../docs/recipes.md", "tracing_test.go", "metrics_test.go", "retry_test.go")
}

// runFor runs a job named report for d. It must be called in a synctest bubble.
func runFor(t *testing.T, d time.Duration, config runner.Config, job runner.Job) runner.Status {
	t.Helper()
	job.Name, job.OnError = "report", func(error) {}
	r := runner.New(config)
	defer r.Close()
	if err := r.Add(job); err != nil {
		t.Fatal(err)
	}
	r.Start()
	time.Sleep(d)
	synctest.Wait()
	status, _ := r.Status(job.Name)
	return status
}

// inTurn returns a job function that calls the next of runs each time, and then the last again.
func inTurn(runs ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		run := runs[0]
		runs = runs[min(1, len(runs)-1):]
		return run(ctx)
	}
}

func succeed(context.Context) error { return nil }
func explode(context.Context) error { panic("boom") }
