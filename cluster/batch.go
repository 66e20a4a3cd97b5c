package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/cronexpr/cronexpr/cluster/internal/plan"
	"github.com/cronexpr/cronexpr/cluster/internal/table"
	"github.com/cronexpr/cronexpr/runner"
)

const (
	// A batch holds at most bulkSize fire times, and about batchBytes of arguments.
	bulkSize   = 1000
	batchBytes = 1 << 20

	// Patience is how long the program's Args and hooks may take over a batch.
	bulkPatience = 250 * time.Millisecond
	fullPatience = 10 * time.Second

	// The pause after a schedule's failure doubles from the first to the longest.
	// A fire time that comes sooner cuts it short.
	shortestPause = 100 * time.Millisecond
	firstPause    = 250 * time.Millisecond
	longestPause  = 30 * time.Second
)

// A batch is one transaction's work on some rows.
type batch struct {
	*Scheduler
	tx       table.Tx
	now      time.Time                 // by the database's clock
	triggers map[string]runner.Trigger // by their text, which many rows share
	reports  []report                  // for the handlers, once it has committed
}

func (s *Scheduler) newBatch() *batch {
	return &batch{Scheduler: s, triggers: map[string]runner.Trigger{}}
}

// parse reads a stored trigger.
func (b *batch) parse(text string) (runner.Trigger, error) {
	if trigger, ok := b.triggers[text]; ok {
		return trigger, nil
	}
	trigger, err := runner.ParseTrigger(text)
	if err == nil {
		err = plan.Check(trigger)
	}
	if err != nil {
		return runner.Trigger{}, fmt.Errorf("reading the stored trigger: %w", err)
	}
	b.triggers[text] = trigger
	return trigger, nil
}

// An entry is a row with its trigger read.
type entry struct {
	*table.Row
	trigger runner.Trigger // zero if this replica cannot read it
	job     *addedJob      // nil if the row has its own arguments
}

func (b *batch) open(row *table.Row) (entry, error) {
	trigger, err := b.parse(row.Trigger)
	return entry{Row: row, trigger: trigger}, err
}

var errNotAdded = errors.New("its Args are a function, which only a replica that has added the job can call")

// openToRun is open, and also fails if this replica cannot make the row's jobs.
func (b *batch) openToRun(row *table.Row) (entry, error) {
	e, err := b.open(row)
	if err != nil {
		return e, err
	}
	if row.Args != nil {
		return e, b.checker.checkHooks(row.Definition)
	}
	e.job = b.added(row.Name)
	if e.job == nil {
		return e, errNotAdded
	}
	return e, nil
}

func (e entry) series() plan.Series { return plan.Of(e.trigger, e.Since) }

func (e entry) isDue(now time.Time) bool { return !e.Next.IsZero() && !e.Next.After(now) }

// overdue returns how many of the row's fire times have passed and are still to be dealt with.
func (e entry) overdue(now time.Time) int64 {
	if !e.isDue(now) {
		return 0
	}
	return e.series().Count(e.Next, now)
}

// setNext moves the row to the fire time next. If that has passed, the row goes
// to the back of the queue, so that a long backlog takes turns with other rows.
func (e entry) setNext(next, now time.Time) {
	switch {
	case e.Paused:
		e.Next, e.Due, e.Held = time.Time{}, time.Time{}, next
	case next.IsZero():
		e.Next, e.Due, e.Held = time.Time{}, time.Time{}, time.Time{}
	default:
		e.Next, e.Due, e.Held = next, plan.Later(next, now), time.Time{}
	}
}

func (e entry) clearFailure() { e.Alone, e.Failures, e.Error = false, 0, "" }

func rowsOf(entries []entry) []*table.Row {
	rows := make([]*table.Row, len(entries))
	for i, e := range entries {
		rows[i] = e.Row
	}
	return rows
}

// A step is what a batch will do for one entry. Its skipped fire times are later
// than those that it enqueues.
type step struct {
	entry
	times   []time.Time // to enqueue
	skipped []time.Time
	due     plan.Due
}

// plan returns a step for each entry, and shares limit fire times among them.
func (b *batch) plan(ctx context.Context, entries []entry, limit int) (steps []step, requests []request, err error) {
	busy, err := b.unfinished(ctx, entries...)
	if err != nil {
		return nil, nil, err
	}
	steps, requests = make([]step, 0, len(entries)), make([]request, 0, len(entries))
	for _, e := range entries {
		share := max(1, min(limit, batchBytes/e.Size())/len(entries))
		due := e.series().Due(e.Next, plan.Policy{CatchUp: plan.CatchUp(e.CatchUp), Window: e.Window}, b.now, share)
		n := len(due.Times)
		if e.SkipIfUnfinished {
			n = min(n, 1)
			if busy[e.LastJob] {
				n = 0
			}
		}
		steps = append(steps, step{e, due.Times[:n], due.Times[n:], due})
		for _, at := range due.Times[:n] {
			requests = append(requests, e.request(at))
		}
	}
	return steps, requests, nil
}

// unfinished says, by job ID, whether the last job of each entry that has
// SkipIfUnfinished is unfinished.
func (b *batch) unfinished(ctx context.Context, entries ...entry) (map[int64]bool, error) {
	var ids []int64
	for _, e := range entries {
		if e.SkipIfUnfinished {
			ids = append(ids, e.LastJob)
		}
	}
	states, err := b.tx.JobStates(ctx, ids)
	busy := map[int64]bool{}
	for id, state := range states {
		busy[id] = state != rivertype.JobStateCompleted && state != rivertype.JobStateCancelled && state != rivertype.JobStateDiscarded
	}
	return busy, err
}

// advance moves the rows past their steps, given the jobs for all their times.
func (b *batch) advance(steps []step, jobs []newJob) {
	for _, s := range steps {
		b.recordMissed(s)
		for i, at := range s.times {
			s.Last, s.LastJob = at, jobs[i].id
			if !jobs[i].duplicate {
				b.record(s.entry, Event{Outcome: Enqueued, Scheduled: at, Count: 1, JobID: s.LastJob})
			}
		}
		jobs = jobs[len(s.times):]
		if len(s.skipped) > 0 {
			reason := fmt.Errorf("%w: job %d, for %s, is unfinished", runner.ErrBusy, s.LastJob, s.Last.Format(time.RFC3339Nano))
			b.record(s.entry, Event{Outcome: Skipped, Scheduled: s.skipped[0], Count: int64(len(s.skipped)), JobID: s.LastJob, Err: reason})
		}
		s.setNext(s.due.Next, b.now)
	}
}

var errTooLate = errors.New("over a minute late")

func (b *batch) recordMissed(s step) {
	if s.due.Missed == 0 {
		return
	}
	reason := errTooLate
	if s.due.Expired {
		reason = fmt.Errorf("gave up on %d fire times from %s: they are %w of %v", s.due.Missed, s.due.FirstMissed.Format(time.RFC3339Nano), errExpired, s.Window)
	}
	b.record(s.entry, Event{Outcome: Missed, Scheduled: s.due.FirstMissed, Count: s.due.Missed, Err: reason})
}

// miss counts n fire times as missed, from e's Next on. The caller must change Next.
func (b *batch) miss(e entry, n int64, reason error) {
	if n > 0 {
		b.record(e, Event{Outcome: Missed, Scheduled: e.Next, Count: n, Err: reason})
	}
}

// record counts what became of fire times, and reports it.
func (b *batch) record(e entry, ev Event) {
	switch ev.Outcome {
	case Missed:
		e.Missed += ev.Count
	case Skipped:
		e.Skipped += ev.Count
	}
	if ev.Outcome != Enqueued || b.onEvent != nil {
		ev.Name, ev.Lateness = e.Name, b.now.Sub(ev.Scheduled)
		b.reports = append(b.reports, report{ev, e.Outcome == string(ev.Outcome)})
	}
	e.Outcome = string(ev.Outcome)
}

// fail reports an error, and hands the row to the sweeper that takes rows singly.
// That tries it again after a pause, which doubles with each failure.
func (b *batch) fail(e entry, err error) {
	if e.Failures == 0 {
		e.Error = "" // so that this is reported even if the row was slow or stranded before
	}
	b.reportError(e, err)
	e.Due = b.now.Add(min(firstPause<<min(e.Failures, 10), longestPause))
	e.Alone = true
	e.Failures++
}

// reportError reports an error and stores it in the row. While the row has one, no
// replica passes another to OnError.
func (b *batch) reportError(e entry, err error) {
	ev := Event{Name: e.Name, Outcome: Failed, Err: err}
	if e.isDue(b.now) {
		ev.Scheduled, ev.Lateness = e.Next, b.now.Sub(e.Next)
	}
	b.reports = append(b.reports, report{ev, e.Error != ""})
	e.Error = strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.1000v", err), "\x00", ""), "?")
}
