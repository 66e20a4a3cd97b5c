// Package timeline lays many schedules on one time axis, finds the minutes in
// which their jobs pile up, and works out how to spread them.
package timeline

import (
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

// MaxSpan bounds a timeline, which keeps a count for each of its minutes.
const MaxSpan = 366 * wall.Day

// A Schedule says when a job starts.
type Schedule struct {
	Expression cronexpr.Expression // bound to its zone; zero if it has no known times
	System     cronexpr.Dialect    // whose rule for clock changes holds; zero for the expression's own
	Text       string              // as its system gets it
	KeepsForm  bool                // a new text must differ only in its numbers, as when the system is not known
	IsShared   bool                // other jobs read the same text, so that no new one can part them
	DaysLater  int                 // a run starts this many days after its fire time
	Delay      time.Duration       // and then after a random time of up to this long

	Job         string // the same for all variants of one job; empty if it has none
	Environment string // empty for the base that the variants are laid over
}

// A Timeline covers the time from From, up to but not including Until. Both are
// whole minutes.
type Timeline struct {
	From, Until time.Time
	Origin      time.Time     // the start of the first column, a round time at or before From
	Column      time.Duration // how long each column of the axis is
	Starting    []int         // how many jobs start in each column, not counting those with a random delay
	Rows        []Row         // one for each schedule, in the order given

	grid *grid
}

// A Row says when one schedule starts. With a random delay, each start is given
// as the earliest that it can be, and counts if any of its span is on the timeline.
type Row struct {
	Schedule
	Starts  int64
	First   time.Time // may be past Until; zero if it never starts again
	Columns []int     // those in which it can start
}

// reach returns how long before the timeline a start can be due and still happen on it.
func (s *Schedule) reach() time.Duration { return min(max(s.Delay-time.Second, 0), MaxSpan) }

func (s *Schedule) series() series {
	return series{s.Expression, clockOf(s.System, s.Text), s.DaysLater}
}

var columnMinutes = []time.Duration{1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720, 1440, 2 * 1440, 7 * 1440, 14 * 1440, 28 * 1440}

// New lays out schedules in from's zone, in the finest round columns of which
// there are at most maxColumns. It widens from and until to whole minutes.
func New(schedules []Schedule, from, until time.Time, maxColumns int) *Timeline {
	t := &Timeline{From: from.Truncate(time.Minute), Until: until.Add(time.Minute - 1).Truncate(time.Minute)}
	offset := wall.Offset(from).Truncate(time.Minute)
	for _, minutes := range columnMinutes {
		t.Column = minutes * time.Minute
		t.Origin = t.From.Add(offset).Truncate(min(t.Column, wall.Day)).Add(-offset)
		if t.columnOf(t.Until.Add(-1)) < maxColumns {
			break
		}
	}

	// Many schedules have the same times, which are worked out once.
	type times struct {
		series
		delay time.Duration
	}
	t.Rows = make([]Row, 0, len(schedules))
	known, margin := map[times]Row{}, maxShift*time.Minute
	for _, s := range schedules {
		key := times{s.series(), s.Delay}
		row, ok := known[key]
		if !ok {
			row = t.newRow(s)
			known[key] = row
		}
		row.Schedule = s
		t.Rows = append(t.Rows, row)
		margin = max(margin, s.reach())
	}
	t.grid = newGrid(t.From.Add(-margin), t.Until.Add(maxShift*time.Minute))
	t.countStarting(In("", schedules))
	return t
}

func (t *Timeline) columnOf(at time.Time) int { return int(at.Sub(t.Origin) / t.Column) }

// ColumnStart returns when a column begins.
func (t *Timeline) ColumnStart(column int) time.Time {
	return t.Origin.Add(time.Duration(column) * t.Column)
}

func (t *Timeline) newRow(s Schedule) Row {
	times, reach := s.series(), s.reach()
	row := Row{Starts: times.count(t.From.Add(-reach), t.Until), First: times.first(t.From.Add(-reach))}
	if !row.First.IsZero() {
		row.First = row.First.In(t.From.Location())
	}
	column, last := 0, t.columnOf(t.Until.Add(-1))
	for at := row.First; column <= last && !at.IsZero() && at.Before(t.Until); at = times.first(t.ColumnStart(column).Add(-reach)) {
		for column = max(column, t.columnOf(at)); column <= min(last, t.columnOf(at.Add(reach))); column++ {
			row.Columns = append(row.Columns, column)
		}
	}
	return row
}

func (t *Timeline) countStarting(rows []int) {
	t.Starting = make([]int, t.columnOf(t.Until.Add(-1))+1)
	lastCounted := make([]int, len(t.Starting)) // the job, counted from 1, so that its variants count once
	for job, variants := range t.ByJob(rows) {
		for _, i := range variants {
			for _, column := range t.Rows[i].Columns {
				if t.Rows[i].Delay == 0 && lastCounted[column] != job+1 {
					lastCounted[column] = job + 1
					t.Starting[column]++
				}
			}
		}
	}
}

// ByJob gathers the rows that are variants of one job.
func (t *Timeline) ByJob(rows []int) (jobs [][]int) {
	index := map[string]int{}
	for _, i := range rows {
		name := t.Rows[i].Job
		job, seen := index[name]
		if !seen || name == "" {
			job, jobs = len(jobs), append(jobs, nil)
			index[name] = job
		}
		jobs[job] = append(jobs[job], i)
	}
	return jobs
}

// FirstStarts returns up to n of a row's starts on the timeline, in the timeline's zone.
func (t *Timeline) FirstStarts(row, n int) []time.Time {
	r := &t.Rows[row]
	times := r.series()
	starts := make([]time.Time, 0, min(r.Starts, int64(n)))
	for at := r.First; len(starts) < cap(starts); at = times.first(at.Add(time.Second)) {
		starts = append(starts, at.In(t.From.Location()))
	}
	return starts
}
