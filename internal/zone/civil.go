package zone

// This file is Gregorian arithmetic on day numbers, which is cheaper than
// time.Date and Time.Date. Day 0 is 1 March of year 0: every supported date is
// then positive, and a leap day is the last of its year.

const (
	SecondsPerDay = 86400
	UnixEpochDay  = 719468 // 1 January 1970
)

// FirstOfMonth returns the day number of a month's first day.
func FirstOfMonth(year, month int) int {
	y, m := uint32(year), uint32(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	return int(y*1461/4 - y/100 + y/400 + (979*m-2919)/32)
}

// WeekdayOf returns a day number's weekday, with Sunday as 0.
func WeekdayOf(dayNumber int) int { return int(uint(dayNumber+3) % 7) }

// FirstWeekday returns the weekday of a month's first day.
func FirstWeekday(year, month int) int { return WeekdayOf(FirstOfMonth(year, month)) }

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int(monthLengths[month])
}

var monthLengths = [...]uint8{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// A year of each kind, for asking how long a month can be.
const CommonYear, LeapYear = 2001, 2000

// These years hold every kind: common and leap, starting on each weekday.
const FirstSampleYear, LastSampleYear = 2001, 2028

// ShortestMonth returns the fewest days that one of a set of months can have.
func ShortestMonth(months uint16) int {
	shortest := 31
	for month := 1; month <= 12; month++ {
		if months>>month&1 != 0 {
			shortest = min(shortest, DaysIn(CommonYear, month))
		}
	}
	return shortest
}

// StartOfYear returns the Unix time at which a year begins in UTC.
func StartOfYear(year int) int64 { return int64(FirstOfMonth(year, 1)-UnixEpochDay) * SecondsPerDay }

// The calendar repeats every 400 years.
const (
	monthsPerCycle  = 400 * 12
	daysPerCycle    = 146097
	SecondsPerCycle = daysPerCycle * SecondsPerDay
)

// months lists one cycle from day 0 on, and the month after it. A search steps
// through this table faster than it could work out each date.
var months = func() (table [monthsPerCycle + 1]monthFacts) {
	for i := range table {
		year, number := (i+2)/12, (i+2)%12+1
		first := FirstOfMonth(year, number)
		table[i] = monthFacts{int32(first), uint8(number), uint8(DaysIn(year, number)), uint8(WeekdayOf(first))}
	}
	return table
}()

type monthFacts struct {
	first                        int32
	number, length, firstWeekday uint8
}

// A Month is one month of one year.
type Month struct{ cycle, index int }

// MonthOf returns the month that holds a day number.
func MonthOf(dayNumber int) Month {
	cycle, day := uint(dayNumber)/daysPerCycle, uint(dayNumber)%daysPerCycle
	// No month starts five days off the average, so this is right or one too far.
	index := int((day + 5) * monthsPerCycle / daysPerCycle)
	return Month{int(cycle), index + int((int32(day)-months[index].first)>>31)}
}

// Add returns the month that is up to a year later, or earlier.
func (m Month) Add(n int) Month {
	m.index += n
	switch {
	case m.index < 0:
		return Month{m.cycle - 1, m.index + monthsPerCycle}
	case m.index >= monthsPerCycle:
		return Month{m.cycle + 1, m.index - monthsPerCycle}
	}
	return m
}

func (m Month) Year() int         { return 400*m.cycle + (m.index+2)/12 }
func (m Month) Number() int       { return int(months[m.index].number) }
func (m Month) Length() int       { return int(months[m.index].length) }
func (m Month) FirstWeekday() int { return int(months[m.index].firstWeekday) }

// First returns the day number of the month's first day.
func (m Month) First() int { return m.cycle*daysPerCycle + int(months[m.index].first) }
