package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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

	// Window is as in a Schedule. For 30 days after an upgrade from the release
	// that had no table, the default is that release's: 12 hours, or half of
	// River's shortest retention period if that is less.
	Window time.Duration

	// CatchUp is as in a Schedule, but under the default a replica owes every
	// tick that comes while it runs, for 12 hours or else for the Window.
	CatchUp CatchUp

	// SkipIfUnfinished is as in a Schedule.
	SkipIfUnfinished bool
}

// owedFor bounds the backlog of a Job that has no Window.
const owedFor = 12 * time.Hour

// policy returns the rules for an entry's ticks at the batch's moment.
func (b *batch) policy(e entry) plan.Policy {
	p := plan.Policy{CatchUp: plan.CatchUp(e.CatchUp), Window: e.Window, Owed: b.Now}
	if e.job == nil {
		return p
	}
	// A replica of the first release may outlive newer ones, and only River's
	// jobs show which ticks it has enqueued. So keep to those that River still has.
	if p.Window == 0 && slices.ContainsFunc(b.replicas, func(r table.Replica) bool { return r.ID == table.FirstRelease }) {
		p.Window = max(min(owedFor, b.retention/2), time.Second)
	}
	if oldest := b.Now.Add(-owedFor); p.Window > 0 || e.job.since.After(oldest) {
		p.Owed = e.job.since
	} else if first := orNever(e.series().After(oldest)); first.Before(b.Now) {
		p.Owed = first
	}
	return p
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
	d, err := Schedule{job.Name, job.Trigger, nil, job.CatchUp, job.Window, job.SkipIfUnfinished}.define()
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
