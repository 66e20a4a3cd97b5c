package render

import (
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file looks for other ways to select the same days: MON#1 for the Mondays
// among days 1-7, or 30 for L in April. It works from the days that fire, and not
// from how they were written, so it needs no rule for each pair of forms.
//
// It gives many forms of one expression, with W and # among them, because a system
// may refuse any. Package rezone has the opposite need: one form, in several
// expressions if it takes that, for days that no expression has selected yet.

// A month is a kind of month, and the days that fire in it.
type month struct {
	length, firstWeekday int
	days                 uint64
}

// respellings returns guesses at sets with the same days as s, plainest first.
// The caller tests them.
func respellings(s *syntax.Sets, dayMask syntax.DayMask) (guesses []syntax.Sets) {
	months, kinds := monthsThatFire(s, dayMask)
	guess := func(days, workdays syntax.DaySet, weekdays syntax.WeekdaySet, either bool) {
		g := *s
		g.Months, g.Days, g.Workdays, g.Weekdays, g.EitherDay = months, days, workdays, weekdays, either
		if weekdays != 0 && (!days.IsEmpty() || !workdays.IsEmpty()) && (!either || g.RestrictsBothDays()) {
			guesses = append(guesses, g)
		}
	}
	var none syntax.DaySet
	if kinds == nil { // it never fires, and nor does 30 February
		months = 1 << time.February
		guess(syntax.DaySet{FromStart: 1 << 30}, none, syntax.AllWeekdays, false)
		return guesses
	}

	// A day fires in some month that has it, or in every one.
	var some, missed syntax.DaySet
	for _, m := range kinds {
		days, idle := uint32(m.days), uint32((2<<m.length-2)&^m.days)
		some, missed = some.Union(syntax.FromBothEnds(days, m.length)), missed.Union(syntax.FromBothEnds(idle, m.length))
	}
	fit := some.Without(missed)
	always := [...]syntax.DaySet{{FromStart: fit.FromStart}, {FromEnd: fit.FromEnd}}
	someWeekdays, alwaysWeekdays := weekdaysThatFire(kinds, dayMask)

	for _, days := range always {
		guess(days, none, syntax.AllWeekdays, false)
	}
	guess(syntax.DaySet{FromStart: syntax.AllDays}, none, alwaysWeekdays, false)
	guess(syntax.DaySet{FromStart: some.FromStart}, none, someWeekdays, false)
	guess(syntax.DaySet{FromEnd: some.FromEnd}, none, someWeekdays, false)
	for _, days := range always {
		guess(days, none, alwaysWeekdays, true)
	}

	// In months of one length, W may count from either end too.
	short := 31 - kinds[0].length
	days, workdays := fromStart(s.Days, short), fromStart(s.Workdays, short)
	guess(syntax.DaySet{FromStart: days}, syntax.DaySet{FromStart: workdays}, s.Weekdays, s.EitherDay)
	guess(syntax.DaySet{FromStart: days}, syntax.DaySet{FromEnd: workdays << short}, s.Weekdays, s.EitherDay)
	return guesses
}

// fromStart returns the days of s in a month that is some days short of 31.
func fromStart(s syntax.DaySet, short int) uint32 {
	return (s.FromStart<<short | s.FromEnd) >> short & syntax.AllDays
}

// monthsThatFire returns the months in which s ever fires, and each kind of month
// that those are in its years.
func monthsThatFire(s *syntax.Sets, dayMask syntax.DayMask) (months uint16, kinds []month) {
	years := s.Years.Members()
	for year := zone.FirstSampleYear; year <= zone.LastSampleYear && s.Years.IsEvery(); year++ {
		years = append(years, year)
	}
	for _, m := range syntax.Members(uint64(s.Months)) {
		before := len(kinds)
		for _, year := range years {
			kind := month{length: zone.DaysIn(year, m), firstWeekday: zone.FirstWeekday(year, m)}
			kind.days = dayMask(s, kind.length, kind.firstWeekday)
			if kind.days != 0 {
				months |= 1 << m
			}
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
		if !syntax.Has(uint64(months), m) {
			kinds = kinds[:before]
		}
	}
	if months == 0 {
		return 0, nil
	}
	return months, kinds
}

// weekdaysThatFire returns the plain weekdays that fire in some week, and the
// weekdays of any form that select only days which fire.
func weekdaysThatFire(kinds []month, dayMask syntax.DayMask) (some, always syntax.WeekdaySet) {
	var seen syntax.WeekdaySet
	for bit := range 7 * (syntax.LastRow + 1) {
		alone := syntax.Sets{Days: syntax.DaySet{FromStart: syntax.AllDays}, Weekdays: 1 << bit}
		always |= alone.Weekdays
		for _, m := range kinds {
			days := dayMask(&alone, m.length, m.firstWeekday)
			if days&m.days != 0 {
				seen, some = seen|alone.Weekdays, some|syntax.EveryWeek<<(bit%7)
			}
			if days&^m.days != 0 {
				always &^= alone.Weekdays
			}
		}
	}
	always = always&seen | syntax.WeekdaySet(always.Weekly())*syntax.EveryWeek
	// The last is the fourth or the fifth, so one of those three is spare.
	const fourth, fifth = 3, 4
	last := always.Row(syntax.LastRow)
	spare := (last&always.Row(fourth))<<(7*syntax.LastRow) | (last&^always.Row(fourth))<<(7*fifth)
	return some, always &^ syntax.WeekdaySet(spare)
}
