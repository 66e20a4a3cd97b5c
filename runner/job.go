package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A Job is a function and the times at which to run it.
// Name, Trigger and Run are required.
type Job struct {
	Name    string // unique within a Runner
	Trigger Trigger
	Run     func(ctx context.Context) error

	// OnError receives the job's errors and panics, in place of
	// [Config.OnError]. A run is not over until OnError returns.
	OnError func(err error)

	// Overlap says what to do when a run is still going at the next fire time.
	Overlap Overlap

	// InitialDelay holds the job back for this long after Start, or after Add
	// on a Runner that has started.
	InitialDelay time.Duration

	// Timeout, if set, cancels a run's context this long after the run starts.
	// A run that has not returned as long again after that, or
	// [Config.StopTimeout] if that is less, is reported as [Failed].
	Timeout time.Duration

	// Jitter, if set, starts each run late by a random time shorter than this
	// and than the gap to the next fire time. [ScheduledAt] is not affected.
	Jitter time.Duration

	// Grace, if set, drops a fire time that is overdue by more than this plus
	// Jitter. Without it an overdue job runs once, however late. Timers are not
	// exact, so less than 20 ms counts as 20 ms.
	Grace time.Duration

	// LastRun, if set, is when an earlier process last ran the job, best taken
	// from [ScheduledAt]. The job goes on from there: if fire times have passed
	// since, it runs once, for the latest. A time in the future is taken to mean
	// that the clock has been set back.
	LastRun time.Time

	// Exclude, if set, reports whether to leave out a fire time, such as one on
	// a holiday. The time is in the schedule's zone, else in [Config.Location].
	// Exclude may be called concurrently, and more than once for a time.
	// [Runner.Status] and [Runner.Jobs] ask it about times to come.
	Exclude func(t time.Time) bool
}

// An Overlap says what happens to a fire time that finds the job running.
type Overlap uint8

const (
	Skip  Overlap = iota // do not run; count and report the skip
	Allow                // run side by side
	Queue                // run after the earlier runs, in order
)

// MaxBacklog is the number of runs of one job that may wait, under [Queue] or
// for [Config.MaxConcurrent]. Further ones are [Skipped].
const MaxBacklog = 100

// A definition is a valid Job. It never changes, so it may be read without a lock.
type definition struct {
	name    string
	run     func(context.Context) error
	when    Trigger
	period  time.Duration
	kind    kind
	clock   clockID
	overlap Overlap
	*options
}

type kind uint8

const (
	kindOff kind = iota + 1
	kindSchedule
	kindRate
	kindDelay
)

// options holds what most jobs leave unset. Those jobs share noOptions, which
// saves them a quarter of their memory.
type options struct {
	initialDelay, timeout, jitter, grace time.Duration
	from, until, lastRun                 time.Time
	onError                              func(error)
	exclude                              func(time.Time) bool
}

var noOptions options

func define(j *Job) definition {
	t := j.Trigger
	from, until := t.Bounds()
	s := definition{j.Name, j.Run, t, t.period(), kindSchedule, wallClock, j.Overlap, &noOptions}
	switch {
	case t.IsOff():
		s.kind = kindOff
	case t.Rate() > 0:
		s.kind = kindRate
	case t.Delay() > 0:
		s.kind = kindDelay
	}
	if !t.followsWall() || t.IsOff() {
		s.clock = monoClock
	}
	if cmp.Or(j.InitialDelay, j.Timeout, j.Jitter, j.Grace) != 0 || !cmp.Or(from, until, j.LastRun).IsZero() || j.OnError != nil || j.Exclude != nil {
		s.options = &options{j.InitialDelay, j.Timeout, j.Jitter, j.Grace, from, until, j.LastRun.Round(0), j.OnError, j.Exclude}
	}
	return s
}

func (s *definition) trigger() Trigger { return s.when }

// plain reports whether the slots of s are sure to come from no code of the user's.
func (s *definition) plain() bool {
	return !s.when.callsUser()
}

func (j *Job) validate() error {
	switch {
	case j.Name == "":
		return errors.New("no Name")
	case j.Run == nil:
		return errors.New("no Run function")
	case j.Overlap > Queue:
		return fmt.Errorf("unknown Overlap %d", j.Overlap)
	case j.InitialDelay < 0:
		return errors.New("negative InitialDelay")
	case j.Timeout < 0:
		return errors.New("negative Timeout")
	case j.Jitter < 0:
		return errors.New("negative Jitter")
	case j.Grace < 0:
		return errors.New("negative Grace")
	}
	return j.Trigger.validate()
}
