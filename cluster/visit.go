package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
)

// A visit is a replica's look at the row of one of its jobs.
type visit struct {
	entry
	standing
	yields bool // the row is another trigger's, or a stored schedule
}

// claimAdded is claimStored for the added jobs whose time has come.
func (l *lane) claimAdded(ctx context.Context) (int, error) {
	jobs := map[string]*added{}
	var names []string
	for _, job := range l.agenda.pop(l.clock.database, l.limit) {
		if job.since.IsZero() {
			job.since = l.clock.at(later(job.addedAt, l.started))
			job.through = job.since
		}
		jobs[job.Name], names = job, append(names, job.Name)
	}
	var visits []visit
	var now time.Time
	err := l.claim(ctx, func(b *batch) error {
		rows, err := b.tx.ClaimNamed(ctx, names)
		if err == nil {
			err = b.look(ctx)
		}
		if err != nil {
			return err
		}
		var redefined, due []entry
		for i := range rows {
			v, changed := b.visit(&rows[i], jobs[rows[i].Name])
			if visits = append(visits, v); changed {
				redefined = append(redefined, v.entry)
			}
			if !v.yields && v.Alone == l.isAlone && !orNever(v.Due).After(b.Now) {
				due = append(due, v.entry)
			}
		}
		if err := b.tx.Write(ctx, rowsOf(redefined)); err != nil {
			return err
		}
		now = b.Now
		moved, err := l.enqueue(ctx, b, due)
		if err != nil {
			return err
		}
		return b.tx.Advance(ctx, rowsOf(moved))
	})
	if err == nil {
		for _, v := range visits {
			delete(jobs, v.Name)
			l.reschedule(v, now)
		}
	}
	for _, job := range jobs { // their rows were locked, or the database failed
		if err == nil { // or a round with nothing to try would pass for the end of the outage
			job.wake = l.clock.database.Add(pollPeriod)
		}
		l.agenda.push(job)
	}
	return len(visits), err
}

// lapse is how long a replica may go unseen before its triggers are replaced.
const lapse = 2 * table.Silence

// visit settles whose trigger a row has, and reports whether its Definition changed.
func (b *batch) visit(row *table.Row, job *added) (v visit, changed bool) {
	e, _ := b.open(row) // a trigger that cannot be read is not this job's
	e.job = job
	v = visit{entry: e, standing: standing{joined: true, through: b.Now}}
	if row.Args != nil {
		if !job.shadowed {
			b.reports = append(b.reports, report{job.Name, errors.New("a stored schedule has this name, and runs in place of the added job")})
		}
		v.yields, v.shadowed = true, true
		return v, false
	}
	d := job.definition
	if row.Records != nil || !e.trigger.Equal(job.Trigger) {
		// A replica that has just started replaces the trigger. Any other waits
		// for the one that set it to go, and goes on from where that left off.
		var seen time.Time
		if i := slices.IndexFunc(b.replicas, func(r table.Replica) bool { return r.ID == row.AddedBy }); i >= 0 && job.joined && row.AddedBy != b.id {
			seen = b.replicas[i].Seen
		}
		from := later(job.through, seen)
		if b.Now.Sub(seen) < lapse {
			v.yields, v.through = true, from
			return v, false
		}
		b.restart(&v.entry, d.Trigger, job.Trigger, from)
		row.AddedBy, changed = b.id, true
	} else if job.joined {
		d.Trigger = row.Trigger // or replicas that spell it differently would rewrite it at every tick
	}
	changed = changed || row.Trigger != d.Trigger || row.Kind != d.Kind || row.CatchUp != d.CatchUp || row.Window != d.Window || row.SkipIfUnfinished != d.SkipIfUnfinished
	d.Since, d.AddedBy = row.Since, row.AddedBy
	row.Definition = d
	return v, changed
}

// reschedule puts a job on the agenda of the lane that its row belongs to.
func (l *lane) reschedule(v visit, now time.Time) {
	job, to := v.job, l.bulk
	job.standing = v.standing
	switch {
	case v.yields: // look again after its own next tick, and until the other replica is seen to outlive that
		job.wake = later(orNever(plan.Of(job.Trigger, job.since).After(v.through)), now.Add(beatPeriod))
	case v.Due.IsZero(): // paused or ended; whoever resumes it will wait for this tick
		job.wake = orNever(v.series().After(now))
	default:
		job.wake = v.Due
	}
	if v.Alone && !v.yields {
		to = l.alone
	}
	if to.agenda.push(job); to != l {
		to.nudge()
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
