package cronexpr_test

import (
	"context"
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

func Example_runner() {
	r := runner.New(runner.Config{})
	err := r.Add(runner.Job{
		Name:    "report",
		Trigger: runner.Cron(cronexpr.MustParse("30 2 * * MON-FRI")),
		Run:     sendReport, // func(context.Context) error
	})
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
