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
	Failed
	// Skipped is a run refused because the job was running or its backlog was
	// full, or one that was waiting when the job was paused, removed or stopped.
	Skipped
	// Missed is a series of overdue fire times that were not run, however
	// many. The Event carries the first.
	Missed
)

// String returns "ran", "failed", "skipped", "missed" or "none".
func (o Outcome) String() string { return nameOf(o, "none", "ran", "failed", "skipped", "missed") }

func nameOf[T ~uint8](v T, names ...string) string {
	if int(v) >= len(names) {
		return fmt.Sprint(uint8(v))
	}
	return names[v]
}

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
// fire time, so further events are only counted.
const maxReporting = 1000

// announce counts an event that is not the return of the job's function, and
// leaves it to a worker to report.
func (h *shard) announce(x *run, ev Event) {
	ev.Job, ev.Scheduled = x.job.name, x.scheduled
	state := x.entry.ownRare()
	repeat := state.series == ev.Outcome
	if state.series = ev.Outcome; !x.orphaned() {
		x.entry.record(&ev)
	}
	if repeat && ev.Outcome != Failed && h.config.OnEvent == nil {
		return // only the first of a series is logged
	}
	h.chores.push(func() {
		if state.reporting < maxReporting {
			state.reporting++
			defer func() { state.reporting-- }()
			h.report(x.job, &ev)
		}
	})
}

// report hands ev to the user's handlers, or for want of one to the log.
func (h *shard) report(s *definition, ev *Event) {
	if h.config.OnEvent != nil {
		defer h.handle(s, func() { h.config.OnEvent(*ev) })
	}
	switch {
	case ev.Outcome == Ran:
	case ev.Outcome != Failed:
		if h.config.OnEvent == nil {
			h.logError(slog.LevelWarn, "run "+ev.Outcome.String(), s, ev.Err)
		}
	case s.onError != nil:
		h.handle(s, func() { s.onError(ev.Err) })
	case h.config.OnError != nil:
		h.handle(s, func() { h.config.OnError(s.name, ev.Err) })
	default:
		h.logError(slog.LevelError, "job failed", s, ev.Err)
	}
}

func (h *shard) handle(s *definition, handler func()) {
	h.call(func() error {
		handler()
		return nil
	}, func(err error) {
		if err != nil {
			h.logError(slog.LevelError, "handler failed", s, err)
		}
	})
}

// log logs a message without the lock: a logger is the user's code too.
func (h *shard) log(level slog.Level, msg string, attrs ...slog.Attr) {
	h.call(func() error {
		slog.LogAttrs(context.WithoutCancel(h.ctx), level, "runner: "+msg, attrs...)
		return nil
	}, func(error) {}) // a broken logger leaves nowhere to report to
}

func (h *shard) logError(level slog.Level, msg string, s *definition, err error) {
	h.log(level, msg, slog.String("job", s.name), slog.Any("error", err))
}

// logLater is for callers that must keep the lock.
func (h *shard) logLater(level slog.Level, msg string, attrs ...slog.Attr) {
	h.chores.push(func() { h.log(level, msg, attrs...) })
}
