package cronexpr

import (
	"math/bits"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file searches the calendar and knows no zones. A wall time is the Unix
// time at which a clock in UTC shows it.

const (
	firstWall = -62135596800 // 0001-01-01 00:00:00
	lastWall  = 253402300799 // 9999-12-31 23:59:59
)

// A direction is the sign of a search. Every search takes one, so that Next and
// Prev share their rules.
type direction int

const (
	forward  direction = 1
	backward direction = -1
)

// never is the result of a search that finds nothing. It lies beyond every
// time, so it compares as a very distant match would.
func (d direction) never() int64 { return int64(d) << 61 }

// reaches reports whether a search from a gets to b.
func (d direction) reaches(a, b int64) bool { return (b-a)*int64(d) >= 0 }

// first returns the member that a search meets first. set must not be empty.
func (d direction) first(set uint64) int {
	if d == forward {
		return bits.TrailingZeros64(set)
	}
	return bits.Len64(set) - 1
}

// from returns the members of set that lie at or beyond n.
func (d direction) from(set uint64, n int) uint64 {
	if d == forward {
		return set & (^uint64(0) << (n & 63))
	}
	return set & (2<<(n&63) - 1)
}

// seekWall returns the nearest matching wall time at or beyond wall.
func (f *fields) seekWall(wall int64, dir direction) int64 {
	if wall < firstWall || wall > lastWall {
		limit := min(max(wall, firstWall), lastWall)
		if !dir.reaches(wall, limit) {
			return dir.never()
		}
		wall = limit
	}
	sinceDayZero := uint64(wall + zone.UnixEpochDay*zone.SecondsPerDay)
	today := int(sinceDayZero / zone.SecondsPerDay)

	day := today
	clock, ok := f.seekClock(uint32(sinceDayZero%zone.SecondsPerDay), dir)
	if !ok {
		day += int(dir)
	}
	if f.cycle != everyDay {
		if day, ok = f.seekDay(day, dir); !ok {
			return dir.never()
		}
	}
	if day != today {
		clock = 3600*dir.first(uint64(f.Hours)) + 60*dir.first(f.Minutes) + dir.first(f.Seconds)
	}

	wall = int64(day-zone.UnixEpochDay)*zone.SecondsPerDay + int64(clock)
	if wall < firstWall || wall > lastWall {
		return dir.never()
	}
	return wall
}

// seekClock returns the nearest matching second of the day at or beyond clock.
func (f *fields) seekClock(clock uint32, dir direction) (int, bool) {
	hour, minute, second := int(clock/3600)&63, int(clock/60%60)&63, int(clock%60)&63
	if syntax.Has(uint64(f.Hours), hour) {
		if rest := dir.from(f.Seconds, second); rest != 0 && syntax.Has(f.Minutes, minute) {
			return 3600*hour + 60*minute + dir.first(rest), true
		}
		if rest := dir.from(f.Minutes&^(1<<minute), minute); rest != 0 {
			return 3600*hour + 60*dir.first(rest) + dir.first(f.Seconds), true
		}
	}
	if rest := dir.from(uint64(f.Hours)&^(1<<hour), hour); rest != 0 {
		return 3600*dir.first(rest) + 60*dir.first(f.Minutes) + dir.first(f.Seconds), true
	}
	return 0, false
}

// seekDay returns the nearest fire day at or beyond a day number.
func (f *fields) seekDay(from int, dir direction) (int, bool) {
	switch f.cycle {
	case noDay:
		return 0, false
	case byWeekday:
		// The rows are all alike, so they read as consecutive weeks. Start in
		// the second, which has one on each side.
		today := 7 + zone.WeekdayOf(from)
		return from + dir.first(dir.from(uint64(f.Weekdays), today)) - today, true
	}

	year, month, day := zone.DateOf(from)
	days := dir.from(syntax.AllDays, day)
	months := dir.from(uint64(f.Months), month)
	for {
		if !f.Years.IsEvery() {
			listed, ok := seekYear(&f.Years, year, dir)
			if !ok {
				return 0, false
			}
			if listed != year {
				year, months, days = listed, uint64(f.Months), syntax.AllDays
			}
		}
		for months != 0 {
			m := dir.first(months)
			if m != month {
				days = syntax.AllDays
			}
			first := zone.FirstOfMonth(year, m)
			if days &= dayMask(&f.Sets, zone.DaysIn(year, m), zone.WeekdayOf(first)); days != 0 {
				return first + dir.first(days) - 1, true
			}
			months, days = months&^(1<<(m&63)), syntax.AllDays
		}
		if year += int(dir); year < 1 {
			return 0, false
		}
		months, days = uint64(f.Months), syntax.AllDays
	}
}

// seekYear returns the nearest listed year at or beyond year.
func seekYear(s *syntax.YearSet, year int, dir direction) (int, bool) {
	limit := min(max(year, syntax.MinYear), syntax.MaxYear)
	if !dir.reaches(int64(year), int64(limit)) {
		return 0, false
	}
	word := (limit - syntax.MinYear) / 64
	rest := dir.from(s[word], (limit-syntax.MinYear)%64)
	for rest == 0 {
		if word += int(dir); word < 0 || word >= len(s) {
			return 0, false
		}
		rest = s[word]
	}
	return syntax.MinYear + 64*word + dir.first(rest), true
}
