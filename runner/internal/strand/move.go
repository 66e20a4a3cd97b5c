package strand

import (
	"iter"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
)

// Moved returns the set with each fire time that is not on a working day moved in
// a direction to the nearest one that is, at the same time of day.
func (set Set) Moved(working *Days, dir Direction) (all Set) {
	for _, s := range set {
		m := &moved{s, Set{s}.Days(), working, dir}
		first, last := s.span()
		if dir == Forward {
			last = m.reach(last)
		} else {
			first = m.reach(first)
		}
		// If every day has the same times, only the days change.
		if s.isUniform && !s.isRestricted(FirstDay, LastDay) {
			days := NewDays(first, last, func(month zone.Month) uint64 { return m.firing.In(month)&working.In(month) | m.arrivals(month) })
			all = append(all, OfWalls(days, s.times, s.loc, s.rule)...)
			continue
		}
		all = append(all, Set{s}.On(working.mask)...)
		all = append(all, OfWalls(NewDays(first, last, m.arrivals), m, s.loc, s.rule)...)
	}
	return all
}

// A moved is the Times that arrive on working days from the days off beside them.
type moved struct {
	source          *Strand
	firing, working *Days
	dir             Direction
}

// reach returns the furthest day to which a fire time on some day can move.
func (m *moved) reach(day int) int {
	if target, ok := m.working.Seek(day, m.dir.never().day(), m.dir); ok {
		return target
	}
	return day
}

// arrivals is the Mask of the days to which something moves.
func (m *moved) arrivals(month zone.Month) uint64 {
	// Nothing arrives on a day whose neighbour is a working day too.
	days := m.working.In(month)
	if m.dir == Forward {
		days &^= days << 1
	} else {
		days &^= days >> 1
	}
	return Filter(month, days, func(day int) bool {
		for range m.origins(day) {
			return true
		}
		return false
	})
}

// origins yields the days off whose fire times move to a working day.
func (m *moved) origins(target int) iter.Seq[int] {
	return func(yield func(int) bool) {
		back := -m.dir
		limit := back.never().day()
		if previous, ok := m.working.Seek(target+int(back), limit, back); ok {
			limit = previous - int(back)
		}
		day, ok := m.firing.Seek(target+int(back), limit, back)
		for ok && yield(day) {
			day, ok = m.firing.Seek(day+int(back), limit, back)
		}
	}
}

func (m *moved) Seek(day int, clock time.Duration, dir Direction) (nearest time.Duration, found bool) {
	for origin := range m.origins(day) {
		if t, ok := m.source.seekOn(origin, clock, dir); ok && (!found || (t < nearest) == (dir == Forward)) {
			nearest, found = t, true
		}
	}
	return nearest, found
}

func (m *moved) Shape(s Shape, day int) Shape {
	for origin := range m.origins(day) {
		s = m.source.shapeOn(s.With(1), origin)
	}
	return s.With(0)
}
