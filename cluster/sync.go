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

// syncPeriod is how often a replica compares its Jobs with their rows.
const syncPeriod = 5 * time.Second

// syncJobs stores the Jobs that have just been added, and compares a batch of
// the others with their rows.
func (w *sweeper) syncJobs(ctx context.Context, now time.Time) error {
	for page := range slices.Chunk(w.jobsToSync(now), w.limit) {
		if ctx.Err() != nil {
			break
		}
		if err := w.syncPage(ctx, page, now); err != nil {
			w.limit = max(1, w.limit/2)
			return err
		}
	}
	return nil
}

func (s *Scheduler) jobsToSync(now time.Time) []*added {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.toCompare) == 0 && now.Sub(s.compared).Abs() >= syncPeriod {
		s.toCompare = slices.DeleteFunc(slices.Collect(maps.Values(s.jobs)), (*added).isNew)
		s.compared = now
	}
	s.toStore = slices.DeleteFunc(s.toStore, func(job *added) bool { return !job.isNew() })
	n := min(len(s.toCompare), bulkSize)
	jobs := slices.Concat(s.toStore, s.toCompare[:n])
	s.toCompare = s.toCompare[n:]
	return jobs
}

// syncPage locks only the rows that differ from their Jobs. It leaves a row that
// another transaction has for the next time.
func (w *sweeper) syncPage(ctx context.Context, page []*added, now time.Time) error {
	jobs := map[string]*added{}
	for _, job := range page {
		jobs[job.Name] = job
	}
	var synced []*added
	err := w.transact(ctx, fullPatience, func(ctx context.Context, b *batch) error {
		rows, err := b.tx.Read(ctx, slices.Collect(maps.Keys(jobs)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			if job := jobs[row.Name]; b.isSettled(row, job) {
				synced = append(synced, job)
				delete(jobs, row.Name)
			}
		}
		if len(jobs) == 0 {
			return nil
		}
		rows, err = b.tx.ClaimNamed(ctx, slices.Collect(maps.Keys(jobs)))
		if err == nil {
			b.now, err = b.tx.Now(ctx)
		}
		if err != nil {
			return err
		}
		for _, row := range rows {
			done, err := b.reconcile(ctx, row, jobs[row.Name])
			if err != nil {
				return err
			}
			if done {
				synced = append(synced, jobs[row.Name])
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

var errShadowed = errors.New("a stored schedule has this name, and runs in place of the added job")

// isSettled reports whether a Job's row needs no change.
func (b *batch) isSettled(row *table.Row, job *added) bool {
	stored := row.Args != nil
	if stored && !job.shadowed {
		b.reports = append(b.reports, report{Event: Event{Name: job.Name, Outcome: Failed, Err: errShadowed}})
	}
	job.shadowed = stored
	return stored || b.agrees(row, job) && row.Disputed.IsZero() && (!job.isNew() || row.Kind == job.definition.Kind)
}

// agrees reports whether a row has the trigger and the settings of job.
func (b *batch) agrees(row *table.Row, job *added) bool {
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
func (b *batch) reconcile(ctx context.Context, row *table.Row, job *added) (done bool, err error) {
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
