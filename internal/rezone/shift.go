package rezone

import (
	"slices"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file moves all the wall times of an expression by one amount.

// shift returns sets that together select the wall times of s, some seconds
// later, and no time twice. They have no MinuteStep, and may leave out the
// times that land before firstYear or after the last year that can be listed.
func (e Engine) shift(s *syntax.Sets, seconds int64, firstYear int) (shifted []syntax.Sets, err error) {
	days := int(seconds / zone.SecondsPerDay)
	seconds %= zone.SecondsPerDay
	if seconds < 0 {
		days, seconds = days-1, seconds+zone.SecondsPerDay
	}
	parts := shiftClock(s, int(seconds))
	if s.HasAllDates() && s.HasAllWeekdays() {
		days = 0
		for i := range parts {
			parts[i].carry = 0
		}
	}
	// Finding the days is the costly step, and parts that land on one day share it.
	type landing struct {
		carry   int
		seconds uint64 // they decide whether the rule "either day field" is allowed
	}
	found := map[landing][]syntax.Sets{}
	for _, p := range merge(parts) {
		key := landing{p.carry, p.sets[syntax.Second]}
		if _, known := found[key]; !known {
			moved := *s
			moved.Seconds, moved.MinuteStep = key.seconds, false
			found[key], err = dayShift{&moved, days + key.carry, firstYear, e}.sets()
			if err != nil {
				return nil, err
			}
		}
		for _, sets := range found[key] {
			sets.Minutes, sets.Hours = p.sets[syntax.Minute], uint32(p.sets[syntax.Hour])
			shifted = append(shifted, sets)
		}
	}
	return shifted, nil
}

// A part is times of day that three fields can say.
type part struct {
	sets  [syntax.Day]uint64
	carry int // 1 if they have run over into the next larger unit
}

// shiftClock adds less than a day to the times of s. Each field splits a part in
// two: the values that run over, and those that do not.
func shiftClock(s *syntax.Sets, seconds int) []part {
	parts := []part{{sets: [...]uint64{s.Seconds, s.Minutes, uint64(s.Hours)}}}
	for f := range syntax.Day {
		var split []part
		for _, p := range parts {
			set, by := p.sets[f], seconds%f.Size()+p.carry
			for carry, moved := range [...]uint64{set << by & (1<<f.Size() - 1), set >> (f.Size() - by)} {
				p.sets[f], p.carry = moved, carry
				if moved != 0 {
					split = append(split, p)
				}
			}
		}
		parts, seconds = split, seconds/f.Size()
	}
	return parts
}

// merge joins parts of one day that differ in one field only, hours first.
func merge(parts []part) []part {
	for _, f := range [...]syntax.Field{syntax.Hour, syntax.Minute, syntax.Second} {
		for i, a := range parts {
			for j, b := range parts[:i] {
				both := a.sets[f] | b.sets[f]
				a.sets[f], b.sets[f] = both, both
				if a == b {
					parts[j] = a
					return merge(slices.Delete(parts, i, i+1))
				}
				a = parts[i]
			}
		}
	}
	return parts
}
