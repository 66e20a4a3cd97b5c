package recipes

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/cronexpr/cronexpr/runner"
)

func retry(ctx context.Context, run func(context.Context) error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, run(ctx) },
		backoff.WithMaxTries(5), backoff.WithMaxElapsedTime(0)) // by default, it gives up after 15 minutes
	return err
}

func TestRetriesAreOneRun(t *testing.T) {
	fail := func(context.Context) error { return io.EOF }
	for name, tt := range map[string]struct {
		job      runner.Job
		attempts int32
		err      error
	}{
		"recovers":  {runner.Job{Run: inTurn(fail, explode, succeed)}, 3, nil},
		"gives up":  {runner.Job{Run: fail}, 5, io.EOF},
		"long job":  {runner.Job{Run: func(context.Context) error { time.Sleep(10 * time.Minute); return io.EOF }}, 5, io.EOF},
		"permanent": {runner.Job{Run: func(context.Context) error { return backoff.Permanent(io.EOF) }}, 1, io.EOF},
		"times out": {runner.Job{Run: fail, Timeout: 100 * time.Millisecond}, 1, context.DeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var attempts atomic.Int32
				job := tt.job
				job.Trigger = runner.Once(time.Now())
				job.Run = func(ctx context.Context) error { attempts.Add(1); return tt.job.Run(ctx) }
				s := runFor(t, time.Hour, runner.Config{Wrap: retry}, job)
				if attempts.Load() != tt.attempts || s.Ran+s.Failed != 1 || !errors.Is(s.Last.Err, tt.err) {
					t.Errorf("%d attempts and %+v, want %d and one run with the error %v", attempts.Load(), s, tt.attempts, tt.err)
				}
			})
		})
	}
}
