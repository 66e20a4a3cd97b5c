package cronexpr

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/rezone"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/tally"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file answers questions about all of an expression's fires at once.

// Equal reports whether e and other are one schedule, however they are spelled:
// they have the same zone or none, the same wall times, and the same rule for
// clock changes. Zones are the same if their offsets are.
func (e Expression) Equal(other Expression) bool {
	a, b := &e.fields, &other.fields
	return e.IsZero() == other.IsZero() && sameWalls(&a.Sets, &b.Sets) &&
		(a.clockChange == b.clockChange || a.seekWall(firstWall, forward) == forward.never()) &&
		(e.loc == other.loc || e.loc != nil && other.loc != nil && zone.Same(e.loc, other.loc))
}

// sameWalls reports whether a and b select the same wall times.
func sameWalls(a, b *syntax.Sets) bool {
	if *a == *b {
		return true
	}
	// If years are listed, go on past the last that can be, to where only "every
	// year" fires.
	first, last := zone.FirstSampleYear, zone.LastSampleYear
	if !a.Years.IsEvery() || !b.Years.IsEvery() {
		first, last = syntax.MinYear, syntax.MaxYear+40
	}
	sameClock := a.Seconds == b.Seconds && a.Minutes == b.Minutes && a.Hours == b.Hours
	for year := first; year <= last; year++ {
		for month := 1; month <= 12; month++ {
			if days := daysFiring(a, year, month); days != daysFiring(b, year, month) || days != 0 && !sameClock {
				return false
			}
		}
	}
	return true
}

// daysFiring returns the days that s selects in one month of one year.
func daysFiring(s *syntax.Sets, year, month int) uint64 {
	if !syntax.Has(uint64(s.Months), month) || !s.Years.Has(year) {
		return 0
	}
	return dayMask(s, zone.DaysIn(year, month), zone.FirstWeekday(year, month))
}

// Count returns the number of fire times after from, up to and including to. It
// works in the bound zone, else in from's. Its cost grows with the months and
// clock changes between the two, not with the fires.
func (e Expression) Count(from, to time.Time) int64 {
	return e.tally(from, to.Unix()).Count
}

// Gaps returns the shortest and the longest time between neighbours among the
// fires that [Expression.Count] counts, or zeros if there are fewer than two.
// A zero to means no end.
func (e Expression) Gaps(from, to time.Time) (shortest, longest time.Duration) {
	last := horizon(from)
	if !to.IsZero() {
		last = min(last, to.Unix())
	}
	t := e.tally(from, last)
	return time.Duration(t.Shortest) * time.Second, time.Duration(t.Longest) * time.Second
}

// horizon returns a Unix time after which fires only repeat what they did since
// from. Once zones have settled and listed years are over, the calendar repeats
// every 400 years, and no gap is longer than the 40 between two such as Monday
// 29 February.
func horizon(from time.Time) int64 {
	return zone.StartOfYear(min(max(from.Year(), zone.SettledYear, syntax.MaxYear)+400+42, 10001))
}

// tally sums up the fires after from, up to and including the Unix time last.
func (e *Expression) tally(from time.Time, last int64) (t tally.Tally) {
	first := max(beyond(from, forward), firstWall-zone.MaxShift)
	if last = min(last, lastWall+zone.MaxShift); first > last || e.fields.cycle == noDay {
		return t
	}
	f, clock := &e.fields, tally.NewClock(&e.fields.Sets)
	for p := range zone.Periods(e.zoneFor(from), first, last) {
		offset := int64(p.Offset)
		low, high := max(first+offset, p.Start+offset, lowestWall(p, f.clockChange)), min(last, p.End-1)+offset
		if _, moved := f.movedWall(p); moved && p.Start >= first {
			t.Add(tally.One(p.Start))
			low++ // a regular fire there is the same fire
		}
		t.Add(f.tallyWalls(&clock, max(low, firstWall), min(high, lastWall)).Moved(-offset))
	}
	return t
}

// tallyWalls sums up the matching wall times from low to high, month by month.
func (f *fields) tallyWalls(clock *tally.Clock, low, high int64) (t tally.Tally) {
	if low > high {
		return t
	}
	day, _ := dayOf(low)
	for month := zone.MonthOf(day); midnightOf(month.First()) <= high; month = month.Add(1) {
		start, end := midnightOf(month.First()), midnightOf(month.First()+month.Length())
		if days := daysFiring(&f.Sets, month.Year(), month.Number()); days != 0 {
			t.Add(clock.Month(days, max(low, start)-start, min(high, end-1)-start).Moved(start))
		}
	}
	return t
}

// Rezone returns expressions, bound to loc, that together fire at the same
// instants as e, each instant once. They are as few as a bounded search can make
// them. An unbound e works in from's zone.
//
// They hold right after from and before until, which is zero if they hold for
// ever, and otherwise as a rule a clock change in either zone. For the next
// season, call Rezone again from just before until. Around a time that the clock
// skips or repeats, a season may be as short as a second, and its list empty.
//
// The error names what no expression can say, such as the day after 28 February.
func (e Expression) Rezone(loc *time.Location, from time.Time) (list []Expression, until time.Time, err error) {
	if loc == nil || e.IsZero() {
		return nil, until, errors.New("cronexpr: Rezone needs an expression and a zone")
	}
	e = e.In(e.zoneFor(from))
	fire := e.Next(from)
	if fire.IsZero() {
		return nil, until, nil
	}

	// A fire may move into a year that is not supported, or cannot be listed.
	unnamed, listed := forward.never(), !e.fields.Years.IsEvery()
	if year := fire.In(loc).Year(); year < 1 || year > 9999 || listed && (year < syntax.MinYear || year > syntax.MaxYear) {
		return nil, until, fmt.Errorf("cronexpr: in %v a fire falls in %d, which no expression can name", loc, year)
	}
	if listed {
		unnamed = e.fields.seekInstant(e.loc, instantOf(loc, zone.StartOfYear(syntax.MaxYear+1)), forward)
	}

	// The offsets at the next fire are the useful ones, if they hold until then.
	first := beyond(from, forward)
	for _, at := range []int64{fire.Unix(), first} {
		if list, err = e.shifted(loc, at, first); err != nil {
			return nil, until, fmt.Errorf("cronexpr: in %v %w", loc, err)
		}
		switch end := min(e.holdsUntil(list, loc, at, first, horizon(from)), unnamed); {
		case end == forward.never():
			return list, until, nil
		case end > at:
			return list, time.Unix(end, 0).In(loc), nil
		}
	}

	// The very first second is one that a clock change moves a fire to, or takes
	// one from.
	if fire.Unix() > first {
		lastWrong, _ := nearestOf(list, fire.Unix()-1, backward)
		return nil, time.Unix(lastWrong+1, 0).In(loc), nil
	}
	hour, minute, second := fire.In(loc).Clock()
	daily := onEveryDay(syntax.Sets{Hours: 1 << hour, Minutes: 1 << minute, Seconds: 1 << second, MinuteStep: hasChanges(loc, first)})
	return []Expression{fromSets(daily, loc)}, fire.Add(time.Second).In(loc), nil
}

func onEveryDay(s syntax.Sets) syntax.Sets {
	return syntax.Sets{
		Seconds: s.Seconds, Minutes: s.Minutes, Hours: s.Hours, MinuteStep: s.MinuteStep,
		Days: syntax.DaySet{FromStart: syntax.AllDays}, Months: syntax.AllMonths, Weekdays: syntax.AllWeekdays,
	}
}

// fromSets returns an expression in the plainest dialect that has its fields.
func fromSets(s syntax.Sets, loc *time.Location) Expression {
	f := newFields(s)
	return Expression{fields: f, loc: loc, dialect: Dialect(render.Shape(&f.Sets, Unix.rules()))}
}

// hasChanges reports whether a zone's clock changes within a year or so of at.
func hasChanges(loc *time.Location, at int64) bool {
	const year = 366 * zone.SecondsPerDay
	return len(slices.Collect(zone.Periods(loc, at-zone.MaxShift, at+year))) > 1
}

// distance returns how far loc's clock is ahead of e's at a Unix time.
func (e *Expression) distance(loc *time.Location, at int64) int64 {
	return int64(zone.PeriodAt(loc, at).Offset - zone.PeriodAt(e.loc, at).Offset)
}

// shifted returns e's wall times as loc shows them with the offsets at one Unix
// time, from another on.
func (e *Expression) shifted(loc *time.Location, at, first int64) (list []Expression, err error) {
	sets := e.fields.Sets
	if daily := onEveryDay(sets); sameWalls(&sets, &daily) {
		sets = daily // however it was spelled
	}
	parts, err := rezone.Shift(&sets, e.distance(loc, at), time.Unix(first, 0).In(loc).Year(), daysFiring)
	needsStep := e.IsCadence() && hasChanges(loc, at)
	for _, s := range parts {
		// A step keeps a cadence going through loc's repeated hours. Elsewhere it is
		// only spelling, and spells a part of the minutes badly.
		s.MinuteStep = needsStep || sets.MinuteStep && bits.OnesCount64(s.Minutes) == bits.OnesCount64(sets.Minutes)
		list = append(list, fromSets(s, loc))
	}
	return list, err
}

// nearestOf returns the nearest fire of any in a list, at or beyond a Unix time,
// and whether several fire then.
func nearestOf(list []Expression, at int64, dir direction) (nearest int64, several bool) {
	nearest = dir.never()
	for i := range list {
		if fire := list[i].fields.seekInstant(list[i].loc, at, dir); dir.reaches(fire, nearest) {
			nearest, several = fire, fire == nearest
		}
	}
	return nearest, several
}

// holdsUntil returns the Unix time up to which list, which is e shifted with the
// offsets at shiftedAt, fires as e does from first on. It goes from one clock
// change in either zone to the next.
func (e *Expression) holdsUntil(list []Expression, loc *time.Location, shiftedAt, first, last int64) int64 {
	fits := map[int64]bool{e.distance(loc, shiftedAt): true} // by distance
	allCadences := e.IsCadence() && !slices.ContainsFunc(list, func(e Expression) bool { return !e.IsCadence() })
	for at, change := first, first; at <= last; {
		ours, theirs := zone.PeriodAt(e.loc, at), zone.PeriodAt(loc, at)
		if ours.ChangesAt(at) || theirs.ChangesAt(at) {
			change = at
		}
		end, distance := min(ours.End, theirs.End), e.distance(loc, at)
		if _, known := fits[distance]; !known {
			other, err := e.shifted(loc, at, first)
			fits[distance] = err == nil && slices.EqualFunc(list, other, func(a, b Expression) bool { return sameWalls(&a.fields.Sets, &b.fields.Sets) })
		}

		// Where the distance fits, the two can differ only in a moved fire or a
		// repeated hour. Elsewhere neither may fire at all.
		settled := max(at, ours.RepeatsUntil(), theirs.RepeatsUntil())
		if allCadences {
			settled = at
		}
		for from := at; from <= settled; {
			a := e.fields.seekInstant(e.loc, from, forward)
			b, doubled := nearestOf(list, from, forward)
			switch fire := min(a, b); {
			case fire == forward.never():
				return fire
			case fire >= end, a == b && !doubled && fits[distance]:
				from = fire + 1
			case change == first:
				return fire
			default:
				return change
			}
		}
		at = end
	}
	return forward.never()
}
