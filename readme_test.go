package cronexpr_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/doctest"
	"github.com/cronexpr/cronexpr/runner"
)

func Example() {
	e, err := cronexpr.Parse("CRON_TZ=Europe/Paris 0 0 9 LW * ?")
	if err != nil {
		log.Fatal(err) // names the field and the byte, and says how to mend it
	}
	fmt.Println(e.Describe()) // At 09:00 on the last weekday of every month (Europe/Paris time)
	fmt.Println(e.Next(time.Now()))
}

func sendReport(context.Context) error { return nil }
func ping(context.Context) error       { return nil }
func drain(context.Context) error      { return nil }

func Example_runner() {
	r, err := runner.Open("jobs.progress", runner.Config{}) // or New, to keep nothing
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		r.Add(runner.Job{Name: "report", Trigger: runner.Cron(cronexpr.MustParse("30 2 * * MON-FRI")), Run: sendReport}),
		r.Add(runner.Job{Name: "ping", Trigger: runner.FixedRate(time.Minute), Run: ping}),        // from start to start
		r.Add(runner.Job{Name: "drain", Trigger: runner.FixedDelay(5 * time.Second), Run: drain}), // from end to start
	)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := r.Run(ctx); err != nil {
		log.Print(err)
	}
}

func TestReadmeSnippetsAreCompiled(t *testing.T) { doctest.Quotes(t, "README.md", "readme_test.go") }

func TestManualQuotesTheExamples(t *testing.T) {
	doctest.Quotes(t, "docs/whole-schedules.md", "example_test.go")
}
