package runner

import (
	"context"
	"time"
)

// JobName returns the name of the job that was given ctx, or "" outside a job.
func JobName(ctx context.Context) string {
	if c := runOf(ctx); c != nil {
		return c.job.name
	}
	return ""
}

// ScheduledAt returns the fire time that the run given ctx stands for, whatever
// jitter or waiting came after, or the zero time outside a job. For a catch-up
// it is the latest fire time that passed; for RunNow, the time of that call.
func ScheduledAt(ctx context.Context) time.Time {
	if c := runOf(ctx); c != nil {
		return c.scheduled
	}
	return time.Time{}
}

// A runContext is a job's labelled context with a run's description. Every run
// makes one, so it is a single small allocation.
type runContext struct {
	context.Context
	job       *definition
	scheduled time.Time
}

type (
	runKey    struct{}
	runnerKey struct{} // for the *Runner whose run it is
)

func (c *runContext) Value(key any) any {
	if key == (runKey{}) {
		return c
	}
	return c.Context.Value(key)
}

func runOf(ctx context.Context) *runContext {
	c, _ := ctx.Value(runKey{}).(*runContext)
	return c
}
