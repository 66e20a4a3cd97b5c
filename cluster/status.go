package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"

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
	Next      time.Time          `json:",omitzero"` // zero if it is paused or has no more ticks
	Last      time.Time          `json:",omitzero"` // the last tick to get a job, by its trigger or by RunNow; zero if none
	LastJob   int64              // that job's ID, for [river.Client.JobGet]
	LastState rivertype.JobState // that job's state, or empty once River has deleted it
	Skipped   int64              // ticks that SkipIfUnfinished gave no job
	Error     string             // why it is slow or failing, until it is neither
}

// Get returns one schedule's status, or wraps [runner.ErrNotFound].
func (s *Scheduler) Get(ctx context.Context, name string) (Status, error) {
	if checkName(name) == nil {
		if page, err := s.List(ctx, name, "", 1); err != nil {
			return Status{}, err
		} else if len(page) == 1 && page[0].Name == name {
			return page[0], nil
		}
	}
	return Status{}, fmt.Errorf("cluster: schedule %.100q: %w", name, runner.ErrNotFound)
}

// List returns at most limit schedules whose names start with prefix, in the
// order of their bytes. For the first page after is empty, and for each further
// one it is the last name of the page before. A short page is the last.
func (s *Scheduler) List(ctx context.Context, prefix, after string, limit int) (page []Status, err error) {
	if limit < 1 || !isText(prefix) || !isText(after) {
		return nil, fmt.Errorf("cluster: %w: the limit of a page must be positive, and names UTF-8 with no NUL", ErrInvalid)
	}
	err = s.do(ctx, nil, func(b *batch) error {
		rows, err := b.tx.List(ctx, prefix, after, limit)
		if err != nil {
			return err
		}
		var jobs []int64
		page = make([]Status, 0, len(rows))
		for _, r := range rows {
			if !strings.HasPrefix(r.Name, prefix) {
				break
			}
			e, err := b.open(&r)
			if err != nil {
				r.Error = err.Error()
			}
			jobs = append(jobs, r.LastJob)
			page = append(page, Status{
				Name: r.Name, Trigger: e.trigger, Kind: r.Kind, Args: r.Args,
				CatchUp: CatchUp(r.CatchUp), Window: r.Window, SkipIfUnfinished: r.SkipIfUnfinished,
				Paused: r.Paused, Next: r.Next, Last: r.Last, LastJob: r.LastJob, Skipped: r.Skipped, Error: r.Error,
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
