package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// This file is a slow and plain reading of rules and days off. It lists every
// fire time from the start, and shares no code with the product. Wall times and
// dates are in UTC.

// A slowFire is a wall time, the instants at which it fires, and how another
// wall time of the same trigger would.
type slowFire struct {
	wall     time.Time
	instants []time.Time
	place    func(wall time.Time) []time.Time
}

func wallOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * sec)
}

func dateOf(wall time.Time) time.Time { return wall.Truncate(day) }

// slowPlace returns a function that gives the instants of a wall time. skipped is
// what one in a gap does: "none", "after" the gap, or keep the "offset" before it.
func slowPlace(loc *time.Location, skipped string, bothPasses bool) func(time.Time) []time.Time {
	return func(wall time.Time) (instants []time.Time) {
		withOffsetOf := func(near time.Time) time.Time { return wall.Add(near.Sub(wallOf(near.In(loc)))).In(loc) }
		early, late := withOffsetOf(wall.Add(-2*day)), withOffsetOf(wall.Add(2*day))
		for _, t := range slices.CompactFunc([]time.Time{early, late}, time.Time.Equal) {
			if wallOf(t).Equal(wall) && (bothPasses || instants == nil) {
				instants = append(instants, t)
			}
		}
		switch {
		case instants != nil || skipped == "none":
			return instants
		case skipped == "after":
			start, _ := early.ZoneBounds()
			return []time.Time{start.Add(time.Duration(wall.Nanosecond()))}
		}
		return []time.Time{early}
	}
}

type slowWeekday struct {
	n   int
	day time.Weekday
}

type slowRule struct {
	start     time.Time
	freq      string
	interval  int
	by        map[string][]int
	byDay     []slowWeekday
	weekStart time.Weekday
	count     int
}

func (r slowRule) String() string {
	name := func(day time.Weekday) string { return strings.ToUpper(day.String()[:2]) }
	text := fmt.Sprintf("FREQ=%s;INTERVAL=%d;WKST=%s", r.freq, r.interval, name(r.weekStart))
	for _, part := range slices.Sorted(maps.Keys(r.by)) {
		text += ";" + part + "=" + strings.ReplaceAll(strings.Trim(fmt.Sprint(r.by[part]), "[]"), " ", ",")
	}
	for i, w := range r.byDay {
		text += map[bool]string{true: ";BYDAY=", false: ","}[i == 0] + strings.TrimPrefix(fmt.Sprint(w.n), "0") + name(w.day)
	}
	if r.count > 0 {
		text += fmt.Sprint(";COUNT=", r.count)
	}
	return text
}

var slowUnits = map[string]time.Duration{"SECONDLY": sec, "MINUTELY": time.Minute, "HOURLY": hour, "DAILY": day}

func (r slowRule) startOfWeek(date time.Time) time.Time {
	for date.Weekday() != r.weekStart {
		date = date.Add(-day)
	}
	return date
}

// period returns the start of the nth period of FREQ.
func (r slowRule) period(n int) time.Time {
	switch year, month, _ := r.start.Date(); r.freq {
	case "YEARLY":
		return time.Date(year+n, 1, 1, 0, 0, 0, 0, time.UTC)
	case "MONTHLY":
		return time.Date(year, month+time.Month(n), 1, 0, 0, 0, 0, time.UTC)
	case "WEEKLY":
		return r.startOfWeek(dateOf(r.start)).AddDate(0, 0, 7*n)
	}
	return r.start.Truncate(slowUnits[r.freq]).Add(time.Duration(n) * slowUnits[r.freq])
}

// allows reports whether a part is absent, or has the nth of total things.
func (r slowRule) allows(part string, n, total int) bool {
	return r.by[part] == nil || slices.Contains(r.by[part], n) || slices.Contains(r.by[part], n-total-1)
}

func (r slowRule) hasDate(date time.Time) bool {
	year, month, dayOfMonth := date.Date()
	inMonth := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	inYear := time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC).YearDay()
	weekOne := func(year int) time.Time { return r.startOfWeek(time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC)) }
	weekYear := year + 1
	for weekOne(weekYear).After(date) {
		weekYear--
	}
	weeks := func(to time.Time) int { return int(to.Sub(weekOne(weekYear)) / (7 * day)) }
	n, total := dayOfMonth, inMonth
	if r.freq == "YEARLY" && r.by["BYMONTH"] == nil {
		n, total = date.YearDay(), inYear
	}
	if r.byDay == nil && r.by["BYMONTHDAY"] == nil && r.by["BYYEARDAY"] == nil && r.by["BYWEEKNO"] == nil {
		switch {
		case r.freq == "WEEKLY" && date.Weekday() != r.start.Weekday(),
			(r.freq == "MONTHLY" || r.freq == "YEARLY") && dayOfMonth != r.start.Day(),
			r.freq == "YEARLY" && r.by["BYMONTH"] == nil && month != r.start.Month():
			return false
		}
	}
	return r.allows("BYMONTH", int(month), 12) && r.allows("BYMONTHDAY", dayOfMonth, inMonth) &&
		r.allows("BYYEARDAY", date.YearDay(), inYear) && r.allows("BYWEEKNO", weeks(date)+1, weeks(weekOne(weekYear+1))) &&
		(r.byDay == nil || slices.ContainsFunc(r.byDay, func(w slowWeekday) bool {
			return w.day == date.Weekday() && (w.n == 0 || w.n == (n+6)/7 || w.n == -((total-n)/7+1))
		}))
}

// walls returns the wall times of the periods that begin before end.
func (r slowRule) walls(end time.Time) (walls []time.Time) {
	// values gives those of a field in a period: its own if that is no longer than the field.
	values := func(part string, unit time.Duration, own, atStart int) []int {
		switch length := slowUnits[r.freq]; {
		case length == 0 || length > unit:
			if r.by[part] == nil {
				return []int{atStart}
			}
			return slices.Compact(slices.Sorted(slices.Values(r.by[part])))
		case r.allows(part, own, 60):
			return []int{own}
		}
		return nil
	}
	known := map[time.Time]bool{}
	for n := 0; r.period(n).Before(end); n += r.interval {
		var all []time.Time
		first := r.period(n)
		for date := dateOf(first); date.Before(r.period(n + 1)); date = date.Add(day) {
			if _, ok := known[date]; !ok {
				known[date] = r.hasDate(date)
			}
			for _, h := range values("BYHOUR", hour, first.Hour(), r.start.Hour()) {
				for _, m := range values("BYMINUTE", time.Minute, first.Minute(), r.start.Minute()) {
					for _, s := range values("BYSECOND", sec, first.Second(), r.start.Second()) {
						if known[date] && s < 60 {
							all = append(all, date.Add(time.Duration(3600*h+60*m+s)*sec))
						}
					}
				}
			}
		}
		for i, wall := range all {
			if r.allows("BYSETPOS", i+1, len(all)) && !wall.Before(r.start) {
				walls = append(walls, wall)
			}
		}
		if r.count > 0 && len(walls) >= r.count {
			return walls[:r.count]
		}
	}
	return walls
}

func (r slowRule) placeIn(loc *time.Location) func(time.Time) []time.Time {
	if unit := slowUnits[r.freq]; unit != 0 && time.Duration(r.interval)*unit <= hour && r.by["BYHOUR"] == nil {
		return slowPlace(loc, "none", true)
	}
	return slowPlace(loc, "offset", false)
}

func slowFires(walls []time.Time, place func(time.Time) []time.Time) (fires []slowFire) {
	for _, wall := range walls {
		fires = append(fires, slowFire{wall, place(wall), place})
	}
	return fires
}

// slowKeep returns the fires without the instants that fail a test. A wall time
// goes on counting as a fire on its date if its first pass is kept.
func slowKeep(fires []slowFire, loc *time.Location, keep func(time.Time) bool) (kept []slowFire) {
	for _, f := range fires {
		first := slowPlace(loc, "after", false)(f.wall)[0]
		if len(f.instants) > 0 {
			first = f.instants[0]
		}
		f.instants = slices.DeleteFunc(slices.Clone(f.instants), func(t time.Time) bool { return !keep(t) })
		if !keep(first) {
			f.place = nil
		}
		kept = append(kept, f)
	}
	return kept
}

// slowExcept drops the fires on days off, or moves them by a day at a time.
func slowExcept(fires []slowFire, isOff func(date time.Time) bool, move time.Duration) (kept []slowFire) {
	for _, f := range fires {
		if isOff(dateOf(f.wall)) {
			if move == 0 || f.place == nil {
				continue
			}
			for isOff(dateOf(f.wall)) {
				f.wall = f.wall.Add(move)
			}
			f.instants = f.place(f.wall)
		}
		kept = append(kept, f)
	}
	return kept
}

func slowNth(fires []slowFire, n int) []slowFire {
	byMonth := map[int][]int{}
	month := func(f slowFire) int { return 12*f.wall.Year() + int(f.wall.Month()) }
	for _, f := range fires {
		if days := byMonth[month(f)]; f.place != nil && !slices.Contains(days, f.wall.Day()) {
			byMonth[month(f)] = slices.Sorted(slices.Values(append(days, f.wall.Day())))
		}
	}
	return slices.DeleteFunc(slices.Clone(fires), func(f slowFire) bool {
		days := byMonth[month(f)]
		i := slices.Index(days, f.wall.Day())
		return i < 0 || i+1 != n && i-len(days) != n
	})
}

// slowInstants returns the instants after from, up to and including to.
func slowInstants(fires []slowFire, from, to time.Time) (instants []time.Time) {
	for _, f := range fires {
		for _, t := range f.instants {
			if t.After(from) && !t.After(to) {
				instants = append(instants, t)
			}
		}
	}
	slices.SortFunc(instants, time.Time.Compare)
	return slices.CompactFunc(instants, time.Time.Equal)
}

func slowGaps(instants []time.Time) (shortest, longest time.Duration) {
	for i := 1; i < len(instants); i++ {
		gap := instants[i].Sub(instants[i-1])
		shortest, longest = min(cmp.Or(shortest, gap), gap), max(longest, gap)
	}
	return shortest, longest
}
