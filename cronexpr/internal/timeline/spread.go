package timeline

import (
	"cmp"
	"slices"
)

// maxShift is the most minutes by which a job is moved. Beyond it, another hour is nearer.
const maxShift = 30

// A Move is a new text for a row, which starts its job some minutes later, or
// earlier if they are negative.
type Move struct {
	Row     int
	Minutes int
	Text    string

	series series
}

// A mover is the variants of a job that start in a pile-up. They move as one.
type mover struct {
	job     *job
	rows    []int
	minutes *minuteSet
	starts  int64
}

// A planner chooses the moves for one pile-up after another. They are one plan: a
// job moves once at most, and later moves keep clear of earlier ones.
type planner struct {
	*Timeline
	moves     map[int]Move // by row
	moved     map[*job]bool
	counts    []int32 // the jobs that start in each minute, after the moves so far
	rewriters map[Schedule]*rewriter
}

func newPlanner(t *Timeline, counts []int32) *planner {
	return &planner{t, map[int]Move{}, map[*job]bool{}, slices.Clone(counts), map[Schedule]*rewriter{}}
}

// spread adds the moves that flatten the pile-up of some jobs in a minute.
func (p *planner) spread(jobs []*job, minute int) {
	var movers []*mover
	for _, j := range jobs {
		if !p.moved[j] {
			rows := p.startingIn(minute, j)
			movers = append(movers, &mover{j, rows, p.minutesOf(rows, nil), p.Rows[rows[0]].Starts})
		}
	}
	// A job that starts often has the fewest places to go, so it chooses first.
	slices.SortStableFunc(movers, func(a, b *mover) int { return cmp.Compare(b.starts, a.starts) })

	// A trial finds how low the peak can go. Knowing that from the start, the
	// real round moves no job further than that peak needs.
	trial := *p
	trial.counts = slices.Clone(p.counts)
	_, peak := trial.place(movers, minute, 1)
	if peak >= p.counts[minute] {
		return
	}
	shifts, _ := p.place(movers, minute, peak)
	for m, shift := range shifts {
		p.moved[m.job] = true
		for _, i := range m.rows {
			p.moves[i], _ = p.move(i, shift)
		}
	}
}

// place lets movers stay in a minute until it is as full as the peak allows, and
// moves the others. It raises the peak only when a mover can neither stay nor move.
func (p *planner) place(movers []*mover, minute int, peak int32) (shifts map[*mover]int, reached int32) {
	staying := p.counts[minute] - int32(len(movers))
	var free []*mover
	for _, m := range movers {
		if p.nearest(m, minute, func(int) bool { return true }) == 0 {
			staying++
		} else {
			free = append(free, m)
		}
	}

	shifts, peak = map[*mover]int{}, max(peak, staying)
	for _, m := range free {
		shift := 0
		for shift == 0 && staying >= peak {
			shift = p.nearest(m, minute, func(shift int) bool { return p.counts[minute+shift] < peak && p.hasRoom(m, shift, peak) })
			if shift == 0 {
				peak++
			}
		}
		if shift == 0 {
			staying++
			continue
		}
		shifts[m] = shift
		for from := range m.minutes.all() {
			p.counts[from]--
			if to := from + shift; 0 <= to && to < len(p.counts) {
				p.counts[to]++
			}
		}
	}
	return shifts, peak
}

// nearest returns the smallest shift that takes m out of a minute, can be written,
// and is allowed. It is 0 if there is none.
func (p *planner) nearest(m *mover, minute int, allowed func(shift int) bool) int {
	for distance := 1; distance <= maxShift; distance++ {
		for _, shift := range [...]int{distance, -distance} {
			if !m.minutes.has(minute-shift) && allowed(shift) && p.canWrite(m, shift) {
				return shift
			}
		}
	}
	return 0
}

// hasRoom reports whether each of m's starts would land in a minute that is below the peak.
func (p *planner) hasRoom(m *mover, shift int, peak int32) bool {
	for from := range m.minutes.all() {
		if to := from + shift; 0 <= to && to < len(p.counts) && p.counts[to] >= peak {
			return false
		}
	}
	return true
}

func (p *planner) canWrite(m *mover, shift int) bool {
	return !slices.ContainsFunc(m.rows, func(row int) bool {
		_, ok := p.move(row, shift)
		return !ok
	})
}

func (p *planner) move(row, shift int) (Move, bool) {
	key := p.Rows[row].Schedule
	key.Job, key.Environment = "", ""
	if p.rewriters[key] == nil {
		p.rewriters[key] = newRewriter(key, p.From)
	}
	move := p.rewriters[key].moved(shift)
	move.Row = row
	return move, move.Text != ""
}
