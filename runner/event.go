package runner

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// An Event is the outcome of one run, or of a run that did not take place.
type Event struct {
	Job       string
	Outcome   Outcome
	Scheduled time.Time     // as from [ScheduledAt]
	Start     time.Time     // zero if the job's function was not called
	Duration  time.Duration // of that call
	Err       error         // the error or the reason; nil only for Ran
}

// An Outcome says how a run went. The zero Outcome means there has been none.
type Outcome uint8

const (
	// Ran is a run that returned nil.
	Ran Outcome = iota + 1
	// Failed is a run that returned an error, panicked or ended its goroutine,
	// or a fault in the job's Schedule or Exclude. A run that hangs past its
	// Timeout is reported as failed, and has a second event if it ever returns.
	// So is, under [Open], a run that was cut short or has to wait for the disk.
	Failed
	// Skipped is a run refused because the job was running or its backlog was
	// full, or one that was waiting when the job was paused, removed or stopped.
	Skipped
	// Missed is a series of overdue fire times that were not run, however
	// many. The Event carries the first.
	Missed
)

// A PanicError is the error of a job that panicked.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine, at the panic
}

// Error returns the value and the stack.
func (p *PanicError) Error() string { return fmt.Sprintf("panic: %v\n\n%s", p.Value, p.Stack) }

// Unwrap returns the value if it is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// orPanic returns err, or a PanicError if recovered is the value of a panic.
func orPanic(err error, recovered any) error {
	if recovered != nil {
		return &PanicError{Value: recovered, Stack: debug.Stack()}
	}
	return err
}

// maxReporting is how many of a job's announced events the handlers may hold at
// once. Each holds a goroutine, and a hung OnEvent makes a skip of every later
// fire time. Further events are counted, and their number is logged.
const maxReporting = 1000

// announce counts an event that is not the return of the job's function, and
// leaves it to a worker to report.
func (r *Runner) announce(x *run, ev Event) {
	ev.Job, ev.Scheduled = x.job.Name, x.fireTime
	e, repeat := x.entry, x.entry.series == ev.Outcome
	x.count(&ev)
	if repeat && ev.Outcome != Failed && r.config.OnEvent == nil {
		return // only the first of a series is logged
	}
	r.chores.push(func() {
		if e.reporting == maxReporting {
			e.unreported++
			return
		}
		e.reporting++
		defer func() {
			e.reporting--
			if e.unreported > 0 {
				r.logLater(slog.LevelWarn, "handlers were too slow to be given every event", slog.String("job", ev.Job), slog.Int("events", int(e.unreported)))
				e.unreported = 0
			}
		}()
		r.report(x.job, &ev)
	})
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
	case j.OnError != nil:
		r.handle(j, func() { j.OnError(ev.Err) })
	case r.config.OnError != nil:
		r.handle(j, func() { r.config.OnError(j.Name, ev.Err) })
	default:
		r.logError(slog.LevelError, "job failed", j, ev.Err)
	}
}

// handle calls a handler of the user's, and logs it if that does not return.
func (r *Runner) handle(j *job, handler func()) {
	r.call(handler, func(err error) {
		if err != nil {
			r.logError(slog.LevelError, "handler failed", j, err)
		}
	})
}

// log lets go of the lock while it logs, as a logger is the user's code too.
func (r *Runner) log(level slog.Level, msg string, attrs ...slog.Attr) {
	write := func() { slog.LogAttrs(context.WithoutCancel(r.ctx), level, "runner: "+msg, attrs...) }
	r.call(write, func(error) {}) // a broken logger leaves nowhere to report to
}

func (r *Runner) logError(level slog.Level, msg string, j *job, err error) {
	r.log(level, msg, slog.String("job", j.Name), slog.Any("error", err))
}

// logLater is for callers that must keep the lock.
func (r *Runner) logLater(level slog.Level, msg string, attrs ...slog.Attr) {
	r.chores.push(func() { r.log(level, msg, attrs...) })
}
