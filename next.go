package cronexpr

import "math/bits"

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

func has(set uint64, n int) bool { return set&(1<<(n&63)) != 0 }

// seekWall returns the nearest matching wall time at or beyond wall.
func (f *fields) seekWall(wall int64, dir direction) int64 {
	if wall < firstWall || wall > lastWall {
		limit := min(max(wall, firstWall), lastWall)
		if !dir.reaches(wall, limit) {
			return dir.never()
		}
		wall = limit
	}
	sinceDayZero := uint64(wall + unixEpochDay*secondsPerDay)
	today := int(sinceDayZero / secondsPerDay)

	day := today
	clock, ok := f.seekClock(uint32(sinceDayZero%secondsPerDay), dir)
	if !ok {
		day += int(dir)
	}
	if f.cycle != everyDay {
		if day, ok = f.seekDay(day, dir); !ok {
			return dir.never()
		}
	}
	if day != today {
		clock = 3600*dir.first(uint64(f.hours)) + 60*dir.first(f.minutes) + dir.first(f.seconds)
	}

	wall = int64(day-unixEpochDay)*secondsPerDay + int64(clock)
	if wall < firstWall || wall > lastWall {
		return dir.never()
	}
	return wall
}

// seekClock returns the nearest matching second of the day at or beyond clock.
func (f *fields) seekClock(clock uint32, dir direction) (int, bool) {
	hour, minute, second := int(clock/3600)&63, int(clock/60%60)&63, int(clock%60)&63
	if has(uint64(f.hours), hour) {
		if rest := dir.from(f.seconds, second); rest != 0 && has(f.minutes, minute) {
			return 3600*hour + 60*minute + dir.first(rest), true
		}
		if rest := dir.from(f.minutes&^(1<<minute), minute); rest != 0 {
			return 3600*hour + 60*dir.first(rest) + dir.first(f.seconds), true
		}
	}
	if rest := dir.from(uint64(f.hours)&^(1<<hour), hour); rest != 0 {
		return 3600*dir.first(rest) + 60*dir.first(f.minutes) + dir.first(f.seconds), true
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
		today := 7 + weekdayOf(from)
		return from + dir.first(dir.from(uint64(f.weekdays), today)) - today, true
	}

	year, month, day := dateOf(from)
	days := dir.from(allDays, day)
	months := dir.from(uint64(f.months), month)
	for {
		if !f.years.isEvery() {
			listed, ok := f.years.seek(year, dir)
			if !ok {
				return 0, false
			}
			if listed != year {
				year, months, days = listed, uint64(f.months), allDays
			}
		}
		for months != 0 {
			m := dir.first(months)
			if m != month {
				days = allDays
			}
			first := firstOfMonth(year, m)
			if days &= f.dayMask(daysIn(year, m), weekdayOf(first)); days != 0 {
				return first + dir.first(days) - 1, true
			}
			months, days = months&^(1<<(m&63)), allDays
		}
		if year += int(dir); year < 1 {
			return 0, false
		}
		months, days = uint64(f.months), allDays
	}
}

// seek returns the nearest listed year at or beyond year.
func (s *yearSet) seek(year int, dir direction) (int, bool) {
	limit := min(max(year, minYear), maxYear)
	if !dir.reaches(int64(year), int64(limit)) {
		return 0, false
	}
	word := (limit - minYear) / 64
	rest := dir.from(s[word], (limit-minYear)%64)
	for rest == 0 {
		if word += int(dir); word < 0 || word >= len(s) {
			return 0, false
		}
		rest = s[word]
	}
	return minYear + 64*word + dir.first(rest), true
}
