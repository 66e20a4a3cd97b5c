package cluster

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cronexpr/cronexpr/runner"
)

// The runner wakes the enqueuer, so the two must agree on every instant.
func TestTicksAreTheRunnersFireTimes(t *testing.T) {
	for _, text := range []string{
		"CRON_TZ=Asia/Kathmandu 0 */5 * * *",
		"CRON_TZ=UTC @hourly from 2000-01-01T03:00:00Z until 2000-01-01T07:00:00Z",
		"CRON_TZ=UTC @hourly from 2000-01-01T03:00:01Z until 2000-01-01T06:59:59Z",
		"@every 97m from 1999-12-31T11:22:33+05:45",
		"@every 97m0.0007s from 1601-01-01T00:00:01Z",
		"@every 2h from 2000-01-01T05:00:00Z until 2000-01-01T11:00:00Z",
	} {
		t.Run(text, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Minute)
				begin := time.Now()
				fired := make(chan time.Time, 100)
				r := runner.New(runner.Config{})
				must(t, r.Add(runner.Job{Name: "job", Trigger: parse(t, text), Run: func(ctx context.Context) error {
					fired <- runner.ScheduledAt(ctx)
					return nil
				}}))
				r.Start()
				time.Sleep(24 * time.Hour)
				must(t, r.Close())
				close(fired)

				k, err := ticksOf(parse(t, text))
				must(t, err)
				var want, forward, backward []time.Time
				for at := range fired {
					want = append(want, at.UTC())
				}
				for at := k.after(begin); !at.IsZero() && at.Before(time.Now()); at = k.after(at) {
					forward = append(forward, at)
				}
				for at := k.latest(time.Now()); at.After(begin); at = k.latest(at.Add(-1)) {
					backward = slices.Insert(backward, 0, at)
				}
				if len(want) < 3 || !slices.Equal(forward, want) || !slices.Equal(backward, want) {
					t.Errorf("runner   %v\nforward  %v\nbackward %v", want, forward, backward)
				}
			})
		})
	}
}
