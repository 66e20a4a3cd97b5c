package strand

import (
	"errors"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file finds the fields of a cron expression for a Set. It guesses them from
// the fire times and then checks the guess, so it needs to know no kind of trigger.

// What no expression can say.
var (
	ErrDays     = errors.New("days that do not follow from the month, date and weekday")
	ErrTimes    = errors.New("times of day that differ from day to day")
	ErrStart    = errors.New("a start that is still to come, or a first fire time unlike the rest")
	errMixed    = errors.New("times of day that are not each combination of some hours, minutes and seconds")
	errInstants = errors.New("single instants, or a period of elapsed time")
	errZones    = errors.New("fire times in several zones")
)

// Sets returns the fields and the zone of an expression that has the wall times
// of set after from. There must be some.
func (set Set) Sets(from time.Time) (s syntax.Sets, loc *time.Location, err error) {
	set = slices.DeleteFunc(slices.Clone(set), func(s *Strand) bool { return Set{s}.Next(from).IsZero() })
	for _, each := range set {
		switch {
		case each.instants != nil:
			return s, nil, errInstants
		case !zone.Same(each.loc, set[0].loc):
			return s, nil, errZones
		}
	}
	// The day of the first fire time may have had others before from, so the guess
	// is made from the days after it.
	loc = set[0].loc
	days, next := set.Days(), DayOf(set.Next(from).In(loc))+1
	guesses := guessDays(days, zone.MonthOf(next).Add(1))
	i := slices.IndexFunc(guesses, func(s syntax.Sets) bool { return selects(s, days, next) })
	first, ok := days.Seek(next, LastDay, Forward)
	if i < 0 || !ok {
		return s, nil, ErrDays
	}
	clock, err := set.commonClock(days, first)
	if err != nil {
		return s, nil, err
	}
	s = guesses[i]
	s.Hours, s.Minutes, s.Seconds = uint32(clock.Hours), clock.Minutes, clock.Seconds

	// Before that day, the set and the guess agree if their union counts no more than either.
	guess, end := OfWalls(NewDays(FirstDay, LastDay, MaskOf(s)), &clock, loc, set[0].rule), set[0].midnight(next).in(loc)
	both := slices.Concat(set, guess).Total(from, end).Count
	if set.Total(from, end).Count != both || guess.Total(from, end).Count != both {
		return s, nil, ErrStart
	}
	return s, loc, nil
}

// commonClock returns the Clock that gives the times of all days from first on.
func (set Set) commonClock(days *Days, first int) (common Clock, err error) {
	seen := map[string]bool{}
	var key Shape
	var firing Set
	for day, ok := first, true; ok; day, ok = days.Seek(day+1, LastDay, Forward) {
		key, firing = key[:0], firing[:0]
		for i, s := range set {
			if _, fires := s.days.Seek(day, day, Forward); fires {
				key, firing = s.shapeOn(key.With(int64(i)), day), append(firing, s)
			}
		}
		if seen[string(key)] {
			continue
		}
		seen[string(key)] = true
		switch clock, exact := firing.clockOn(day); {
		case day > first && (clock != common || !exact):
			return common, ErrTimes
		case !exact:
			return common, errMixed
		default:
			common = clock
		}
	}
	return common, nil
}

// clockOn returns the smallest Clock that has a day's times, and whether it has no others.
func (set Set) clockOn(day int) (c Clock, exact bool) {
	times := map[time.Duration]bool{}
	for _, s := range set {
		for from := time.Duration(0); from < oneDay; {
			t, ok := s.seekOn(day, from, Forward)
			if !ok {
				break
			}
			times[t], from = true, t+1
			c.Hours |= 1 << (t / time.Hour)
			c.Minutes |= 1 << (t / time.Minute % 60)
			c.Seconds |= 1 << (t / time.Second % 60)
			c.Fraction |= t % time.Second
		}
	}
	return c, c.Fraction == 0 && c.Len() == len(times)
}

// selects reports whether s has exactly the dates in days, from first on.
func selects(s syntax.Sets, days *Days, first int) bool {
	for m := zone.MonthOf(first); m.First() <= LastDay; m = m.Add(1) {
		if (MaskOf(s)(m)^days.In(m))&Between(m, first, LastDay) != 0 {
			return false
		}
	}
	return true
}

// guessDays returns day fields that may have the dates in days, the plainest first.
func guessDays(days *Days, start zone.Month) []syntax.Sets {
	// Forty years hold every month in every length, starting on each weekday.
	var sample []zone.Month
	var months uint16
	for m, n := start, 0; n < 40*12; m, n = m.Add(1), n+1 {
		sample = append(sample, m)
		if days.In(m) != 0 {
			months |= 1 << m.Number()
		}
	}
	fields := func(dates, workdays syntax.DaySet, weekdays syntax.WeekdaySet) syntax.Sets {
		return syntax.Sets{Months: months, Days: dates, Workdays: workdays, Weekdays: weekdays}
	}
	// gather joins the items that select none but wanted dates, and then drops those
	// that add nothing to the others, the later ones first.
	gather := func(fields func(set uint64) syntax.Sets, items []uint64) (set uint64) {
		exceeds := func(item uint64, others Mask) bool {
			return slices.ContainsFunc(sample, func(m zone.Month) bool { return MaskOf(fields(item))(m)&^others(m) != 0 })
		}
		for _, item := range items {
			if !exceeds(item, days.In) {
				set |= item
			}
		}
		for _, item := range slices.Backward(items) {
			if !exceeds(item, MaskOf(fields(set&^item))) {
				set &^= item
			}
		}
		return set
	}
	var dateItems, weekdayItems []uint64
	for n := range 31 {
		dateItems = append(dateItems, 2<<n)
	}
	for n := range 31 {
		dateItems = append(dateItems, 1<<(63-n))
	}
	for n := range 7 * (syntax.LastRow + 1) {
		weekdayItems = append(weekdayItems, 1<<n)
	}
	dates := func(set uint64) syntax.DaySet {
		return syntax.DaySet{FromStart: uint32(set), FromEnd: uint32(set >> 32)}
	}
	allDates, none := syntax.DaySet{FromStart: syntax.AllDays}, syntax.DaySet{}
	byDate := func(set uint64) syntax.Sets { return fields(dates(set), none, syntax.AllWeekdays) }
	byWorkday := func(set uint64) syntax.Sets { return fields(none, dates(set), syntax.AllWeekdays) }
	byWeekday := func(set uint64) syntax.Sets { return fields(allDates, none, syntax.WeekdaySet(set)) }

	weekdays, dated := byWeekday(gather(byWeekday, weekdayItems)), byDate(gather(byDate, dateItems))
	either := fields(dated.Days, none, weekdays.Weekdays)
	either.EitherDay = true

	// For "Friday the 13th", take the weekdays that ever fire, and then the dates.
	var week syntax.WeekdaySet
	for _, m := range sample {
		for _, n := range syntax.Members(days.In(m)) {
			week |= syntax.EveryWeek << zone.WeekdayOf(m.First()+n-1)
		}
	}
	byBoth := func(set uint64) syntax.Sets { return fields(dates(set), none, week) }
	return []syntax.Sets{weekdays, dated, byWorkday(gather(byWorkday, dateItems)), either, byBoth(gather(byBoth, dateItems))}
}
