package rrule

import (
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/bridge"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Of returns rules that have the wall times of e from start on, in the zone of
// start. DTSTART is the first of those, since calendar programs always count it.
func Of(e cronexpr.Expression, start time.Time) (*Recurrence, error) {
	_, offset := start.Zone()
	walls := e.In(time.UTC)
	s, _ := bridge.Open(e)
	c := &Recurrence{Zone: start.Location(), start: walls.Next(start.Add(time.Duration(offset)*time.Second - 1))}
	if c.start.IsZero() {
		return nil, errors.New("an expression that has no fire time left")
	}
	var until stamp
	if years := s.Years.Members(); years != nil {
		years = years[slices.Index(years, c.start.Year()):]
		if syntax.CommonStep(years) != 1 && len(years) > 1 {
			return nil, errors.New("years that do not follow each other")
		}
		end := time.Date(years[len(years)-1]+1, 1, 1, 0, 0, 0, 0, c.Zone)
		until = stamp{end.Add(-time.Second).UTC(), utc}
	}
	rules, err := dayRules(&s)
	for _, r := range rules {
		r.interval, r.weekStart, r.until = 1, int(time.Monday), until
		r.setTimes(&s)
		c.rules = append(c.rules, r)
	}
	return c, err
}

// dayRules returns rules that together select the days of s.
func dayRules(s *syntax.Sets) (rules []rule, err error) {
	var dates, weekdays rule
	if !s.HasAllDays() {
		dates.by[byMonthDay] = monthDays(s.Days)
	}
	if !s.HasAllWeekdays() {
		weekdays.byDay = byDayOf(s.Weekdays)
	}
	switch {
	case !s.EitherDay && !s.Workdays.IsEmpty() && weekdays.hasByDay():
		return nil, errors.New("the nearest workday (W) together with a weekday")
	case s.Days.IsEmpty():
	case s.EitherDay && weekdays.hasByDay():
		rules = append(rules, dates)
	default:
		dates.byDay = weekdays.byDay
		rules = append(rules, dates)
	}
	if s.EitherDay && weekdays.hasByDay() {
		rules = append(rules, weekdays)
	}
	for _, n := range monthDays(s.Workdays) {
		nearest, err := nearestWorkday(n, s)
		if err != nil {
			return nil, err
		}
		rules = append(rules, nearest...)
	}
	return rules, nil
}

func monthDays(s syntax.DaySet) (days numbers) {
	for _, n := range syntax.Members(uint64(s.FromEnd)) {
		days = append(days, n-32)
	}
	return append(days, syntax.Members(uint64(s.FromStart))...)
}

// byDayOf returns the BYDAY of s. If one weekday needs an ordinal, all get them,
// because python-dateutil and rrule.js misread a mixture such as -1TU,MO.
func byDayOf(s syntax.WeekdaySet) (byDay [7]numbers) {
	for _, weekday := range syntax.Members(s.Row(syntax.LastRow)) {
		byDay[weekday] = numbers{-1}
	}
	for row := range syntax.LastRow {
		for _, weekday := range syntax.Members(s.Row(row)) {
			if s.IsWeekly() {
				byDay[weekday] = numbers{0}
			} else {
				byDay[weekday] = append(byDay[weekday], row+1)
			}
		}
	}
	return byDay
}

// nearestWorkday returns rules for the Monday to Friday nearest to day n of the
// month, which counts from the end if it is negative.
func nearestWorkday(n int, s *syntax.Sets) ([]rule, error) {
	on := func(week syntax.WeekdaySet, days ...int) (r rule) {
		r.byDay, r.by[byMonthDay] = byDayOf(week*syntax.EveryWeek), days
		return r
	}
	const workweek = syntax.WholeWeek &^ (1<<time.Saturday | 1<<time.Sunday)
	switch times := bits.OnesCount32(s.Hours) * bits.OnesCount64(s.Minutes) * bits.OnesCount64(s.Seconds); {
	case n*n == 1 && times == 1:
		r := on(workweek)
		r.by[bySetPos] = numbers{n}
		return []rule{r}, nil
	case n == 1:
		return []rule{on(workweek, 1), on(1<<time.Monday, 2, 3)}, nil
	case n == -1:
		return []rule{on(workweek, -1), on(1<<time.Friday, -3, -2)}, nil
	case max(n, -n) < 28: // the days on both sides are in every month
		return []rule{on(workweek, n), on(1<<time.Friday, n-1), on(1<<time.Monday, n+1)}, nil
	}
	return nil, errors.New("the workday (W) nearest to a day that begins or ends only some months")
}

// setTimes gives a rule about days its frequency, months and times of day. It
// leaves out what DTSTART says.
func (r *rule) setTimes(s *syntax.Sets) {
	if s.Months != syntax.AllMonths {
		r.by[byMonth] = syntax.Members(uint64(s.Months))
	}
	byMonths := r.hasOrdinals() || r.by[bySetPos] != nil
	switch {
	case s.Hours == syntax.AllHours && !byMonths:
		r.freq = hourly
	case r.by[byMonth] != nil && r.by[bySetPos] == nil && (byMonths || r.by[byMonthDay] != nil):
		r.freq = yearly
	case byMonths || r.by[byMonthDay] != nil:
		r.freq = monthly
	case r.hasByDay():
		r.freq = weekly
	default:
		r.freq = daily
	}
	for i, set := range [...]uint64{uint64(s.Hours), s.Minutes, s.Seconds} {
		values, l, freq := syntax.Members(set), byHour+list(i), hourly-frequency(i)
		step := syntax.CommonStep(values)
		switch {
		case r.freq == freq: // every hour
		case r.freq == freq+1 && r.freq < daily && r.interval == 1 && step*len(values) == 60:
			r.freq, r.interval = freq, step
		case len(values) > 1:
			r.by[l] = values
		}
	}
}
