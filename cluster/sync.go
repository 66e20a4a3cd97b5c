package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// jobsToSync returns all the Jobs, or only those that have yet to be stored.
func (s *Scheduler) jobsToSync(all bool) []*addedJob {
	s.mu.Lock()
	defer s.mu.Unlock()
	if all {
		return slices.Collect(maps.Values(s.jobs))
	}
	s.toStore = slices.DeleteFunc(s.toStore, func(job *addedJob) bool { return !job.isNew() })
	return slices.Clone(s.toStore)
}

// syncJobs brings the rows of jobs up to date. It locks only those that differ.
func (w *sweeper) syncJobs(ctx context.Context, jobs []*addedJob, now time.Time) error {
	for page := range slices.Chunk(jobs, bulkSize) {
		names, err := w.differing(ctx, page, now)
		if err != nil {
			return err
		}
		for names := range slices.Chunk(names, w.limit) {
			if ctx.Err() != nil {
				return nil
			}
			if err := w.syncRows(ctx, names, now); err != nil {
				w.limit = max(1, w.limit/2)
				return err
			}
		}
	}
	return nil
}

var errShadowed = errors.New("a stored schedule has this name, and runs in place of the added job")

// differing returns the names of the jobs whose rows may need a change.
func (w *sweeper) differing(ctx context.Context, jobs []*addedJob, now time.Time) ([]string, error) {
	left := map[string]*addedJob{}
	for _, job := range jobs {
		left[job.Name] = job
		if job.isNew() {
			w.floor = time.Time{} // its row may be long overdue
		}
	}
	err := w.transact(ctx, 0, func(ctx context.Context, b *batch) error {
		rows, err := b.tx.Read(ctx, slices.Collect(maps.Keys(left)))
		for _, row := range rows {
			job, stored := left[row.Name], row.Args != nil
			if stored && !job.shadowed {
				b.reports = append(b.reports, report{Event: Event{Name: job.Name, Outcome: Failed, Err: errShadowed}})
			}
			job.shadowed = stored
			if stored || b.agrees(row, job) && row.Disputed.IsZero() && (!job.isNew() || row.Kind == job.definition.Kind) {
				job.synced = now
				delete(left, row.Name)
			}
		}
		return err
	})
	return slices.Collect(maps.Keys(left)), err
}

// syncRows reconciles the named rows with their Jobs. A row that another transaction
// has locked is left for the next time.
func (w *sweeper) syncRows(ctx context.Context, names []string, now time.Time) error {
	var synced []*addedJob
	err := w.transact(ctx, fullPatience, func(ctx context.Context, b *batch) error {
		rows, err := b.tx.ClaimNamed(ctx, names)
		if err == nil {
			b.now, err = b.tx.Now(ctx)
		}
		if err != nil {
			return err
		}
		for _, row := range rows {
			job := b.added(row.Name)
			done, err := b.reconcile(ctx, row, job)
			if err != nil {
				return err
			}
			if done {
				synced = append(synced, job)
			}
		}
		return b.tx.Write(ctx, rows)
	})
	if err == nil {
		for _, job := range synced {
			job.synced = now
		}
	}
	return err
}

// agrees reports whether a row has the trigger and the settings of job.
func (b *batch) agrees(row *table.Row, job *addedJob) bool {
	d := job.definition
	if row.Kind == "" || row.CatchUp != d.CatchUp || row.Window != d.Window.Truncate(time.Microsecond) || row.SkipIfUnfinished != d.SkipIfUnfinished {
		return false
	}
	if row.Trigger == d.Trigger {
		return true
	}
	theirs, _ := b.parse(row.Trigger) // one that cannot be read equals none
	ours, err := b.parse(d.Trigger)
	return err == nil && ours.Equal(theirs)
}

// reconcile settles whose definition a Job's row has, and reports whether it is
// done for now.
//
// A replica that has just added the Job replaces the definition. Any other that
// disagrees marks the row as disputed, and one that agrees removes the mark. A
// mark that stays shows that the row's replicas have gone, as when a deployment
// is rolled back, and then the others take over.
func (b *batch) reconcile(ctx context.Context, row *table.Row, job *addedJob) (done bool, err error) {
	var from time.Time
	switch {
	case row.Args != nil: // a Put has just taken the name
		return false, nil
	case job.isNew(): // the database may have been down since it was added
		waited := time.Since(plan.Later(job.addedAt, b.started))
		from = b.now.Add(-max(waited, 0).Truncate(time.Second))
	case b.agrees(row, job):
		row.Disputed = time.Time{}
		return true, nil
	case row.Kind == "": // it had been deleted
		from = job.synced
	case row.Disputed.IsZero() || row.Disputed.After(b.now):
		row.Disputed = b.now
		return true, nil
	case job.synced.Sub(row.Disputed) < syncPeriod: // the others have not had time to answer
		return true, nil
	default:
		from = plan.Later(row.Since, row.Disputed.Add(-syncPeriod))
	}

	c, err := b.newChange(row, job.definition, from)
	if err != nil {
		return false, err
	}
	if c.owes(b.now) && !c.trigger.IsOff() { // a deployment that switches a job off must not run it
		fault, err := b.flush(ctx, []entry{c.entry})
		if err != nil {
			return false, err
		}
		if fault != nil {
			b.fail(c.entry, fault)
		} else if c.owes(b.now) { // more than one batch
			return false, nil
		}
	}
	b.apply(c)
	return true, nil
}
