package rezone

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// This file finds day fields for a table of days. That is an exact cover: take
// the first day left, try each largest expression that selects it and nothing
// outside the table, and go on with the rest.

// The search ends with the best cover so far after this many steps, and tries at
// most this many groups of months in each. Ordinary expressions need a few.
const mostSteps, mostGroups = 200, 32

type search struct {
	base    syntax.Sets // gives the times and the years
	dayMask syntax.DayMask
	mayUseL bool
	steps   int
	best    []syntax.Sets
	stuck   error
}

// cover returns the fewest sets, like base but for their days and months, that
// select each day of wanted once.
func cover(wanted table, base syntax.Sets, dayMask syntax.DayMask) ([]syntax.Sets, error) {
	if wanted.size() == 0 {
		return nil, nil
	}
	base.Workdays = syntax.DaySet{}
	s := search{base: base, dayMask: dayMask}
	for _, mayUseL := range []bool{false, true} { // fewer systems have L, so it must save an expression
		s.mayUseL, s.steps, s.stuck = mayUseL, 0, nil
		s.extend(nil, wanted)
	}
	if s.best == nil {
		return nil, s.stuck
	}
	for i := range s.best {
		s.best[i] = s.plainest(s.best[i], wanted)
	}
	return s.best, nil
}

func (s *search) extend(chosen []syntax.Sets, left table) {
	if left.size() == 0 {
		s.best = slices.Clone(chosen)
		return
	}
	s.steps++
	for _, o := range s.options(&left) {
		fewest := len(chosen) + 1 + min(o.size, 1)
		if s.best != nil && fewest >= len(s.best) || s.steps >= mostSteps && (s.best != nil || s.stuck != nil) {
			return
		}
		s.extend(append(chosen, o.sets), o.left)
	}
}

// An option is an expression that could come next, and what it leaves.
type option struct {
	sets syntax.Sets
	left table
	size int // of left
}

// options returns the expressions that select the first day left, largest first.
func (s *search) options(left *table) (options []option) {
	var first cell
	var day uint32
	var used uint8
	for c := range left.cells {
		used |= c.weekdays(*c.days)
		if day == 0 {
			first, day = c, *c.days&-*c.days
		}
	}
	// Besides these weekdays, try those on which the first day's date is left.
	weeks := []uint8{syntax.WholeWeek, used, 0, first.weekdays(day)}
	for c := range left.cells {
		if c.month == first.month {
			weeks[2] |= c.weekdays(*c.days & day)
		}
	}

	for _, week := range slices.Compact(weeks) {
		for _, sets := range s.largest(left.fitting(week, s.dayMask), first.month, week) {
			if uint32(s.dayMask(&sets, first.length, first.firstWeekday))&day == 0 {
				continue
			}
			rest := left.without(&sets, s.dayMask)
			if !slices.ContainsFunc(options, func(o option) bool { return o.left == rest }) {
				options = append(options, option{sets, rest, rest.size()})
			}
		}
	}
	if options == nil && s.stuck == nil {
		s.stuck = fmt.Errorf("a fire time falls on %d %v in %s years only, which no expression can say",
			bits.TrailingZeros32(day), time.Month(first.month), [...]string{"common", "leap"}[first.kind/7])
	}
	slices.SortStableFunc(options, func(a, b option) int { return a.size - b.size })
	return options
}

// largest returns the expressions that have a month, and to which no month and no
// item could be added. The more months share one, the fewer items fit them all.
func (s *search) largest(fit [13]items, month int, week uint8) (list []syntax.Sets) {
	// Only five fields can say "either", and they have no seconds and no year.
	if week != syntax.WholeWeek || s.base.Seconds != 1 || !s.base.Years.IsEvery() {
		fit[month].weekdays = 0
	}
	if !s.mayUseL {
		fit[month].days.FromEnd = 0
	}
	groups := []items{fit[month]}
	for _, other := range fit[1:] {
		for _, group := range groups {
			if shared := group.and(other); len(groups) < mostGroups && !slices.Contains(groups, shared) {
				groups = append(groups, shared)
			}
		}
	}

	for _, group := range groups {
		sets := s.base
		sets.Days, sets.Months = group.days, 0
		sets.EitherDay = group.weekdays != 0 && !sets.HasAllDays()
		sets.Weekdays = syntax.WeekdaySet(week) * syntax.EveryWeek
		if sets.EitherDay {
			sets.Weekdays = syntax.WeekdaySet(group.weekdays) * syntax.EveryWeek
		}
		for m := 1; m <= 12; m++ {
			if group.and(fit[m]) == group {
				sets.Months |= 1 << m
			}
		}
		list = append(list, sets)
	}
	return list
}

// plainest drops the items and months that add no day. It first tries to count all
// days from the month's start, and then all from its end.
func (s *search) plainest(sets syntax.Sets, wanted table) syntax.Sets {
	rest := wanted.without(&sets, s.dayMask)
	drop := func(set *uint32, items uint32) {
		if old := *set; old&items != 0 && !sets.HasAllDays() {
			*set &^= items
			if wanted.without(&sets, s.dayMask) != rest {
				*set = old
			}
		}
	}
	kinds := []*uint32{&sets.Days.FromEnd, &sets.Days.FromStart}
	for _, set := range kinds {
		drop(set, syntax.AllDays)
	}
	for _, set := range kinds {
		for bit := range 32 {
			drop(set, 1<<bit)
		}
	}
	if sets.Days.IsEmpty() { // the weekdays say it all
		sets.Days.FromStart, sets.EitherDay = syntax.AllDays, false
	}
	if sets.Months != syntax.AllMonths {
		for _, month := range syntax.Members(uint64(sets.Months)) {
			sets.Months &^= 1 << month
			if wanted.without(&sets, s.dayMask) != rest {
				sets.Months |= 1 << month
			}
		}
	}
	return sets
}
