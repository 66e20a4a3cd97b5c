// Package rezone finds expressions for one zone that fire at the same instants as
// an expression in another.
package rezone

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file finds the season of some moved wall times: the span over which they
// fire at the same instants as the original.

// An Engine is what the root package lends: the day rules, and its search.
type Engine struct {
	DayMask   syntax.DayMask
	SameWalls func(a, b *syntax.Sets) bool
	Compile   func(syntax.Sets, *time.Location) Expression
}

// An Expression is sets that were compiled for a zone.
type Expression struct {
	Sets      syntax.Sets
	IsCadence bool
	// These return the nearest fire time at or beyond a Unix time. Where there is
	// none, Next returns zone.Eternity, and Prev a time before every other.
	Next, Prev func(at int64) int64
}

const (
	never    = zone.Eternity
	lastYear = 9999
)

// A move is one expression on its way from its own zone to a target.
type move struct {
	Engine
	source      Expression
	own, target *time.Location
	first, last int64 // the Unix times to look at
}

// Season returns expressions for the target zone that fire as s does in its own,
// right after from and before until. That is zero if they do so for ever.
func (e Engine) Season(s syntax.Sets, own, target *time.Location, from time.Time) (list []Expression, until time.Time, err error) {
	first := min(max(from.Unix(), -zone.Eternity), zone.Eternity) + 1
	m := move{e, e.Compile(s, own), own, target, first, zone.Horizon(from)}
	list, end, err := m.season()
	if err != nil || end == never {
		return list, time.Time{}, err
	}
	return list, time.Unix(end, 0).In(target), nil
}

func (m *move) season() (list []Expression, end int64, err error) {
	fire := m.source.Next(m.first)
	if fire == never {
		return nil, never, nil
	}
	wall := time.Unix(fire, 0).In(m.target)
	if first, last := m.years(); wall.Year() < first || wall.Year() > last {
		return nil, never, fmt.Errorf("a fire time falls in %d, which no expression can name", wall.Year())
	}

	// The offsets at the next fire time are the useful ones, if they hold until then.
	for _, at := range []int64{fire, m.first} {
		list, err = m.shifted(at)
		if err != nil {
			return nil, never, err
		}
		if end := min(m.holdsUntil(list, at), m.runsOut(list)); end > at {
			return list, end, nil
		}
	}

	// The very first second is one that a clock change moves a fire time to, or
	// takes one from. Give it a season of its own.
	if fire > m.first {
		end = m.first
		for _, e := range list {
			end = max(end, e.Prev(fire-1)+1)
		}
		return nil, end, nil
	}
	hour, minute, second := wall.Clock()
	daily := onEveryDay(syntax.Sets{Hours: 1 << hour, Minutes: 1 << minute, Seconds: 1 << second, MinuteStep: hasChanges(m.target, m.first)})
	return []Expression{m.Compile(daily, m.target)}, fire + 1, nil
}

// years returns the first and the last year in which the moved sets can fire.
func (m *move) years() (first, last int) {
	if m.source.Sets.Years.IsEvery() {
		return 1, lastYear
	}
	return syntax.MinYear, syntax.MaxYear
}

// runsOut returns the first Unix time within the horizon at which only one of the
// source and the list fires, because the other's last year is over.
func (m *move) runsOut(list []Expression) int64 {
	_, last := m.years()
	end := func(loc *time.Location) int64 { return max(m.first, time.Date(last+1, 1, 1, 0, 0, 0, 0, loc).Unix()) }
	at := m.source.Next(end(m.target))
	if last == lastYear { // before then, the list has only years that the source leads to
		extra, _ := nextOf(list, end(m.own))
		at = min(at, extra)
	}
	if at > m.last {
		return never
	}
	return at
}

func onEveryDay(s syntax.Sets) syntax.Sets {
	return syntax.Sets{
		Seconds: s.Seconds, Minutes: s.Minutes, Hours: s.Hours, MinuteStep: s.MinuteStep,
		Days: syntax.DaySet{FromStart: syntax.AllDays}, Months: syntax.AllMonths, Weekdays: syntax.AllWeekdays,
	}
}

// hasChanges reports whether a zone's clock changes within a year or so of at.
func hasChanges(loc *time.Location, at int64) bool {
	const year = 366 * zone.SecondsPerDay
	return len(slices.Collect(zone.Periods(loc, at-zone.MaxShift, at+year))) > 1
}

// distance returns how far the target's clock is ahead of the source's at a Unix time.
func (m *move) distance(at int64) int64 {
	return int64(zone.PeriodAt(m.target, at).Offset - zone.PeriodAt(m.own, at).Offset)
}

// shifted returns the source's wall times as the target shows them, with the
// offsets that the two zones have at a Unix time.
func (m *move) shifted(at int64) (list []Expression, err error) {
	sets := m.source.Sets
	if daily := onEveryDay(sets); m.SameWalls(&sets, &daily) {
		sets = daily // however it was spelled
	}
	parts, err := m.shift(&sets, m.distance(at), time.Unix(m.first, 0).In(m.target).Year())
	needsStep := m.source.IsCadence && hasChanges(m.target, at)
	for _, s := range parts {
		// A step keeps a cadence going through the target's repeated hours. Elsewhere
		// it is only spelling, and spells a part of the minutes badly.
		s.MinuteStep = needsStep || sets.MinuteStep && bits.OnesCount64(s.Minutes) == bits.OnesCount64(sets.Minutes)
		list = append(list, m.Compile(s, m.target))
	}
	return list, err
}

// nextOf returns the first fire time of any in a list, at or after a Unix time,
// and whether several fire then.
func nextOf(list []Expression, at int64) (next int64, several bool) {
	next = never
	for i := range list {
		if fire := list[i].Next(at); fire <= next {
			next, several = fire, fire == next
		}
	}
	return next, several
}

// holdsUntil returns the Unix time up to which list, which was shifted with the
// offsets at shiftedAt, fires as the source does. It goes from one clock change in
// either zone to the next.
func (m *move) holdsUntil(list []Expression, shiftedAt int64) int64 {
	fits := map[int64]bool{m.distance(shiftedAt): true} // whether list is right at a distance
	allCadences := m.source.IsCadence && !slices.ContainsFunc(list, func(e Expression) bool { return !e.IsCadence })
	for at, change := m.first, m.first; at <= m.last; {
		own, target := zone.PeriodAt(m.own, at), zone.PeriodAt(m.target, at)
		if own.ChangesAt(at) || target.ChangesAt(at) {
			change = at
		}
		end, distance := min(own.End, target.End), m.distance(at)
		if _, known := fits[distance]; !known {
			other, err := m.shifted(at)
			fits[distance] = err == nil && slices.EqualFunc(list, other, func(a, b Expression) bool { return m.SameWalls(&a.Sets, &b.Sets) })
		}

		// Where the distance fits, the two can differ only in a moved fire time or a
		// repeated hour. Elsewhere neither may fire at all.
		settled := max(at, own.RepeatsUntil(), target.RepeatsUntil())
		if allCadences {
			settled = at
		}
		for from := at; from <= settled; {
			a := m.source.Next(from)
			b, doubled := nextOf(list, from)
			switch fire := min(a, b); {
			case fire == never:
				return never
			case fire >= end, a == b && !doubled && fits[distance]:
				from = fire + 1
			case change == m.first:
				return fire
			default:
				return change
			}
		}
		at = end
	}
	return never
}
