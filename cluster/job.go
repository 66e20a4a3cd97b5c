package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// A Job is a schedule that is part of the program. It has a row as a [Schedule]
// has, but only replicas that have added it enqueue its ticks, so it stops when
// it leaves the code. Name, Trigger and Args are required.
type Job struct {
	// Name and Trigger are as in a Schedule. If replicas disagree on the
	// Trigger, the one that started last has its way for as long as it runs.
	Name    string
	Trigger runner.Trigger

	// Args returns the River job for a tick: a struct that embeds the [Tick].
	// Its InsertOpts method, if any, sets the queue, priority and attempts.
	// Add calls Args to check it, and a tick may take more than one call.
	Args func(Tick) river.JobArgs

	// Window is as in a Schedule, but the default is 12 hours, or half of River's
	// shortest retention period if that is less.
	Window time.Duration

	// CatchUp is as in a Schedule, but under the default a replica owes every
	// tick that comes while it runs, however long the database is down.
	CatchUp CatchUp

	// SkipIfUnfinished is as in a Schedule.
	SkipIfUnfinished bool
}

// defaultWindow keeps to ticks whose jobs River would still have. Replicas of the
// first release leave no other trace of theirs, and may outlive a newer one.
func (s *Scheduler) defaultWindow() time.Duration {
	return max(min(12*time.Hour, s.retention/2), time.Second)
}

// Add adds a job, before or during Run. It does not use the database. It fails
// if the job is not valid ([ErrInvalid]), if this replica has added the name
// already ([runner.ErrDuplicate]), or if Run has returned ([runner.ErrClosed]).
func (s *Scheduler) Add(job Job) error {
	a, err := s.newAdded(job)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil:
		err = fmt.Errorf("%w: %w", ErrInvalid, err)
	case s.stopped:
		err = runner.ErrClosed
	case s.jobs[job.Name] != nil:
		err = runner.ErrDuplicate
	default:
		s.jobs[job.Name] = a
		s.bulk.agenda.push(a)
		s.bulk.nudge()
		return nil
	}
	return fmt.Errorf("cluster: job %.100q: %w", job.Name, err)
}

// An added is a Job on this replica.
type added struct {
	Job
	definition table.Definition

	// The rest belongs to the lane that has it.
	addedAt time.Time // by this machine's clock; other times are by the database's
	since   time.Time // when this replica began to run it
	wake    time.Time
	standing
}

// A standing is what a replica learned when it last had a job's row.
type standing struct {
	joined   bool      // it has had the row
	shadowed bool      // the row was a stored schedule
	through  time.Time // ticks up to then have been somebody's business
}

func (s *Scheduler) newAdded(job Job) (*added, error) {
	d, err := Schedule{job.Name, job.Trigger, nil, job.CatchUp, cmp.Or(job.Window, s.defaultWindow()), job.SkipIfUnfinished}.define()
	if err != nil {
		return nil, err
	}
	if anchor, _ := job.Trigger.Bounds(); job.Trigger.Rate() > 0 && anchor.Nanosecond() != 0 {
		return nil, errors.New("the rate's anchor has a fraction of a second, like a reading of each replica's own clock, " +
			"so every start would put off its next tick: leave the anchor out, or make it a constant")
	}
	if job.Args == nil {
		return nil, errors.New("no Args function")
	}
	now := time.Now()
	sample := cmp.Or(plan.Of(job.Trigger, now).After(now), now.Truncate(time.Second).UTC())
	args, err := s.checker.call(job.Args, Tick{job.Name, sample})
	if err != nil {
		return nil, err
	}
	d.Kind = args.Kind()
	return &added{Job: job, definition: d, addedAt: now}, nil
}

func (s *Scheduler) added(name string) *added {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[name]
}
