package runner

import (
	"fmt"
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
