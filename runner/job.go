package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"time"

	"github.com/cronexpr/cronexpr/runner/internal/progress"
	"github.com/cronexpr/cronexpr/runner/internal/schedule"
	"github.com/cronexpr/cronexpr/runner/internal/timing"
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
	// on a Runner that has started. A fire time that passes meanwhile is overdue
	// when the delay ends. A rate with no anchor or a delay only starts then.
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
	// that the clock has been set back. [Open] does all this by itself.
	LastRun time.Time

	// OnRewind is for a program that stores LastRun itself. It is called when the
	// clock has been set back so far that the job goes on from now, though it has
	// had later fire times. The program stores now in place of the last of those.
	OnRewind func(now time.Time)

	// Exclude, if set, reports whether to leave out a fire time, such as one on
	// a holiday. The time is in the schedule's zone, else in [Config.Location].
	// Exclude may be called concurrently, and more than once for a time.
	// [Runner.Status] and [Runner.Jobs] ask it about times to come.
	// [Status.Excluded] counts the runs that it has left out.
	Exclude func(t time.Time) bool
}

// An Overlap says what happens to a fire time that finds the job running.
// A config file can give it by name: "skip", "allow" or "queue".
type Overlap uint8

const (
	Skip  Overlap = iota // do not run; count and report the skip
	Allow                // run side by side
	Queue                // run after the earlier runs, in order
)

// MaxBacklog is the number of runs of one job that may wait, under [Queue] or
// for [Config.MaxConcurrent]. Further ones are [Skipped].
const MaxBacklog = 100

// A job is a valid Job. It never changes, so it may be read without the lock.
type job struct {
	context.Context // the Runner's, with the job's pprof label

	name     string
	run      func(context.Context) error
	onError  func(error)
	onRewind func(time.Time)
	overlap  Overlap
	timeout  time.Duration
	rules    timing.Rules
	text     progress.Text // the trigger's, under Open
}

// newJob checks a Job. It is called without the lock.
func (r *Runner) newJob(given Job) (*job, error) {
	if err := given.validate(); err != nil {
		return nil, err
	}
	j := &job{
		name: given.Name, run: given.Run, onError: given.OnError, onRewind: given.OnRewind,
		overlap: given.Overlap, timeout: given.Timeout,
		Context: pprof.WithLabels(r.ctx, pprof.Labels("job", given.Name)),
		rules: timing.New(timing.Settings{
			Trigger: given.Trigger.kind, InitialDelay: given.InitialDelay, Jitter: given.Jitter, Grace: given.Grace,
			LastRun: given.LastRun, Exclude: given.Exclude, Zone: r.config.Location,
		}, r.now()),
	}
	if r.file != nil {
		j.text = progress.Quote(j.trigger().String())
	}
	return j, nil
}

func (j *job) trigger() Trigger { return Trigger{j.rules.Trigger} }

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
	return schedule.Validate(j.Trigger.get())
}
