package rrule

import (
	"cmp"

	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// cronSets returns BYMONTH, BYMONTHDAY and the weekdays of BYDAY.
func (r *rule) cronSets() (s syntax.Sets) {
	s.Months = uint16(cmp.Or(r.by[byMonth].mask(), syntax.AllMonths))
	for _, n := range r.by[byMonthDay] {
		if n > 0 {
			s.Days.FromStart |= 1 << n
		} else {
			s.Days.FromEnd |= 1 << (32 + n)
		}
	}
	for weekday, ordinals := range r.byDay {
		if ordinals != nil {
			s.Weekdays |= syntax.EveryWeek << weekday
		}
	}
	s.Days, s.Weekdays = cmp.Or(s.Days, syntax.DaySet{FromStart: syntax.AllDays}), cmp.Or(s.Weekdays, syntax.AllWeekdays)
	return s
}

// candidatesIn returns the days of a month that the rule selects before BYSETPOS.
func (p *pattern) candidatesIn(m zone.Month) uint64 {
	year := m.Year()
	switch {
	case p.freq == yearly && (year-p.firstMonth/12)%p.interval != 0,
		p.freq == monthly && (12*year+m.Number()-1-p.firstMonth)%p.interval != 0:
		return 0
	}
	days := bridge.Days(p.sets, m)
	if p.interval > 1 && (p.freq == daily || p.freq == weekly) {
		origin, last := p.periodOf(p.first.day)
		days = strand.Filter(m, days, func(day int) bool {
			first, _ := p.periodOf(day)
			return (first-origin)/(last-origin+1)%p.interval == 0
		})
	}
	if days == 0 || p.by[byYearDay] == nil && p.by[byWeekNo] == nil && !p.hasOrdinals() {
		return days
	}
	newYear, yearLength := zone.FirstOfMonth(year, 1), daysInYear(year)
	// An ordinal counts within the month, except in a yearly rule with no BYMONTH.
	origin, length := m.First(), m.Length()
	if p.freq == yearly && p.by[byMonth] == nil {
		origin, length = newYear, yearLength
	}
	return strand.Filter(m, days, func(day int) bool {
		before, after := (day-origin)/7, (origin+length-1-day)/7
		ordinals := p.byDay[zone.WeekdayOf(day)]
		return (ordinals == nil || ordinals.has(0) || ordinals.picks(before, before+1+after)) &&
			(p.by[byYearDay] == nil || p.by[byYearDay].picks(day-newYear, yearLength)) &&
			(p.by[byWeekNo] == nil || p.by[byWeekNo].picks(p.weekOf(day, year)))
	})
}

func daysInYear(year int) int { return 337 + zone.DaysIn(year, 2) }

func (p *pattern) startOfWeek(day int) int { return day - (zone.WeekdayOf(day)-p.weekStart+7)%7 }

// weekOf returns the index of a day's week, and the number of weeks in that
// week's year. A week belongs to the year that has its fourth day.
func (p *pattern) weekOf(day, year int) (index, weeks int) {
	fourth, newYear := p.startOfWeek(day)+3, zone.FirstOfMonth(year, 1)
	switch {
	case fourth < newYear:
		year, newYear = year-1, newYear-daysInYear(year-1)
	case fourth >= newYear+daysInYear(year):
		year, newYear = year+1, newYear+daysInYear(year)
	}
	index = (fourth - newYear) / 7
	return index, index + 1 + (newYear+daysInYear(year)-1-fourth)/7
}

// periodOf returns the first and last day of the day, week, month or year of FREQ
// that holds a day.
func (p *pattern) periodOf(day int) (first, last int) {
	switch p.freq {
	case weekly:
		return p.startOfWeek(day), p.startOfWeek(day) + 6
	case monthly:
		m := zone.MonthOf(day)
		return m.First(), m.First() + m.Length() - 1
	case yearly:
		year := zone.MonthOf(day).Year()
		return zone.FirstOfMonth(year, 1), zone.FirstOfMonth(year+1, 1) - 1
	}
	return day, day
}

// rank returns how many candidate days come before day in its period, and how many
// that period has.
func (p *pattern) rank(day int) (before, total int) {
	if p.freq == daily {
		return 0, 1
	}
	first, last := p.periodOf(day)
	return p.candidates.Count(first, day-1), p.candidates.Count(first, last)
}

// daysIn returns the days of a month that have a time.
func (p *pattern) daysIn(m zone.Month) uint64 {
	days := strand.Between(m, p.first.day, p.last.day)
	if days != 0 {
		days &= p.candidatesIn(m)
	}
	switch {
	case days == 0:
		return 0
	case p.freq < daily && p.cycle > 1:
		days = strand.Filter(m, days, p.hasTimes)
	case p.freq >= daily && p.by[bySetPos] != nil:
		days = p.picked(m, days)
	}
	ends := days & (strand.Between(m, p.first.day, p.first.day) | strand.Between(m, p.last.day, p.last.day))
	return days&^ends | strand.Filter(m, ends, func(day int) bool {
		_, found := p.seekWithin(day, 0, strand.Forward)
		return found
	})
}

// hasTimes reports whether a rule with a FREQ under a day has any time on a day.
func (p *pattern) hasTimes(day int) bool {
	if p.idle != nil {
		return !p.idle[(day-p.first.day)%len(p.idle)]
	}
	_, found := p.seek(day, 0, strand.Forward)
	return found
}

// picked returns those of a month's candidates of which BYSETPOS picks a time.
func (p *pattern) picked(m zone.Month, days uint64) uint64 {
	perDay := p.clock.Len()
	var periodEnd, before, total int
	return strand.Filter(m, days, func(day int) bool {
		before++
		if day > periodEnd {
			_, periodEnd = p.periodOf(day)
			before, total = p.rank(day)
		}
		return p.by[bySetPos].nearestPick(before*perDay, total*perDay, strand.Forward) < (before+1)*perDay
	})
}
