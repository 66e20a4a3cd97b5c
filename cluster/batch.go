package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

// A batch is one transaction's work on some rows.
type batch struct {
	*Scheduler
	tx table.Tx
	plan.Moment
	replicas []table.Replica
	triggers map[string]runner.Trigger // by their text, which many rows share
	reports  []report                  // to tell once it has committed
}

func (s *Scheduler) newBatch() *batch {
	return &batch{Scheduler: s, triggers: map[string]runner.Trigger{}}
}

// look reads the Moment. It comes after the rows are locked, so that no other
// transaction can have dealt with a later one.
func (b *batch) look(ctx context.Context) (err error) {
	if b.replicas, err = b.tx.Replicas(ctx); err != nil {
		return err
	}
	b.Running = b.Running[:0]
	for _, r := range b.replicas {
		b.Running = append(b.Running, plan.Span{First: r.Started, Last: r.Seen})
	}
	b.Now, err = b.tx.Now(ctx)
	return err
}

// An entry is a row with its trigger read.
type entry struct {
	*table.Row
	trigger runner.Trigger
	job     *added // nil if the row has its own arguments
}

func (b *batch) open(row *table.Row) (e entry, err error) {
	trigger, ok := b.triggers[row.Trigger]
	if !ok {
		if trigger, err = runner.ParseTrigger(row.Trigger); err == nil {
			err = plan.Check(trigger)
		}
		if err != nil {
			return entry{Row: row}, fmt.Errorf("reading the stored trigger: %w", err)
		}
		b.triggers[row.Trigger] = trigger
	}
	return entry{Row: row, trigger: trigger}, nil
}

func (e entry) series() plan.Series { return plan.Of(e.trigger, e.Since) }

func (e entry) isDue(now time.Time) bool { return !e.Next.IsZero() && !e.Next.After(now) }

// setNext sends a row that has more ticks due to the back of the queue.
func (e entry) setNext(next, now time.Time) {
	if e.Paused {
		next = time.Time{}
	}
	if e.Next, e.Due = next, next; e.isDue(now) {
		e.Due = now
	}
}

// restart gives the row another trigger, as from since. Of its earlier ticks
// only the latest can be owed, and only if the schedule owed that one already.
func (b *batch) restart(e *entry, text string, trigger runner.Trigger, since time.Time) {
	next := plan.First(trigger, since, e.Last)
	if e.isDue(since) {
		if latest := plan.Of(trigger, since).Latest(since); !latest.Before(e.Next) && e.series().From(latest).Equal(latest) {
			next = latest
		}
	}
	// Whether the first release gave a tick its job only River's unique key knows, and not for ever.
	if owed := plan.Inherit(trigger, e.Records, since); !owed.IsZero() && b.Now.Sub(owed) < b.retention/2 {
		next = owed
	}
	e.trigger, e.Trigger, e.Since, e.Records = trigger, text, since, nil
	e.mend()
	e.setNext(next, b.Now)
}

// A step is what is due for one entry.
type step struct {
	entry
	ticks   []time.Time
	next    time.Time
	expired plan.Span
	skipped int
}

// steps plans for entries that are due, and shares limit ticks among them.
func (b *batch) steps(ctx context.Context, entries []entry, limit int) (steps []step, requests []request, err error) {
	busy, err := b.unfinished(ctx, entries...)
	if err != nil {
		return nil, nil, err
	}
	steps, requests = make([]step, 0, len(entries)), make([]request, 0, len(entries))
	for _, e := range entries {
		series, policy := e.series(), b.policy(e)
		due := series.Due(series.Nearest(e.Next, e.Last), policy, b.Moment, max(1, limit/len(entries)))
		s := step{entry: e, ticks: due.Ticks, next: due.Next, expired: due.Expired}
		if e.SkipIfUnfinished && len(s.ticks) > 0 {
			if s.skipped = len(s.ticks); !busy[e.LastJob] {
				s.skipped--
			}
			s.ticks = s.ticks[:len(s.ticks)-s.skipped]
		}
		for _, at := range s.ticks {
			requests = append(requests, e.request(at))
		}
		steps = append(steps, s)
	}
	return steps, requests, nil
}

// unfinished says which of the last jobs would make their schedule skip a tick.
func (b *batch) unfinished(ctx context.Context, entries ...entry) (map[int64]bool, error) {
	var ids []int64
	for _, e := range entries {
		if e.SkipIfUnfinished {
			ids = append(ids, e.LastJob)
		}
	}
	states, err := b.tx.JobStates(ctx, ids)
	finished := []rivertype.JobState{rivertype.JobStateCompleted, rivertype.JobStateCancelled, rivertype.JobStateDiscarded}
	busy := map[int64]bool{}
	for id, state := range states {
		busy[id] = !slices.Contains(finished, state)
	}
	return busy, err
}

// take moves the rows past their steps, given the jobs of all their ticks.
func (b *batch) take(steps []step, jobs []int64) {
	for _, s := range steps {
		if n := len(s.ticks); n > 0 {
			s.Last, s.LastJob, jobs = s.ticks[n-1], jobs[n-1], jobs[n:]
		}
		s.Skipped += int64(s.skipped)
		s.setNext(s.next, b.Now)
		if span := s.expired; !span.First.IsZero() && s.Failures == 0 { // a failing schedule has been reported
			b.reports = append(b.reports, report{s.Name, fmt.Errorf("gave up on the ticks from %s to %s: they are older than the Window of %v",
				span.First.Format(time.RFC3339Nano), span.Last.Format(time.RFC3339Nano), b.policy(s.entry).Window)})
		}
	}
}

// The pause after a schedule's failure doubles from the first to the longest.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// fail sets a row aside for a while. Only the first failure in a row is
// reported, and the row remembers that for all replicas.
func (b *batch) fail(e entry, err error) {
	if e.Failures == 0 {
		b.reports = append(b.reports, report{e.Name, err})
	}
	e.Due = b.Now.Add(min(firstPause<<min(e.Failures, 10), longestPause))
	e.Alone, e.Failures, e.Error = true, e.Failures+1, strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.1000v", err), "\x00", ""), "?")
}

func (e entry) mend() { e.Alone, e.Failures, e.Error = false, 0, "" }

func rowsOf(entries []entry) []*table.Row {
	rows := make([]*table.Row, len(entries))
	for i, e := range entries {
		rows[i] = e.Row
	}
	return rows
}
