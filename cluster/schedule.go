package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/cronexpr/cronexpr/cluster/internal/guard"
	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// A Schedule is a trigger and the River job to enqueue at each of its ticks.
// It is stored whole, so any replica can enqueue it, until it is deleted.
// Name, Trigger and Args are required.
type Schedule struct {
	// Name identifies the schedule, in at most 2,000 bytes.
	Name string

	// Trigger is any but a fixed delay. A cron expression must be bound to a
	// named zone. A rate with no anchor counts from when it is first stored.
	Trigger runner.Trigger

	// Args is a struct that embeds a [Tick], which each job gets filled in. It is
	// stored as JSON, of at most 64 KiB, with the queue, priority, attempts and
	// tags of its InsertOpts method.
	Args river.JobArgs

	// CatchUp says which missed ticks get a job.
	CatchUp CatchUp

	// Window, if not zero, is how late a tick may be enqueued. It is at least a second.
	Window time.Duration

	// SkipIfUnfinished gives a tick no job while the last one is waiting,
	// running or to be retried.
	SkipIfUnfinished bool
}

// A CatchUp says which missed ticks get a job. A tick is missed if no replica
// was running at its time, or if it is more than a minute late.
type CatchUp plan.CatchUp

// The values of CatchUp.
const (
	CatchUpLatest = CatchUp(plan.Latest) // only one that no later tick has overtaken; the default
	CatchUpAll    = CatchUp(plan.All)    // all, oldest first
	CatchUpNone   = CatchUp(plan.None)
)

// ErrInvalid is wrapped by the error for a schedule, a page or a span that is
// refused, as opposed to one that the database failed at.
var ErrInvalid = errors.New("not valid")

// define checks all of s but its Args.
func (s Schedule) define() (d table.Definition, err error) {
	switch err := checkName(s.Name); {
	case err != nil:
		return d, err
	case s.CatchUp < CatchUpLatest || s.CatchUp > CatchUpNone:
		return d, fmt.Errorf("%d is not a CatchUp", s.CatchUp)
	case s.Window != 0 && s.Window < time.Second:
		return d, fmt.Errorf("a Window of %v leaves no time to insert a job: the least is 1s", s.Window)
	}
	if err := plan.Check(s.Trigger); err != nil {
		return d, err
	}
	text, err := s.Trigger.MarshalText()
	if err != nil {
		return d, fmt.Errorf("the Trigger cannot be stored: %w", err)
	}
	return table.Definition{Trigger: string(text), CatchUp: int16(s.CatchUp), Window: s.Window, SkipIfUnfinished: s.SkipIfUnfinished}, nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("no Name")
	case len(name) > table.MaxName:
		return fmt.Errorf("the Name is longer than %d bytes", table.MaxName)
	case !isText(name):
		return errors.New("PostgreSQL cannot store a Name that has a NUL or is not UTF-8")
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// Put stores all of the schedules, or none, in place of any that have their names.
//
// A schedule whose Trigger is [runner.Trigger.Equal] to the stored one keeps its
// place, so a program can Put its schedules at every start. A changed Trigger
// counts from now, and what the old one still owes is enqueued first, unless the
// schedule is failing. A paused schedule stays paused.
func (s *Scheduler) Put(ctx context.Context, schedules ...Schedule) error {
	defer s.bulk.nudge()
	return s.put(ctx, nil, schedules)
}

// PutTx is Put in the caller's transaction. Until that ends, the schedules are
// locked and their ticks wait.
func (s *Scheduler) PutTx(ctx context.Context, tx pgx.Tx, schedules ...Schedule) error {
	if tx == nil {
		return errNilTx
	}
	return s.put(ctx, tx, schedules)
}

var errNilTx = errors.New("cluster: nil transaction")

func (s *Scheduler) put(ctx context.Context, tx pgx.Tx, schedules []Schedule) error {
	entries := make([]entry, len(schedules))
	for i, schedule := range schedules {
		d, err := schedule.define()
		if err == nil {
			err = guard.Recover(func() error { return s.checker.store(&d, schedule.Args) })
		}
		if err != nil {
			return fmt.Errorf("cluster: schedule %.100q: %w: %w", schedule.Name, ErrInvalid, err)
		}
		entries[i] = entry{Row: &table.Row{Name: schedule.Name, Definition: d}, trigger: schedule.Trigger}
	}
	// Locking in one order keeps two calls from deadlock.
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return fmt.Errorf("cluster: schedule %q: %w: it is given twice", entries[i].Name, ErrInvalid)
		}
	}
	return s.do(ctx, tx, func(b *batch) error {
		start, err := b.tx.Now(ctx)
		if err != nil {
			return err
		}
		for page := range slices.Chunk(entries, bulkSize) {
			if err := b.putPage(ctx, page, start); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *batch) putPage(ctx context.Context, page []entry, start time.Time) error {
	wanted := make(map[string]entry, len(page))
	for _, e := range page {
		b.restart(&e, e.Trigger, e.trigger, start)
		wanted[e.Name] = e
	}
	inserted, err := b.tx.Insert(ctx, rowsOf(page))
	if err != nil || len(inserted) == len(page) {
		return err
	}
	for _, name := range inserted {
		delete(wanted, name)
	}

	rows, err := b.tx.Lock(ctx, slices.Collect(maps.Keys(wanted))...)
	if err == nil {
		err = b.look(ctx)
	}
	if err != nil {
		return err
	}
	var entries, changed []entry
	for i := range rows {
		e, _ := b.open(&rows[i]) // a trigger that cannot be read is replaced
		if entries = append(entries, e); e.Records != nil || !e.trigger.Equal(wanted[e.Name].trigger) {
			changed = append(changed, e)
		}
	}
	if err := b.flush(ctx, slices.Clone(changed)); err != nil {
		return err
	}
	for _, e := range changed {
		b.restart(&e, wanted[e.Name].Trigger, wanted[e.Name].trigger, b.Now)
	}
	for _, e := range entries {
		since := e.Since
		e.Definition = wanted[e.Name].Definition
		if e.Since = since; e.Failures > 0 { // the new arguments may have mended it
			e.setNext(e.Next, b.Now)
		}
	}
	return b.tx.Write(ctx, rowsOf(entries))
}

// flush enqueues all that entries owe. It passes over those that are failing,
// which must be open to repair, and those whose arguments are in a program.
func (b *batch) flush(ctx context.Context, entries []entry) error {
	for {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.isDue(b.Now) || e.Failures > 0 || e.Args == nil })
		if len(entries) == 0 {
			return nil
		}
		steps, requests, err := b.steps(ctx, entries, bulkSize)
		if err != nil {
			return err
		}
		jobs, err := b.insertAll(ctx, requests)
		if err != nil {
			return fmt.Errorf("enqueuing the ticks that were due before the change: %w", err)
		}
		b.take(steps, jobs)
	}
}
