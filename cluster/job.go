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
// has, and follows the same rules. But only replicas that have added it enqueue
// it, so it stops once no program adds it. Name, Trigger and Args are required.
//
// If replicas disagree on its Trigger or settings, those of the one that added it
// last apply for as long as that replica runs.
type Job struct {
	Name    string
	Trigger runner.Trigger

	// Args returns the River job for a fire time: a struct that embeds the [Tick].
	// Its InsertOpts method, if any, sets the queue, priority and attempts.
	// Add calls Args to check it, and a fire time may take more than one call.
	Args func(Tick) river.JobArgs

	Window           time.Duration
	CatchUp          CatchUp
	SkipIfUnfinished bool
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
		s.toStore = append(s.toStore, a)
		s.bulk.nudge()
		return nil
	}
	return fmt.Errorf("cluster: job %.100q: %w", job.Name, err)
}

// An addedJob is a Job on this replica.
type addedJob struct {
	Job
	definition table.Definition
	addedAt    time.Time // by this machine's clock

	// Only the bulk sweeper uses these.
	synced   time.Time // when it last compared the job with its row, by the database's clock
	shadowed bool      // a stored schedule had the name then, and so ran instead
}

func (a *addedJob) isNew() bool { return a.synced.IsZero() }

func (s *Scheduler) newAdded(job Job) (*addedJob, error) {
	d, err := Schedule{job.Name, job.Trigger, nil, job.CatchUp, job.Window, job.SkipIfUnfinished}.define()
	if err != nil {
		return nil, err
	}
	if anchor, _ := job.Trigger.Bounds(); job.Trigger.Rate() > 0 && anchor.Nanosecond() != 0 {
		return nil, errors.New("the rate's anchor has a fraction of a second, like a reading of each replica's own clock, " +
			"so every start would put off its next fire time: leave the anchor out, or make it a constant")
	}
	if job.Args == nil {
		return nil, errors.New("no Args function")
	}
	now := time.Now()
	sample := cmp.Or(plan.Of(job.Trigger, now).After(now), now.Truncate(time.Second).UTC())
	args, _, err := s.checker.call(job.Args, Tick{job.Name, sample})
	if err != nil {
		return nil, err
	}
	d.Kind = args.Kind()
	if d.Kind == "" || !isText(d.Kind) {
		return nil, fmt.Errorf("River cannot store the kind %.100q", d.Kind) //nolint:staticcheck // a name
	}
	return &addedJob{Job: job, definition: d, addedAt: now}, nil
}

func (s *Scheduler) added(name string) *addedJob {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[name]
}
