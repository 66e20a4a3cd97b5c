package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// A change is a new definition for a row, from Put or from an added Job.
type change struct {
	entry
	to      table.Definition
	trigger runner.Trigger // read back from to, so that it compares as it will once stored
	from    time.Time      // when the new trigger starts, if its fire times differ
	canRun  bool           // this replica can make the jobs of the old definition
}

func (b *batch) newChange(row *table.Row, to table.Definition, from time.Time) (change, error) {
	e, cannot := b.openToRun(row) // a row that cannot be read is replaced all the same
	trigger, err := b.parse(to.Trigger)
	return change{e, to, trigger, from, cannot == nil}, err
}

// keepsGrid reports whether the fire times stay the same, within any new bounds.
func (c change) keepsGrid() (since time.Time, ok bool) {
	if c.Records != nil {
		return time.Time{}, false
	}
	return c.series().SameGrid(c.trigger, c.from)
}

// owes reports whether the old trigger has fire times to be enqueued before it
// is replaced. A failing schedule has none, or the failure would block the
// change that repairs it.
func (c change) owes(now time.Time) bool {
	if !c.isDue(now) || !c.canRun || c.Failures > 0 {
		return false
	}
	_, keeps := c.keepsGrid()
	return !keeps
}

// flush enqueues one batch of the entries' due fire times. fault says that one of
// the jobs could not be inserted, and then nothing has changed. err is the database's.
func (b *batch) flush(ctx context.Context, entries []entry) (fault, err error) {
	steps, requests, err := b.plan(ctx, entries, bulkSize)
	if err != nil {
		return nil, err
	}
	result, err := b.insert(ctx, requests, fullPatience)
	if err == nil && result.Err == nil {
		b.advance(steps, result.Value)
	}
	return result.Err, err
}

// apply gives the row its new definition.
func (b *batch) apply(c change) {
	since, keeps := c.keepsGrid()
	e := entry{Row: c.Row, trigger: c.trigger}
	switch {
	case !keeps:
		b.miss(c.entry, c.overdue(b.now), errors.New("its trigger was replaced first"))
		b.start(e, c.from)
	case !c.entry.trigger.Equal(c.trigger): // other bounds
		b.changeBounds(c, since)
	case e.Error != "" || e.Args == nil && c.to.Args != nil: // the change may mend it, or let other replicas run it
		e.setNext(plan.Later(e.Next, e.Held), b.now)
	}
	e.Definition, e.Disputed = c.to, time.Time{}
}

// changeBounds has a row go on within the bounds of its new trigger. Overdue fire
// times that lie outside them are missed.
func (b *batch) changeBounds(c change, since time.Time) {
	dropped := Event{Outcome: Missed, Scheduled: c.Next, Count: c.overdue(b.now), Err: errors.New("its bounds were changed first")}
	last := c.series().Latest(b.now)
	e := entry{Row: c.Row, trigger: c.trigger}
	e.Since = since
	next := e.series().After(b.now)
	if owed := plan.Later(e.Next, e.Held); !owed.IsZero() && !owed.After(b.now) {
		next = e.series().From(owed)
	}
	e.setNext(next, b.now)
	dropped.Count -= e.overdue(last)
	if dropped.Count > 0 {
		if e.Next.Equal(dropped.Scheduled) { // only the end has cut any off
			dropped.Scheduled = c.series().After(e.series().Latest(last))
		}
		b.record(e, dropped)
	}
}

// start sets a row's first fire time, for a trigger that applies from since.
func (b *batch) start(e entry, since time.Time) {
	next := plan.First(e.trigger, since, e.Last)
	// A row migrated from the first release has Records, which do not say whether a
	// fire time was enqueued. Only the unique key of its job prevents a second one,
	// so it is enqueued only if River would still have that job.
	if owed := plan.Inherit(e.trigger, e.Records, since); !owed.IsZero() && b.now.Sub(owed) < b.retention/2 {
		next = owed
	}
	e.Since, e.Records = since, nil
	e.clearFailure()
	e.setNext(next, b.now)
}
