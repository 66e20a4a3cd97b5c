package runner

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
)

// This file hands events to the user's handlers and logger. Either may block, so that is
// done without the lock. Code that holds it calls announce or logLater.

// maxReporting is how many of a job's announced events the handlers may hold at
// once. Each holds a goroutine, and a hung OnEvent makes a skip of every later
// fire time. Further events are counted, and their number is logged.
const maxReporting = 1000

// announce counts an event that is not the return of the job's function, and
// leaves it to a task to report.
func (r *Runner) announce(x *run, ev Event) {
	e, j := x.entry, x.job
	ev.Job, ev.Scheduled = j.name, x.fireTime
	repeat := e.series == ev.Outcome
	x.count(&ev)
	if repeat && ev.Outcome != Failed && r.config.OnEvent == nil {
		return // only the first of a series is logged
	}
	r.mu.Go(func() {
		held := e.reporting.Add(1)
		defer e.reporting.Add(-1)
		if held > maxReporting {
			e.unreported.Add(1)
			return
		}
		defer r.logUnreported(e, j) // also if a handler calls Goexit
		r.report(j, &ev)
	})
}

func (r *Runner) logUnreported(e *entry, j *job) {
	n := e.unreported.Swap(0)
	if n > 0 {
		r.log(slog.LevelWarn, "handlers were too slow to be given every event", slog.String("job", j.name), slog.Int("events", int(n)))
	}
}

// report hands ev to the user's handlers, or for want of one to the log.
func (r *Runner) report(j *job, ev *Event) {
	if r.config.OnEvent != nil { // deferred, in case the error's handler calls Goexit
		defer r.handle(j, func() { r.config.OnEvent(*ev) })
	}
	switch {
	case ev.Outcome == Ran:
	case ev.Outcome != Failed:
		if r.config.OnEvent == nil {
			r.logError(slog.LevelWarn, "run "+ev.Outcome.String(), j, ev.Err)
		}
	case j.onError != nil:
		r.handle(j, func() { j.onError(ev.Err) })
	case r.config.OnError != nil:
		r.handle(j, func() { r.config.OnError(j.name, ev.Err) })
	default:
		r.logError(slog.LevelError, "job failed", j, ev.Err)
	}
}

// handle calls a handler of the user's, and logs it if that does not return.
func (r *Runner) handle(j *job, handler func()) {
	guard(func() error { handler(); return nil }, func(err error) {
		if err != nil {
			r.logError(slog.LevelError, "handler failed", j, err)
		}
	})
}

func (r *Runner) log(level slog.Level, msg string, attrs ...slog.Attr) {
	defer func() { _ = recover() }() // a broken logger leaves nowhere to report to
	slog.LogAttrs(context.WithoutCancel(r.ctx), level, "runner: "+msg, attrs...)
}

func (r *Runner) logError(level slog.Level, msg string, j *job, err error) {
	r.log(level, msg, slog.String("job", j.name), slog.Any("error", err))
}

func (r *Runner) logLater(level slog.Level, msg string, attrs ...slog.Attr) {
	r.mu.Go(func() { r.log(level, msg, attrs...) })
}

var errGoexit = errors.New("runtime.Goexit was called")

// guard calls f, which runs the user's code. Then it calls after with the result, or
// with an error if f panicked or is ending the goroutine.
func guard(f func() error, after func(error)) {
	err := errGoexit
	defer func() {
		value := recover()
		if value != nil {
			err = &PanicError{Value: value, Stack: debug.Stack()}
		}
		after(err)
	}()
	err = f()
}
