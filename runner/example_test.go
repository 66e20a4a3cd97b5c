package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/doctest"
	"github.com/cronexpr/cronexpr/runner"
)

func sendReport(context.Context) error { return nil }

func ExampleRunner_Run() {
	r := runner.New(runner.Config{})
	err := r.Add(runner.Job{
		Name:    "report",
		Trigger: runner.Cron(cronexpr.MustParse("CRON_TZ=Europe/Berlin 0 9 * * MON-FRI")),
		Run:     sendReport,
	})
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := r.Run(ctx); err != nil {
		log.Print(err)
	}
}

func ExampleRunner_Shutdown() {
	r := runner.New(runner.Config{})
	err := r.Add(runner.Job{
		Name:    "once",
		Trigger: runner.FixedRate(time.Hour),
		Run: func(ctx context.Context) error {
			fmt.Println(runner.JobName(ctx), "stops its runner")
			return r.Shutdown(ctx) // with the job's own context, this does not wait
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Run(context.Background()))
	// Output:
	// once stops its runner
	// <nil>
}

func ExampleTrigger_UnmarshalText() {
	var config struct{ Poll, Purge runner.Trigger }
	if err := json.Unmarshal([]byte(`{"poll": "@delay 5000", "purge": "-"}`), &config); err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Poll.Delay(), config.Purge.IsOff())
	// Output: 5s true
}

func TestReportRunsOnWeekdays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // starts on Saturday 2000-01-01, 00:00 UTC
		var days []string
		r := runner.New(runner.Config{Location: time.UTC})
		defer r.Close()
		err := r.Add(runner.Job{
			Name:    "report",
			Trigger: runner.Cron(cronexpr.MustParse("0 9 * * MON-FRI")),
			Run: func(ctx context.Context) error {
				days = append(days, runner.ScheduledAt(ctx).Format("Mon"))
				return sendReport(ctx)
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		r.Start()

		time.Sleep(7 * 24 * time.Hour) // takes no real time
		synctest.Wait()                // lets what is due finish

		if want := []string{"Mon", "Tue", "Wed", "Thu", "Fri"}; !slices.Equal(days, want) {
			t.Errorf("ran on %v, want %v", days, want)
		}
	})
}

func TestManualQuotesThisFile(t *testing.T) {
	doctest.Quotes(t, "../docs/runner.md", "example_test.go")
}
