package cronexpr

import (
	"math/bits"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file searches the calendar and knows no zones. A wall time is the Unix
// time at which a clock in UTC shows it.
//
// Shift counts here and in dayMask are masked with &63 or the like. That changes
// no value, and spares the compiler's range check on each shift.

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

// rest returns set without the member that a search meets first.
func (d direction) rest(set uint64) uint64 {
	if d == forward {
		return set & (set - 1)
	}
	return set &^ (1 << ((bits.Len64(set) - 1) & 63))
}

// from returns the members of set that lie at or beyond n.
func (d direction) from(set uint64, n int) uint64 {
	if d == forward {
		return set & (^uint64(0) << (n & 63))
	}
	return set & (2<<(n&63) - 1)
}

// beyond returns the members of set that lie beyond n.
func (d direction) beyond(set uint64, n int) uint64 { return d.from(set&^(1<<(n&63)), n) }

// dayOf splits a wall time into its day number and its second of the day.
func dayOf(wall int64) (day, clock int) {
	sinceDayZero := uint64(wall + zone.UnixEpochDay*zone.SecondsPerDay)
	return int(sinceDayZero / zone.SecondsPerDay), int(sinceDayZero % zone.SecondsPerDay)
}

func midnightOf(day int) int64 { return int64(day-zone.UnixEpochDay) * zone.SecondsPerDay }

func isSupported(wall int64) bool { return uint64(wall-firstWall) <= lastWall-firstWall }

// isWellSupported reports whether a Unix time is so far within the supported years
// that no offset takes it out of them.
func isWellSupported(at int64) bool {
	const low, high = firstWall + 2*zone.MaxOffset, lastWall - 2*zone.MaxOffset
	return uint64(at-low) <= high-low
}

// seekPeriodic is seekWall for a well-supported time, if f has a period. It rounds
// to the next match, and needs no calendar and no sets.
func (f *fields) seekPeriodic(wall int64, dir direction) int64 {
	const manyDays = zone.SecondsPerDay << 22 // keeps the distance positive
	distance := uint64((int64(f.earliest)-wall)*int64(dir) + manyDays)
	return wall + int64(dir)*int64(distance%uint64(f.period))
}

// hasMinute reports whether f selects the minute that holds a supported wall time.
func (f *fields) hasMinute(wall int64) bool {
	day, clock := dayOf(wall)
	minutes := uint32(clock) / 60
	if !syntax.Has(uint64(f.Hours), int(minutes/60)) || !syntax.Has(f.Minutes, int(minutes%60)) {
		return false
	}
	switch f.cycle {
	case everyDay:
		return true
	case byWeekday:
		return syntax.Has(uint64(f.Weekdays), zone.WeekdayOf(day))
	}
	month := zone.MonthOf(day)
	return syntax.Has(selectedDays(&f.Sets, month), day-month.First()+1)
}

// bounds returns the matching seconds of the day that a search meets first and last.
func (f *fields) bounds(dir direction) (opening, closing int) {
	if dir == forward {
		return int(f.earliest), int(f.latest)
	}
	return int(f.latest), int(f.earliest)
}

// seekWall returns the nearest matching wall time at or beyond wall.
func (f *fields) seekWall(wall int64, dir direction) int64 {
	if !isSupported(wall) {
		limit := min(max(wall, firstWall), lastWall)
		if !dir.reaches(wall, limit) {
			return dir.never()
		}
		wall = limit
	}
	today, clock := dayOf(wall)
	opening, closing := f.bounds(dir)
	// Start a day on if the clock is past today's last match. isOver is then all
	// ones, and else zero, which spares a branch that is hard to predict.
	isOver := (closing - clock) * int(dir) >> 31
	day := today + int(dir)&isOver
	if f.cycle != everyDay {
		block := f.seekDays(day, dir)
		if block.days == 0 {
			return dir.never()
		}
		day = block.first + dir.first(block.days)
	}
	if day == today {
		return wall + int64(f.seekClock(clock, dir)-clock)
	}
	wall = midnightOf(day) + int64(opening)
	if !isSupported(wall) {
		return dir.never()
	}
	return wall
}

// seekClock returns the nearest matching second of the day at or beyond clock,
// of which there must be one. It keeps as much of the clock's time as matches.
func (f *fields) seekClock(clock int, dir direction) int {
	minutes := uint32(clock) / 60
	hour, minute, second := int(minutes/60), int(minutes%60), clock-int(60*minutes)
	if syntax.Has(uint64(f.Hours), hour) {
		if rest := dir.from(f.Seconds, second); rest != 0 && syntax.Has(f.Minutes, minute) {
			return clock + dir.first(rest) - second
		}
		if rest := dir.beyond(f.Minutes, minute); rest != 0 {
			return 3600*hour + 60*dir.first(rest) + dir.first(f.Seconds)
		}
	}
	return 3600*dir.first(dir.beyond(uint64(f.Hours), hour)) + 60*dir.first(f.Minutes) + dir.first(f.Seconds)
}

// A dayBlock is a month, or five weeks. Bit n of days is set if the day number
// first+n fires.
type dayBlock struct {
	first int
	days  uint64
	month zone.Month // if it is one
}

// seekDays returns the block with the nearest day that fires, at or beyond a day
// number, and without the days before that. It is empty if there is none.
func (f *fields) seekDays(from int, dir direction) dayBlock {
	switch f.cycle {
	case noDay:
		return dayBlock{}
	case byDate:
		month := zone.MonthOf(from)
		return f.seekMonth(month, dir.from(syntax.AllDays, from-month.First()+1), dir)
	}
	// The five rows of weekdays are all alike, so they read as consecutive weeks.
	// Start in the third, which has two on each side.
	today := 14 + zone.WeekdayOf(from)
	return dayBlock{first: from - today, days: dir.from(uint64(f.Weekdays), today)}
}

// nextBlock returns the nearest block with days that fire, beyond another.
func (f *fields) nextBlock(block dayBlock, dir direction) dayBlock {
	if f.cycle == byDate {
		return f.seekMonth(block.month.Add(int(dir)), syntax.AllDays, dir)
	}
	return dayBlock{first: block.first + 35*int(dir), days: uint64(f.Weekdays)}
}

// seekMonth returns the nearest month that fires, at or beyond one in which only
// some days are wanted.
func (f *fields) seekMonth(month zone.Month, wanted uint64, dir direction) dayBlock {
	for ; ; wanted = syntax.AllDays {
		if !f.Years.IsEvery() && !f.Years.Has(month.Year()) {
			year, ok := seekYear(&f.Years, month.Year(), dir)
			if !ok {
				return dayBlock{}
			}
			month = zone.MonthOf(zone.FirstOfMonth(year, dir.first(uint64(f.Months))))
			continue
		}
		if syntax.Has(uint64(f.Months), month.Number()) {
			if days := wanted & dayMask(&f.Sets, month.Length(), month.FirstWeekday()); days != 0 {
				return dayBlock{month.First(), days >> 1, month}
			}
		}
		// Three copies of the months read as last year, this year and the next.
		threeYears, now := uint64(f.Months)*(1|1<<12|1<<24), 12+month.Number()
		month = month.Add(dir.first(dir.beyond(threeYears, now)) - now)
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
		word += int(dir)
		if word < 0 || word >= len(s) {
			return 0, false
		}
		rest = s[word]
	}
	return syntax.MinYear + 64*word + dir.first(rest), true
}
