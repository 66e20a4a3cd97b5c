package cluster

import (
	"context"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/runner"
)

type report struct {
	Tick
	Note string `json:"note"`
}

func (report) Kind() string { return "report" }

func reportJob(t *testing.T, trigger string) Job {
	t.Helper()
	return Job{Name: "report", Trigger: parse(t, trigger), Args: func(k Tick) river.JobArgs { return report{Tick: k} }}
}

func parse(t *testing.T, text string) runner.Trigger {
	t.Helper()
	trigger, err := runner.ParseTrigger(text)
	must(t, err)
	return trigger
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks that err mentions text, or is nil if text is empty.
func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}

// offline returns a Scheduler whose pool would panic if it were used.
func offline(t *testing.T, config Config) *Scheduler {
	t.Helper()
	s, err := New(new(pgxpool.Pool), config)
	must(t, err)
	return s
}

// start runs s until the test ends or stop is called.
func start(t *testing.T, s *Scheduler) (stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	var err error
	go func() {
		defer close(done)
		err = s.Run(ctx)
	}()
	stop = func() error {
		cancel()
		<-done
		return err
	}
	t.Cleanup(func() { _ = stop() })
	return stop
}

func everySecond(first, last time.Time) (all []time.Time) {
	for t := first; !t.After(last); t = t.Add(time.Second) {
		all = append(all, t)
	}
	return all
}
