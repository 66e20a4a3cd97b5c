package cluster

import (
	"cmp"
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

// A Schedule is a trigger and the River job to enqueue at each of its fire times.
// It is stored whole, so any replica can enqueue it, until it is deleted.
// Name, Trigger and Args are required.
type Schedule struct {
	// Name identifies the schedule, in at most 2,000 bytes.
	Name string

	// Trigger is any but a fixed delay. It must name its zone, if it needs one.
	// A rate with no anchor counts from when it is first stored.
	Trigger runner.Trigger

	// Args is a struct that embeds a [Tick], which each job gets filled in. It is
	// stored as JSON, of at most 64 KiB, with the queue, priority, attempts and
	// tags of its InsertOpts method.
	Args river.JobArgs

	// CatchUp says which fire times get a job when they are over a minute late.
	CatchUp CatchUp

	// Window, if not zero, is how late a fire time may be enqueued. It is at
	// least a second.
	Window time.Duration

	// SkipIfUnfinished gives a fire time no job while the last job is waiting,
	// running or to be retried.
	SkipIfUnfinished bool
}

// ErrInvalid is wrapped by the error for a schedule, a page or a span that is
// refused, as opposed to one that the database failed at.
var ErrInvalid = errors.New("not valid")

// define checks all of s but its Args.
func (s Schedule) define() (d table.Definition, err error) {
	if err := checkName(s.Name); err != nil {
		return d, err
	}
	switch {
	case !s.CatchUp.isValid():
		return d, fmt.Errorf("%d is not a CatchUp", s.CatchUp)
	case s.Window != 0 && s.Window < time.Second:
		return d, fmt.Errorf("a Window of %v leaves no time to insert a job: the least is 1s", s.Window)
	}
	text, err := s.Trigger.MarshalText()
	if err != nil {
		return d, fmt.Errorf("the Trigger cannot be stored: %w", err)
	}
	if err := plan.Check(s.Trigger); err != nil {
		return d, err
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
// progress, so a program can Put its schedules at every start. So does one that has
// only other bounds. A changed Trigger counts from now. The old one's overdue fire
// times are enqueued first, or are missed if the schedule is failing or this replica
// cannot make its jobs. A paused schedule stays paused.
func (s *Scheduler) Put(ctx context.Context, schedules ...Schedule) error {
	defer s.bulk.nudge()
	return s.put(ctx, nil, schedules)
}

// PutTx is Put in the caller's transaction. Until that ends, the schedules are
// locked and their jobs wait. The events of a changed Trigger are told at once.
func (s *Scheduler) PutTx(ctx context.Context, tx pgx.Tx, schedules ...Schedule) error {
	if tx == nil {
		return errNilTx
	}
	return s.put(ctx, tx, schedules)
}

var errNilTx = errors.New("cluster: nil transaction")

func (s *Scheduler) put(ctx context.Context, tx pgx.Tx, schedules []Schedule) error {
	rows := make([]*table.Row, len(schedules))
	for i, schedule := range schedules {
		d, err := schedule.define()
		if err == nil {
			err = guard.Recover(func() error { return s.checker.store(&d, schedule.Args) })
		}
		if err != nil {
			return fmt.Errorf("cluster: schedule %.100q: %w: %w", schedule.Name, ErrInvalid, err)
		}
		rows[i] = &table.Row{Name: schedule.Name, Definition: d}
	}
	// Locking in one order keeps two calls from deadlock.
	slices.SortFunc(rows, func(a, b *table.Row) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(rows); i++ {
		if rows[i].Name == rows[i-1].Name {
			return fmt.Errorf("cluster: schedule %q: %w: it is given twice", rows[i].Name, ErrInvalid)
		}
	}
	return s.inBatch(ctx, tx, func(b *batch) error {
		if err := b.tx.Announce(ctx); err != nil {
			return err
		}
		start, err := b.tx.Now(ctx)
		for err == nil && len(rows) > 0 {
			n := batchLength(rows)
			err = b.putPage(ctx, rows[:n], start)
			rows = rows[n:]
		}
		return err
	})
}

// batchLength returns how many of the first rows make a batch.
func batchLength(rows []*table.Row) (n int) {
	for size := 0; n < min(len(rows), bulkSize) && size < batchBytes; n++ {
		size += rows[n].Size()
	}
	return n
}

// putPage inserts the rows that are new, which count from start, and changes the others.
func (b *batch) putPage(ctx context.Context, page []*table.Row, start time.Time) error {
	clear(b.triggers) // or it would grow with the whole call
	b.now = start
	wanted := make(map[string]table.Definition, len(page))
	for _, row := range page {
		e, err := b.open(row)
		if err != nil {
			return err
		}
		b.start(e, start)
		wanted[row.Name] = row.Definition
	}
	inserted, err := b.tx.Insert(ctx, page)
	if err != nil || len(inserted) == len(page) {
		return err
	}
	for _, name := range inserted {
		delete(wanted, name)
	}

	rows, err := b.tx.Lock(ctx, slices.Collect(maps.Keys(wanted))...)
	if err == nil {
		b.now, err = b.tx.Now(ctx)
	}
	if err != nil {
		return err
	}
	changes := make([]change, len(rows))
	for i, row := range rows {
		changes[i], err = b.newChange(row, wanted[row.Name], b.now)
		if err != nil {
			return err
		}
	}
	if err := b.flushAll(ctx, changes); err != nil {
		return fmt.Errorf("enqueuing what was due before the change: %w", err)
	}
	for _, c := range changes {
		b.apply(c)
	}
	return b.tx.Write(ctx, rows)
}

// flushAll enqueues all the overdue fire times of the triggers that are being replaced.
func (b *batch) flushAll(ctx context.Context, changes []change) error {
	for {
		var owing []entry
		for _, c := range changes {
			if c.owes(b.now) {
				owing = append(owing, c.entry)
			}
		}
		if len(owing) == 0 {
			return nil
		}
		if fault, err := b.flush(ctx, owing); fault != nil || err != nil {
			return cmp.Or(err, fault)
		}
	}
}
