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

func ExampleOpen() {
	r, err := runner.Open("/var/lib/app/jobs", runner.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	// If the process is down at 09:00, the report goes out when it is back.
	err = r.Add(runner.Job{Name: "report", Trigger: runner.Cron(cronexpr.MustParse("0 9 * * *")), Run: sendReport})
	if err != nil {
		log.Fatal(err)
	}
	r.Start()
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

func ExampleEveryMonths() {
	at := time.Date(2027, time.January, 31, 9, 0, 0, 0, time.UTC)
	billing := runner.EveryMonths(1, at)
	for range 3 {
		at = billing.Next(at)
		fmt.Println(at.Format("2 January 15:04"))
	}
	// Output:
	// 28 February 09:00
	// 31 March 09:00
	// 30 April 09:00
}

func ExampleParseTrigger() {
	t, err := runner.ParseTrigger("CRON_TZ=Europe/Berlin @every 2w from 2027-01-04T09:00")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Describe())
	fmt.Println(t.Next(time.Date(2027, time.July, 1, 0, 0, 0, 0, time.UTC)))
	// Output:
	// Every 2 weeks on Monday at 09:00 (Europe/Berlin time), starting on 4 January 2027
	// 2027-07-05 09:00:00 +0200 CEST
}

func ExampleUnion() {
	t := runner.Union(runner.Cron(cronexpr.MustParse("0 9 * * MON-FRI")), runner.Cron(cronexpr.MustParse("0 12 * * SAT")))
	at := time.Date(2027, time.January, 8, 0, 0, 0, 0, time.UTC)
	for range 3 {
		at = t.Next(at)
		fmt.Println(at.Format("Mon 15:04"))
	}
	// Output:
	// Fri 09:00
	// Sat 12:00
	// Mon 09:00
}

func ExampleConfig_wrap() {
	r := runner.New(runner.Config{Wrap: func(ctx context.Context, run func(context.Context) error) error {
		fmt.Println("before", runner.JobName(ctx))
		defer fmt.Println("after", runner.JobName(ctx))
		return run(ctx)
	}})
	if err := r.Add(runner.Job{Name: "stop", Trigger: runner.Once(time.Now()), Run: r.Shutdown}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Run(context.Background()))
	// Output:
	// before stop
	// after stop
	// <nil>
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
