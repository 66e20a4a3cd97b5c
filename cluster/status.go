package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// A Status is a [Schedule] or a [Job] as the database has it. Its times are in UTC.
type Status struct {
	Name             string
	Trigger          runner.Trigger  `json:",omitzero"` // zero if this replica cannot read it
	Kind             string          // of its River jobs
	Args             json.RawMessage // less the Tick; nil for a Job
	CatchUp          CatchUp
	Window           time.Duration
	SkipIfUnfinished bool

	Paused    bool
	Next      time.Time          `json:",omitzero"` // zero if it is paused or has no more fire times
	Last      time.Time          `json:",omitzero"` // the last fire time to get a job, by its trigger or by RunNow; zero if none
	LastJob   int64              // that job's ID, for [river.Client.JobGet]
	LastState rivertype.JobState // that job's state, or empty once River has deleted it
	Outcome   Outcome            `json:",omitzero"` // of the trigger's latest fire time: Enqueued, Skipped or Missed
	Skipped   int64              // how many fire times SkipIfUnfinished gave no job
	Missed    int64              // how many others got none, as they were too late or the schedule changed first
	Error     string             // why it is slow or failing, until it is neither
}

// A Condition is a kind of trouble that [Scheduler.List] can select.
type Condition uint8

// The conditions. A schedule that is paused or has ended is neither Late nor Skipping.
const (
	Failing  Condition = iota + 1 // it has an Error
	Late                          // its Next is over five seconds overdue, or its latest fire time was missed
	Skipping                      // its latest fire time was skipped
)

const lateAfter = 5 * time.Second

// Get returns one schedule's status, or wraps [runner.ErrNotFound].
func (s *Scheduler) Get(ctx context.Context, name string) (Status, error) {
	if checkName(name) == nil {
		page, err := s.List(ctx, name, "", 1)
		if err != nil {
			return Status{}, err
		}
		if len(page) == 1 && page[0].Name == name {
			return page[0], nil
		}
	}
	return Status{}, fmt.Errorf("cluster: schedule %.100q: %w", name, runner.ErrNotFound)
}

// List returns at most limit schedules whose names start with prefix, in the
// order of their bytes. For the first page after is empty, and for each further
// one it is the last name of the page before. A short page is the last.
//
// Given conditions, it returns only the schedules that meet one of them. The
// database may have to read the whole table to find those.
func (s *Scheduler) List(ctx context.Context, prefix, after string, limit int, only ...Condition) (page []Status, err error) {
	if limit < 1 || !isText(prefix) || !isText(after) {
		return nil, fmt.Errorf("cluster: %w: the limit of a page must be positive, and names UTF-8 with no NUL", ErrInvalid)
	}
	if slices.ContainsFunc(only, func(c Condition) bool { return c < Failing || c > Skipping }) {
		return nil, fmt.Errorf("cluster: %w: a Condition must be Failing, Late or Skipping", ErrInvalid)
	}
	filter := table.Filter{
		Failing: slices.Contains(only, Failing), Late: slices.Contains(only, Late), Skipping: slices.Contains(only, Skipping), LateAfter: lateAfter,
	}
	err = s.inBatch(ctx, nil, func(b *batch) error {
		rows, err := b.tx.List(ctx, prefix, after, limit, filter)
		if err != nil {
			return err
		}
		var jobs []int64
		page = make([]Status, 0, len(rows))
		for _, r := range rows {
			e, err := b.open(r)
			if err != nil {
				r.Error = err.Error()
			}
			jobs = append(jobs, r.LastJob)
			page = append(page, Status{
				Name: r.Name, Trigger: e.trigger, Kind: r.Kind, Args: r.Args,
				CatchUp: CatchUp(r.CatchUp), Window: r.Window, SkipIfUnfinished: r.SkipIfUnfinished,
				Paused: r.Paused, Next: r.Next, Last: r.Last, LastJob: r.LastJob,
				Outcome: Outcome(r.Outcome), Skipped: r.Skipped, Missed: r.Missed, Error: r.Error,
			})
		}
		states, err := b.tx.JobStates(ctx, jobs)
		for i := range page {
			page[i].LastState = states[page[i].LastJob]
		}
		return err
	})
	return page, err
}
