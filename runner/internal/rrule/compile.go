package rrule

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// Effort says what Compile may cost, as [strand.Set.Effort] does.
func (c *Recurrence) Effort(limit int) (effort int) {
	for i := 0; i < len(c.rules) && effort <= limit; i++ {
		effort += newPattern(c.rules[i], c.start).effort()
	}
	return effort
}

// Compile does the costly work on the rules, which is the same in every zone. It
// returns a function that gives the fire times of c in one.
func (c *Recurrence) Compile() func(loc *time.Location) strand.Set {
	patterns := mapped(c.rules, func(r rule) *pattern {
		p := newPattern(r, c.start)
		p.findEnds()
		return p
	})
	return func(loc *time.Location) (set strand.Set) {
		for _, p := range patterns {
			set = append(set, p.strands(loc)...)
		}
		if c.listed != nil {
			all := instantsOf(c.listed, loc)
			set = append(set, strand.OfInstants(all, 0, loc).Within(all[0], all[len(all)-1])...)
		}
		if c.excluded != nil {
			set = set.Without(instantsOf(c.excluded, loc))
		}
		if dates := only(c.excluded, date); dates != nil {
			days := mapped(dates, func(s stamp) int { return strand.DayOf(s.Time) })
			set = set.On(func(m zone.Month) uint64 {
				return strand.Filter(m, strand.EveryDay(m), func(day int) bool { return !numbers(days).has(day) })
			})
		}
		return set
	}
}

func (p *pattern) strands(loc *time.Location) strand.Set {
	rule := zone.OffsetBefore
	if p.isCadence() {
		rule = zone.FollowClock
	}
	set := strand.OfWalls(p.days, p, loc, rule)
	switch p.until.form {
	case absent:
		return set
	case date:
		return set.On(func(m zone.Month) uint64 {
			return strand.Between(m, strand.FirstDay, strand.DayOf(p.until.Time))
		}).Within(time.Time{}, p.until.AddDate(0, 0, 3)) // so that no search goes on for ever
	}
	// Fire times are whole seconds. The nanosecond keeps the first instant of year 1 from meaning no bound.
	return set.Within(time.Time{}, p.until.instant(loc).Add(1))
}

// instants is some instants in rising order.
type instants []time.Time

// instantsOf returns the stamps that are not dates.
func instantsOf(stamps []stamp, loc *time.Location) (all instants) {
	for _, s := range stamps {
		if s.form != date {
			all = append(all, s.instant(loc))
		}
	}
	slices.SortFunc(all, time.Time.Compare)
	return all
}

func (all instants) Next(t time.Time) time.Time {
	if i, _ := slices.BinarySearchFunc(all, t.Add(1), time.Time.Compare); i < len(all) {
		return all[i]
	}
	return time.Time{}
}

func (all instants) Prev(t time.Time) time.Time {
	if i, _ := slices.BinarySearchFunc(all, t, time.Time.Compare); i > 0 {
		return all[i-1]
	}
	return time.Time{}
}
