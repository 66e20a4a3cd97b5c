package runner

import (
	"context"
	"time"
)

// JobName returns the name of the job that was given ctx, or "" outside a job.
func JobName(ctx context.Context) string {
	if c := runOf(ctx); c != nil {
		return c.name
	}
	return ""
}

// ScheduledAt returns the fire time that the run given ctx stands for, whatever
// jitter or waiting came after, or the zero time outside a job. For a catch-up
// it is the latest fire time that passed; for RunNow, the time of that call.
func ScheduledAt(ctx context.Context) time.Time {
	if c := runOf(ctx); c != nil {
		return c.fireTime
	}
	return time.Time{}
}

type (
	runKey    struct{}
	runnerKey struct{} // for the *Runner whose run it is
)

// Value lets a run be its own context, which spares it an allocation.
func (x *run) Value(key any) any {
	if key == (runKey{}) {
		return x
	}
	return x.Context.Value(key)
}

func runOf(ctx context.Context) *run {
	c, _ := ctx.Value(runKey{}).(*run)
	return c
}
