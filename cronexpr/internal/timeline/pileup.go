package timeline

import (
	"cmp"
	"slices"
	"time"
)

const maxPileUps = 5

// Crowding is how badly jobs meet, and what to do about it. A job counts once,
// however many of its variants start. One that has a random delay does not count,
// nor does one that starts every minute, since no move would help.
type Crowding struct {
	Peak      int      // the most jobs that start in one minute
	PeakAfter int      // the same once all the moves are made
	PileUps   []PileUp // the largest first
}

// A PileUp is a set of jobs that start in the same minute.
type PileUp struct {
	At    time.Time // the first such minute
	Times int       // how many there are
	Rows  []int     // the rarest first

	Peak      int    // the number of jobs
	PeakAfter int    // the most that start together in those minutes, and those that the jobs move to
	Moves     []Move // the shortest first; a row that is in several pile-ups has the same move in each

	jobs    []*job
	minutes []int
}

// A job is the variants of one job that can pile up.
type job struct {
	rows    []int
	minutes *minuteSet
}

// Crowding finds the worst pile-ups among some rows, and spreads them.
func (t *Timeline) Crowding(rows []int) Crowding {
	everyMinute := map[series]bool{}
	rows = slices.DeleteFunc(slices.Clone(rows), func(i int) bool {
		r := &t.Rows[i]
		if r.Expression.IsZero() || r.Delay > 0 {
			return true
		}
		if _, known := everyMinute[r.series()]; !known {
			everyMinute[r.series()] = isEveryMinute(r.Expression)
		}
		return everyMinute[r.series()]
	})
	var jobs []*job
	for _, variants := range t.ByJob(rows) {
		jobs = append(jobs, &job{variants, t.minutesOf(variants, nil)})
	}

	counts := t.grid.sum(weights(jobs))
	plan := newPlanner(t, counts)
	c := Crowding{Peak: t.peak(counts), PileUps: t.spreadWorst(jobs, counts, plan)}

	// The figures are counted afresh from the new texts, and not taken from the plan.
	for _, j := range jobs {
		j.minutes = t.minutesOf(j.rows, plan.moves)
	}
	counts = t.grid.sum(weights(jobs))
	c.PeakAfter = t.peak(counts)
	for i := range c.PileUps {
		c.PileUps[i].record(plan.moves, counts)
	}
	return c
}

// minutesOf returns the minutes in which any of some rows starts, after its move if it has one.
func (t *Timeline) minutesOf(rows []int, moves map[int]Move) (minutes *minuteSet) {
	for _, i := range rows {
		s := t.Rows[i].series()
		if move, ok := moves[i]; ok {
			s = move.series
		}
		minutes = t.grid.union(minutes, t.grid.minutesOf(s))
	}
	return minutes
}

// weights counts the jobs that have each set of minutes.
func weights(jobs []*job) map[*minuteSet]int32 {
	count := map[*minuteSet]int32{}
	for _, j := range jobs {
		count[j.minutes]++
	}
	return count
}

func (t *Timeline) peak(counts []int32) int {
	return int(slices.Max(counts[t.grid.minuteOf(t.From):t.grid.minuteOf(t.Until)]))
}

// spreadWorst adds the worst pile-up to a plan, then the worst that is left after
// its moves, and so on. A part of an earlier pile-up is not another one.
func (t *Timeline) spreadWorst(jobs []*job, counts []int32, plan *planner) (pileUps []PileUp) {
	from, until := t.grid.minuteOf(t.From), t.grid.minuteOf(t.Until)
	left := slices.Clone(counts)
	for len(pileUps) < maxPileUps {
		worst := slices.Max(left[from:until])
		if worst < 2 {
			break
		}
		first := from + slices.Index(left[from:until], worst)
		p := PileUp{Peak: int(counts[first])}
		for _, j := range jobs {
			if j.minutes.has(first) {
				p.jobs = append(p.jobs, j)
				p.Rows = append(p.Rows, t.startingIn(first, j)...)
			}
		}
		slices.SortStableFunc(p.Rows, func(a, b int) int { return cmp.Compare(t.Rows[a].Starts, t.Rows[b].Starts) })
		plan.spread(p.jobs, first)

		own := t.grid.sum(weights(p.jobs))
		for minute := from; minute < until; minute++ {
			left[minute] = min(left[minute], plan.counts[minute])
			if own[minute] == counts[minute] { // no other job starts in it
				left[minute] = 0
				if int(own[minute]) == p.Peak {
					p.minutes = append(p.minutes, minute)
				}
			}
		}
		p.At, p.Times = t.grid.timeOf(p.minutes[0]), len(p.minutes)
		pileUps = append(pileUps, p)
	}
	slices.SortFunc(pileUps, func(a, b PileUp) int { return cmp.Or(cmp.Compare(b.Peak, a.Peak), a.At.Compare(b.At)) })
	return pileUps
}

// startingIn returns the variants of a job that start in a minute.
func (t *Timeline) startingIn(minute int, j *job) []int {
	return slices.DeleteFunc(slices.Clone(j.rows), func(i int) bool { return !t.grid.minutesOf(t.Rows[i].series()).has(minute) })
}

// record takes p's own moves from those of all pile-ups, and reads its peak from the counts after them.
func (p *PileUp) record(moves map[int]Move, counts []int32) {
	shifts := map[int]bool{0: true}
	for _, i := range p.Rows {
		if move, ok := moves[i]; ok {
			p.Moves = append(p.Moves, move)
			shifts[move.Minutes] = true
		}
	}
	slices.SortStableFunc(p.Moves, func(a, b Move) int { return cmp.Compare(max(a.Minutes, -a.Minutes), max(b.Minutes, -b.Minutes)) })
	for shift := range shifts {
		for _, minute := range p.minutes {
			p.PeakAfter = max(p.PeakAfter, int(counts[minute+shift]))
		}
	}
}
